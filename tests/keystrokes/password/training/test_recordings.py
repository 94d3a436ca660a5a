import numpy as np
import pytest

from app.errors import Invalid
from app.keystrokes.password.training.recordings import find_phrases, first_halves
from app.keystrokes.training.pairs import pairs_typed
from tests.support.tables import essay_table, fixed_table, table_of


def test_a_fixed_phrase_keeps_each_typists_timings_in_order():
    table = fixed_table(typists=3, samples=7, input="touch")
    [phrase] = find_phrases(table)
    assert (phrase.input, phrase.keys, list(phrase.typings)) == ("touch", 10, ["t0", "t1", "t2"])
    holds, intervals = phrase.typings["t2"][-1]
    np.testing.assert_allclose(holds, (table.up_ms - table.down_ms)[-10:], rtol=1e-6)
    np.testing.assert_allclose(intervals, [np.nan, *np.diff(table.down_ms[-10:])], rtol=1e-6)


def test_samples_with_a_typo_are_left_out_and_those_with_no_releases_are_not():
    table = fixed_table(typists=2, samples=8)
    table.key[3] = "Backspace"
    table.up_ms[10:20] = np.nan
    [phrase] = find_phrases(table)
    assert [len(own) for own in phrase.typings.values()] == [7, 8]


def test_free_text_is_stitched_from_successive_uses_of_each_pair():
    # The n-th lap holds every key for 50 + n ms, and reaches key k after 100 + k ms.
    text = "abcdefg"
    down_ms = np.cumsum([100 + k for _ in range(9) for k in range(len(text))])
    rows = [
        (typist, 1, key, down, down + 50 + at // len(text), "keyboard")
        for typist in "xy"
        for at, (key, down) in enumerate(zip(text * 9, down_ms, strict=True))
    ]
    [phrase] = find_phrases(table_of(rows))
    assert phrase.stitched and len(phrase.typings["y"]) == 9
    expected = [[52] * 6, [np.nan, 101, 102, 103, 104, 105]]
    np.testing.assert_array_equal(phrase.typings["y"][2], expected)


def test_pairs_skip_corrections_pauses_and_broken_clocks():
    table = essay_table(typists=3, repeats=2)
    steps = len(table) // 3 - 1
    table.key[5] = "Backspace"
    table.down_ms[20 : steps + 1] += 5000
    table.up_ms[20 : steps + 1] += 5000
    table.up_ms[table.typist == "t1"] = table.down_ms[table.typist == "t1"]
    pairs = pairs_typed(table)
    assert pairs.typist_names == ["t0", "t2"]
    assert np.bincount(pairs.typist).tolist() == [steps - 3, steps]


def test_a_table_that_withholds_its_keys_pairs_them_by_place():
    pairs = pairs_typed(fixed_table(typists=2, samples=6, phrase=["Other"] * 8))
    assert pairs.pair.tolist() == list(range(7)) * 12


def test_the_calibration_half_is_every_second_typist():
    [half] = first_halves(find_phrases(fixed_table(typists=5, samples=6)))
    assert list(half.typings) == ["t0", "t2", "t4"]


@pytest.mark.parametrize("table", [fixed_table(typists=1), fixed_table(samples=5)])
def test_too_little_typing_says_what_is_needed(table):
    with pytest.raises(Invalid, match="2 typists must each have typed"):
        find_phrases(table)
