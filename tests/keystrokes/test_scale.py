import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from app.keystrokes.decision import decide
from app.keystrokes.evidence import Evidence
from app.keystrokes.scale import Scale

PEOPLE = norm.ppf(np.linspace(0.0005, 0.9995, 1000))


def normals(owner=(4, 2), impostor=(-6, 4)):
    return Scale(owner[0], impostor[0], owner[1], impostor[1], *norm.isf([0.1, 0.01], *impostor))


@pytest.mark.parametrize("owner_mean", [-5.9, 4, 40])
def test_between_the_means_the_ratio_is_that_of_the_two_densities_and_nothing_else(owner_mean):
    scores = np.linspace(-6, owner_mean, 21)
    expected = norm.logpdf(scores, owner_mean, 2) - norm.logpdf(scores, -6, 4)
    assert list(map(normals((owner_mean, 2)).log_ratio, scores)) == pytest.approx(expected)


@given(st.floats(0.1, 20), st.floats(0.3, 10), st.floats(0.3, 10))
def test_a_better_score_is_always_stronger_evidence(distance, owner_deviation, impostor_deviation):
    scale = normals((distance, owner_deviation), (0, impostor_deviation))
    assert (np.diff([scale.log_ratio(score) for score in range(-200, 200)]) > 0).all()


@pytest.mark.parametrize("owner_mean", [-5.9, 0, 20])
@pytest.mark.parametrize("rate", [0.5, 0.1, 0.03, 0.01])
def test_a_rate_lets_in_that_share_of_impostors_however_weak_the_evidence(owner_mean, rate):
    scale = normals(owner=(owner_mean, 3))
    quantiles = scale.impostor_quantiles()
    verdicts = [
        decide(Evidence(scale.log_ratio(score), quantiles), 0.999, 1e-99, rate).decision
        for score in -6 + 4 * PEOPLE
    ]
    assert verdicts.count("accept") == pytest.approx(1000 * rate, abs=2)


@pytest.mark.parametrize("correlation", [0, 0.4, 0.9])
def test_the_scale_of_a_sum_is_that_of_simulated_correlated_fields(correlation):
    fields = [normals(), normals((2, 1), (-3, 2)), normals((6, 3), (-9, 5))]
    matrix = np.where(np.eye(3), 1, correlation)
    z = np.random.default_rng(0).multivariate_normal([0] * 3, matrix, 200_000)
    owners, impostors = 12 + z @ [2, 1, 3], -18 + z @ [4, 2, 5]
    moments = [owners.mean(), impostors.mean(), owners.std(), impostors.std()]
    expected = [*moments, *np.quantile(impostors, [0.9, 0.99])]
    assert Scale.of_sum(fields, correlation) == pytest.approx(expected, abs=0.2)


def test_scores_that_never_vary_still_give_a_scale_that_rises():
    owners, claimants = np.array([0, 0, 1, 1]), np.array([0, 1, 1, 0])
    scale = Scale.fitted(np.array([1.0, 0, 1, 0]), owners, claimants)
    assert (np.diff(scale.impostor_quantiles()) > 0).all()
