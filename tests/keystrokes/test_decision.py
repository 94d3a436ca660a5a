import math
from statistics import NormalDist

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.keystrokes.decision import decide
from app.keystrokes.evidence import IMPOSTOR_Z, Evidence, Rank

probabilities = st.floats(0, 1, exclude_min=True, exclude_max=True)


def by_bayes(log_ratio, prior, threshold):
    return decide(Evidence(log_ratio, IMPOSTOR_Z), prior, threshold, None)


@given(st.floats(-20, 20), st.floats(0.001, 0.999))
def test_the_posterior_is_bayes_rule(log_ratio, prior):
    owner = prior * math.exp(log_ratio)
    assert by_bayes(log_ratio, prior, 0.5).posterior == pytest.approx(owner / (owner + 1 - prior))


def test_a_posterior_that_just_reaches_the_threshold_accepts():
    assert by_bayes(0.0, 0.5, 0.5).decision == "accept"
    assert by_bayes(-1e-9, 0.5, 0.5).decision == "reject"


@given(st.floats(allow_nan=False, allow_infinity=False), probabilities)
def test_the_posterior_never_claims_certainty(log_ratio, prior):
    assert 0 < by_bayes(log_ratio, prior, 0.5).posterior < 1


@pytest.mark.parametrize("broken", [math.nan, math.inf])
def test_a_broken_score_never_accepts(broken):
    assert by_bayes(broken, 0.99, 0.01).decision == "inconclusive"


@given(st.floats(-4, 4), probabilities, probabilities, st.floats(0.001, 0.5))
def test_no_prior_or_threshold_lifts_the_rate(log_ratio, prior, threshold, rate):
    verdict = decide(Evidence(log_ratio, IMPOSTOR_Z), prior, threshold, rate)
    if verdict.decision == "accept":
        assert 1 - NormalDist().cdf(log_ratio) <= rate + 1e-9 and verdict.posterior >= threshold


@pytest.mark.parametrize(
    ("ahead", "among", "passes"),
    [(0, 0, True), (0, 9, True), (1, 9, False), (1, 98, False), (1, 99, True), (10, 500, False)],
)
def test_a_rank_must_meet_the_rate_or_be_the_first(ahead, among, passes):
    verdict = decide(Evidence(4.0, IMPOSTOR_Z, Rank(ahead, among)), 0.6, 0.5, 0.02)
    assert (verdict.decision == "accept") == passes


def test_first_place_does_not_stand_in_for_the_calibration():
    assert decide(Evidence(1.0, IMPOSTOR_Z, Rank(0, 500)), 0.6, 0.5, 0.02).decision == "reject"
