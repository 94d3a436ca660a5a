import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.keystrokes.decision import decide

probabilities = st.floats(0, 1, exclude_min=True, exclude_max=True)


@given(st.floats(-20, 20), st.floats(0.001, 0.999))
def test_the_posterior_is_bayes_rule(log_ratio, prior):
    owner = prior * math.exp(log_ratio)
    assert decide(log_ratio, prior, 0.5).posterior == pytest.approx(owner / (owner + 1 - prior))


def test_a_posterior_that_just_reaches_the_threshold_accepts():
    assert decide(0.0, 0.5, 0.5).decision == "accept"
    assert decide(-1e-9, 0.5, 0.5).decision == "reject"


@given(st.floats(allow_nan=False, allow_infinity=False), probabilities)
def test_the_posterior_never_claims_certainty(log_ratio, prior):
    assert 0 < decide(log_ratio, prior, 0.5).posterior < 1


@pytest.mark.parametrize("broken", [math.nan, math.inf])
def test_a_broken_score_never_accepts(broken):
    assert decide(broken, 0.99, 0.01).decision == "inconclusive"
