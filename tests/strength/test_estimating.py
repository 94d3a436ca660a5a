import json
import math

import pytest

from app.errors import Invalid
from app.passwords import Generator, Library, Recipe
from app.strength import estimate, estimating
from app.strength.figures import Bits, Figures


def generator(*steps, **recipe):
    return Generator.build(Recipe(pipeline=list(steps), **recipe), Library())


def digits(n):
    return {"type": "integers", "n": n}


def test_both_methods_find_a_known_size():
    result = estimate(generator(digits(6)), 25_000, 0.999999)
    size_bits = math.log2(10**6)
    assert result.occupancy.low_bits < size_bits < result.occupancy.high_bits
    assert result.occupancy.high_bits - result.occupancy.low_bits < 1
    assert result.count_bits.value == pytest.approx(size_bits)
    assert result.missing == {}
    fast = next(time for time in result.crack_times if time.attacker == "offline, fast hash")
    assert fast.median_seconds == pytest.approx(500_000 / 1e11)


def test_words_that_merge_count_once():
    words = {"type": "words", "words": ["air", "airport", "able", "portable"], "n": 2}
    result = estimate(generator(words | {"separator": ""}), 5000)
    assert result.occupancy.distinct == 15
    assert 2**result.occupancy.median_bits == pytest.approx(15)
    assert result.min_entropy_bits.value == pytest.approx(3)


def test_the_draws_and_the_figures_are_those_of_the_conditioned_recipe():
    result = estimate(generator(digits(2), exclude="01234"), 5000)
    assert result.occupancy.distinct == 25
    assert 2**result.count_bits.value == pytest.approx(25)


def test_a_constant_falls_to_the_first_guess():
    result = estimate(generator({"type": "constant", "value": "a"}), 100)
    assert result.occupancy.multiplicities == {100: 1}
    assert {point.bits for point in result.guesses} == {0}


def test_the_longest_passwords_give_finite_json_that_holds_none_of_them():
    result = estimate(generator({"type": "random_string", "chars": "XYZ", "n": 1024}), 100)
    text = json.dumps(result.model_dump(), allow_nan=False)
    assert result.shannon_bits.value == pytest.approx(1024 * math.log2(3))
    assert "XY" not in text


def test_a_missing_curve_is_explained_and_never_guessed(monkeypatch):
    figures = Figures(None, None, None, Bits.between(3, 9), None, False, {"guesses": "too slow"})
    monkeypatch.setattr(estimating, "measure", lambda generator, progress: figures)
    result = estimate(generator(digits(2)), 100)
    assert result.guesses == result.crack_times == []
    assert result.missing == {"guesses": "too slow", "crack_times": "too slow"}


def test_progress_rises_to_one():
    shares = []
    estimate(generator(digits(9)), 100_000, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[0] >= 0
    assert shares[-1] == pytest.approx(1)


def test_an_error_from_progress_cancels_the_estimate():
    def cancel(share):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        estimate(generator(digits(9)), 50_000_000, progress=cancel)


@pytest.mark.parametrize(
    ("samples", "level", "place"),
    [(0, 0.95, "samples"), (50_000_001, 0.95, "samples"), (10, 1, "credible_level")],
)
def test_arguments_out_of_range_are_refused(samples, level, place):
    with pytest.raises(Invalid, match=f"^{place}: "):
        estimate(generator(digits(2)), samples, level)
