import math

import pytest

from app.keystrokes.calibration import Calibration, Grid, Kind, Point
from app.keystrokes.scale import Scale

PLACE = {"keys": 10, "enrolled": 10, "own_holds": 1, "spread": 0.2}


def point(owner_mean=4, p90=-1, **place):
    return Point(**PLACE | place, typists=30, **Scale(owner_mean, -6, 2, 4, p90, 3)._asdict())


def scale(*points, **place):
    return Grid(correlation=0.4, points=list(points)).scale(Kind("keyboard", **PLACE | place))


def test_sizes_between_fitted_ones_blend_and_those_beyond_take_the_nearest():
    small, large = point(enrolled=5), point(owner_mean=6, enrolled=20)
    assert scale(large, small, enrolled=10).owner_mean == pytest.approx(5)
    assert scale(large, small, enrolled=500).owner_mean == 6


def test_lengths_between_fitted_ones_blend_on_a_log_scale():
    short, long = point(keys=6), point(owner_mean=6, keys=24)
    share = math.log(8 / 6) / math.log(24 / 6)
    assert scale(short, long, keys=8).owner_mean == pytest.approx(4 + 2 * share)


def test_a_sample_with_some_of_its_own_holds_lies_between_those_with_none_and_all():
    none, every = point(owner_mean=1, own_holds=0), point(own_holds=1)
    assert scale(every, none, own_holds=1 / 3).owner_mean == pytest.approx(2)


def test_a_profile_that_varies_more_gets_the_bound_measured_on_such_profiles():
    steady, wide = point(p90=-2, spread=0.15), point(p90=0, spread=0.25)
    bounds = [scale(wide, steady, spread=it).impostor_p90_upper for it in (0.1, 0.2, 0.4)]
    assert bounds == pytest.approx([-2, -1, 0])


def test_an_input_that_was_never_measured_gets_the_scale_on_which_impostors_do_best():
    grids = {
        input: Grid(correlation=0.4, points=[point(p90=p90)])
        for input, p90 in (("keyboard", -1), ("keypad", 1))
    }
    found = Calibration(weights_sha256="", inputs=grids).scale([Kind("touch", **PLACE)])
    assert found.impostor_p90_upper == pytest.approx(1)


def test_a_point_that_puts_impostors_above_owners_is_refused():
    with pytest.raises(ValueError, match="owner_mean must be above"):
        point(owner_mean=-7)
