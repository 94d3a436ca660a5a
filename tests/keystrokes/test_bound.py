import numpy as np
import pytest
from scipy.stats import norm

from app.keystrokes.bound import CONFIDENCE, impostor_quantile_upper


def tries(typists, rng, each=2):
    """Standard normal scores, of which most comes from who the two typists are."""
    owners, impostors = np.nonzero(~np.eye(typists, dtype=bool))
    easy, skilled = rng.normal(size=(2, typists))
    pair = 0.5 * (easy[owners] + skilled[impostors] + rng.normal(size=len(owners)))
    scores = pair.repeat(each) + 0.5 * rng.normal(size=each * len(owners))
    return scores, owners.repeat(each), impostors.repeat(each)


def coverage(typists, share):
    rng = np.random.default_rng(0)
    bounds = [impostor_quantile_upper(*tries(typists, rng), share) for _ in range(400)]
    return np.mean(np.array(bounds) >= norm.isf(share))


@pytest.mark.parametrize("share", [0.1, 0.01])
def test_with_many_typists_the_bound_is_above_the_true_quantile_as_often_as_it_says(share):
    # Three standard errors of 400 draws.
    assert coverage(100, share) == pytest.approx(CONFIDENCE, abs=0.06)


@pytest.mark.parametrize("typists", [3, 8, 15])
def test_the_bound_holds_with_few_typists_too(typists):
    assert coverage(typists, 0.1) >= CONFIDENCE


def test_more_typists_tighten_the_bound_and_more_tries_by_the_same_ones_do_not():
    def margin(scores, *typists):
        return impostor_quantile_upper(scores, *typists, 0.1) - np.quantile(scores, 0.9)

    rng = np.random.default_rng(0)
    few, many = (
        np.mean([margin(*tries(typists, rng)) for _ in range(30)]) for typists in (40, 160)
    )
    # An error falls with the square root of the count.
    assert many == pytest.approx(few / 2, rel=0.2)
    once = tries(40, rng)
    assert margin(*(column.repeat(20) for column in once)) == pytest.approx(margin(*once), rel=0.05)
