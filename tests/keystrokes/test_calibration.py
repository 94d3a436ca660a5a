import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from app.keystrokes.calibration import Calibration, Normals
from app.keystrokes.decision import decide
from app.keystrokes.prior import DEFAULT_PRIOR, DEFAULT_THRESHOLD


def normals(owner=(4, 2), other=(-6, 4), keys=10, enrolled=10, typists=30):
    return Normals(
        keys=keys,
        enrolled=enrolled,
        typists=typists,
        owner_mean=owner[0],
        owner_deviation=owner[1],
        other_mean=other[0],
        other_deviation=other[1],
    )


def ratio(score, *grid, enrolled=10, keys=10, input="keyboard"):
    calibration = Calibration(weights_sha256="", inputs={"keyboard": list(grid)})
    scores = np.array(score, float, ndmin=1)
    return calibration.log_likelihood_ratios(scores, input, enrolled, keys)


def test_between_the_means_the_ratio_is_that_of_the_two_densities():
    scores = np.linspace(-6, 4, 21)
    expected = norm.logpdf(scores, 4, 2) - norm.logpdf(scores, -6, 4)
    np.testing.assert_allclose([normals().log_ratio(score) for score in scores], expected)


@given(st.floats(0.1, 20), st.floats(0.3, 10), st.floats(0.3, 10))
def test_a_better_score_is_never_weaker_evidence(distance, owner_deviation, other_deviation):
    fitted = normals((distance, owner_deviation), (0, other_deviation))
    assert (np.diff(ratio(np.linspace(-200, 200, 2001), fitted)) >= 0).all()


@pytest.mark.parametrize("owner_mean", [-5.9, -4, 0, 4, 20])
def test_however_weak_the_evidence_the_defaults_stop_most_others(owner_mean):
    others = norm.ppf(np.linspace(0.0005, 0.9995, 1000), -6, 4)
    ratios = ratio(others, normals(owner=(owner_mean, 3)))
    verdicts = [decide(each, DEFAULT_PRIOR, DEFAULT_THRESHOLD).decision for each in ratios]
    assert verdicts.count("accept") <= 120


def test_fewer_typists_give_more_cautious_evidence():
    assert ratio(0, normals(typists=2)) < ratio(0, normals(typists=50))


def test_sizes_between_fitted_ones_blend_and_those_beyond_take_the_nearest():
    small, large = normals(enrolled=5), normals(owner=(6, 2), enrolled=20)
    at_5, at_20 = ratio(-3, small), ratio(-3, large)
    assert ratio(-3, large, small, enrolled=10) == pytest.approx((at_5 + at_20) / 2)
    assert ratio(-3, large, small, enrolled=500) == at_20 != at_5


def test_lengths_between_fitted_ones_blend_on_a_log_scale():
    short, long = normals(keys=6), normals(owner=(6, 2), keys=24)
    share = math.log(8 / 6) / math.log(24 / 6)
    expected = (1 - share) * ratio(-3, short) + share * ratio(-3, long)
    assert ratio(-3, short, long, keys=8) == pytest.approx(expected)


def test_an_input_that_was_never_measured_gets_less_than_any_that_was():
    scores = np.linspace(-20, 20, 41)
    assert (ratio(scores, normals(), input="touch") < ratio(scores, normals())).all()


def test_normals_that_put_others_above_owners_are_refused():
    with pytest.raises(ValueError, match="owner_mean must be above"):
        normals(owner=(-7, 2))
