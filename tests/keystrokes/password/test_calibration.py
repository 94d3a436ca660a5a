import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from app.keystrokes.decision import decide
from app.keystrokes.evidence import IMPOSTOR_Z, Evidence
from app.keystrokes.password.calibration import Calibration, Grid, Kind, Point
from app.keystrokes.password.scale import Scale
from app.keystrokes.prior import DEFAULT_PRIOR, DEFAULT_THRESHOLD

PEOPLE = norm.ppf(np.linspace(0.0005, 0.9995, 1000))


def normals(owner=(4, 2), other=(-6, 4)):
    tenth, hundredth = other[1] * norm.isf([0.1, 0.01])
    return Scale(owner[0], other[0], owner[1], other[1], tenth, tenth * 1.2, hundredth, caution=0)


def point(owner=(4, 2), **place):
    numbers = normals(owner)._asdict()
    del numbers["caution"]
    return Point(**{"keys": 10, "enrolled": 10, "own_holds": 1, "typists": 30} | place | numbers)


def scale(*points, input="keyboard", keys=10, enrolled=10, own_holds=1):
    grid = Grid(correlation=0.4, points=list(points))
    calibration = Calibration(weights_sha256="", inputs={"keyboard": grid})
    return calibration.scale([Kind(input, keys, enrolled, own_holds)])


def test_between_the_means_the_ratio_is_that_of_the_two_densities():
    scores = np.linspace(-6, 4, 21)
    expected = norm.logpdf(scores, 4, 2) - norm.logpdf(scores, -6, 4)
    np.testing.assert_allclose(normals().log_ratio(scores), expected)


@given(st.floats(0.1, 20), st.floats(0.3, 10), st.floats(0.3, 10))
def test_a_better_score_is_never_weaker_evidence(distance, owner_deviation, other_deviation):
    fitted = normals((distance, owner_deviation), (0, other_deviation))
    assert (np.diff(fitted.evidence(np.linspace(-200, 200, 2001))) >= 0).all()


@pytest.mark.parametrize("owner_mean", [-5.9, -4, 0, 4, 20])
def test_however_weak_the_evidence_the_defaults_stop_nine_others_in_ten(owner_mean):
    ratios = normals(owner=(owner_mean, 3)).evidence(-6 + 4 * PEOPLE)
    verdicts = [
        decide(Evidence(each, IMPOSTOR_Z), DEFAULT_PRIOR, DEFAULT_THRESHOLD, None).decision
        for each in ratios
    ]
    assert verdicts.count("accept") <= 100


@pytest.mark.parametrize("rate", [0.5, 0.1, 0.03, 0.01])
def test_the_bar_for_a_rate_lets_in_that_share_of_others_at_the_worst_stage(rate):
    usual = normals()._replace(top_tenth=4, worst_tenth=4 * norm.isf(0.1))
    ratios, reach = usual.evidence(-6 + 4 * PEOPLE), usual.impostor_quantiles()
    bar = Evidence(0, reach).bar(rate)
    assert (ratios >= bar).mean() == pytest.approx(rate, abs=0.002)
    assert Evidence(bar, reach).others_as_high == pytest.approx(rate)


def test_caution_lowers_the_evidence_and_not_the_bar():
    careful = normals()._replace(caution=1)
    assert (careful.evidence(PEOPLE) < normals().evidence(PEOPLE)).all()
    np.testing.assert_array_equal(careful.impostor_quantiles(), normals().impostor_quantiles())


@pytest.mark.parametrize("correlation", [0, 0.4, 0.9])
def test_the_scale_of_a_sum_is_that_of_simulated_correlated_fields(correlation):
    fields = [normals(), normals((2, 1), (-3, 2)), normals((6, 3), (-9, 5))]
    matrix = np.where(np.eye(3), 1, correlation)
    luck = np.random.default_rng(0).multivariate_normal([0] * 3, matrix, 200_000)
    owners, others = 12 + luck @ [2, 1, 3], -18 + luck @ [4, 2, 5]
    tops = np.quantile(others, [0.9, 0.99]) - others.mean()
    tops = tops[0], 1.2 * tops[0], tops[1]
    expected = [owners.mean(), others.mean(), owners.std(), others.std(), *tops, 0]
    assert Scale.of_sum(fields, correlation) == pytest.approx(expected, rel=0.015)


def test_fewer_typists_give_more_cautious_evidence():
    assert scale(point(typists=2)).caution > scale(point(typists=50)).caution == 0


def test_sizes_between_fitted_ones_blend_and_those_beyond_take_the_nearest():
    small, large = point(enrolled=5), point(owner=(6, 2), enrolled=20)
    assert scale(large, small, enrolled=10).owner_mean == pytest.approx(5)
    assert scale(large, small, enrolled=500).owner_mean == 6


def test_lengths_between_fitted_ones_blend_on_a_log_scale():
    short, long = point(keys=6), point(owner=(6, 2), keys=24)
    share = math.log(8 / 6) / math.log(24 / 6)
    assert scale(short, long, keys=8).owner_mean == pytest.approx(4 + 2 * share)


def test_a_sample_with_some_of_its_own_holds_lies_between_those_with_none_and_all():
    none, every = point(owner=(1, 2), own_holds=0), point(own_holds=1)
    assert scale(every, none, own_holds=1 / 3).owner_mean == pytest.approx(2)


def test_an_input_that_was_never_measured_gets_less_than_one_that_was():
    scores = np.linspace(-20, 20, 41)
    assert (scale(point(), input="touch").evidence(scores) < scale(point()).evidence(scores)).all()


def test_a_point_that_puts_others_above_owners_is_refused():
    with pytest.raises(ValueError, match="owner_mean must be above"):
        point(owner=(-7, 2))
