import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.keystrokes.prior import Standing

DAY_S = 24 * 3600


def after(decisions, **fields):
    standing = Standing(**fields)
    for decision in decisions:
        standing.note_decision(decision, now=0)
    return standing


@pytest.mark.parametrize(
    ("known", "device", "prior", "names"),
    [
        ([], None, 0.6, []),
        ([], "phone", 3 / 7, ["new_device"]),
        (["laptop"], "laptop", 0.6, []),
        (["laptop"], "phone", 3 / 7, ["new_device"]),
        (["laptop"], None, 3 / 7, ["missing_device"]),
    ],
)
def test_a_device_that_is_not_known_lowers_the_prior(known, device, prior, names):
    moved, factors = Standing(devices=known).prior_for(device, now=0)
    assert moved == pytest.approx(prior)
    assert [factor.name for factor in factors] == names


def test_each_reject_divides_the_odds_by_two_for_a_week():
    standing = after(["reject", "inconclusive", "reject"])
    assert standing.prior_for(None, now=6 * DAY_S)[0] == pytest.approx(3 / 11)  # Odds of 1.5 / 4.
    assert standing.prior_for(None, now=8 * DAY_S)[0] == 0.6


def test_only_five_rejects_in_a_row_lock():
    assert not after(["reject"] * 4 + ["accept"] + ["reject"] * 4).locked_until(0)
    assert after(["reject"] * 4 + ["inconclusive", "reject"]).locked_until(0) == 300


def test_the_lock_grows_to_a_day_and_waiting_does_not_reset_it():
    standing, now, minutes = after(["reject"] * 4), 0, []
    for _ in range(20):
        now += 30 * DAY_S
        assert not standing.locked_until(now)
        standing.note_decision("reject", now)
        minutes.append((standing.locked_until(now) - now) / 60)
    assert minutes == [5, 15, 45, 135, 405, 1215] + [1440] * 14


def test_only_a_genuine_outcome_ends_a_lock_and_makes_its_device_known():
    standing = after(["reject"] * 5)
    standing.note_outcome(False, "thief")
    assert standing.locked_until(0)
    standing.note_outcome(True, "phone")
    assert (standing.locked_until(0), standing.reject_times) == (None, [])
    assert standing.devices == ["phone"]


def test_a_good_record_raises_the_prior_but_not_on_a_new_device():
    standing = Standing()
    for _ in range(50):
        standing.note_outcome(True, "laptop")
    assert standing.prior_for("laptop", now=0)[0] == pytest.approx(0.8)
    assert standing.prior_for("phone", now=0)[0] == pytest.approx(3 / 7)
    standing.note_outcome(False, "laptop")
    assert standing.prior_for("laptop", now=0)[0] < 0.6


@given(st.floats(1e-6, 1 - 1e-6), st.lists(st.sampled_from([True, False, "reject", "accept"])))
def test_the_factors_explain_the_whole_move_and_it_stays_under_the_ceiling(stored, events):
    standing = Standing(prior=stored)
    for event in events:
        if isinstance(event, bool):
            standing.note_outcome(event, None)
        else:
            standing.note_decision(event, now=0)
    prior, factors = standing.prior_for(None, now=0)
    odds = stored / (1 - stored) * math.prod(math.exp(factor.log_odds) for factor in factors)
    assert prior == pytest.approx(odds / (1 + odds))
    assert 0 < prior <= max(0.8, stored)
