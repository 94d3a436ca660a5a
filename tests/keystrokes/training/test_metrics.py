import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm

from app.keystrokes.password.training.protocols import Trials
from app.keystrokes.training import metrics

QUANTILES = norm.ppf((np.arange(20_000) + 0.5) / 20_000)


@pytest.mark.parametrize("distance", [0, 1, 3])
def test_the_equal_error_rate_of_two_normals_is_the_tail_at_their_midpoint(distance):
    rate = metrics.equal_error_rate(QUANTILES + distance, QUANTILES)
    assert rate == pytest.approx(norm.cdf(-distance / 2), abs=1e-4)


@pytest.mark.parametrize(
    ("genuine", "impostor", "rate"), [([2, 3], [0, 1], 0), ([0, 1], [2, 3], 1), ([1, 1], [1], 0.5)]
)
def test_the_equal_error_rate_at_the_extremes(genuine, impostor, rate):
    assert metrics.equal_error_rate(np.array(genuine), np.array(impostor)) == rate


def test_a_threshold_for_each_user_hides_what_one_for_all_would_cost():
    trials = Trials(np.array([1.0, 0, 11, 10]), np.array([0, 0, 1, 1]), np.array([0, 1, 1, 0]))
    assert metrics.mean_per_user_eer(trials) == 0
    assert metrics.equal_error_rate(trials.genuine, trials.impostor) == 0.5


def test_ratios_that_say_nothing_cost_one_bit():
    assert metrics.cllr(np.zeros(3), np.zeros(50)) == pytest.approx(1)


def test_the_least_cost_is_that_of_the_true_ratios_however_they_were_distorted():
    # Normals of variance 4 at +2 and -2 are their own log likelihood ratios.
    genuine, impostor = 2 * QUANTILES + 2, 2 * QUANTILES - 2
    expected = quad(lambda x: norm.pdf(x, 2, 2) * np.log2(1 + np.exp(-x)), -30, 30)[0]
    assert metrics.cllr(genuine, impostor) == pytest.approx(expected, abs=1e-3)
    assert metrics.least_cllr(genuine**3 + 9, impostor**3 + 9) == pytest.approx(expected, abs=2e-3)
