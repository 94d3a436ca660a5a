"""Tables that would give a confident, wrong calibration."""

from dataclasses import replace

import numpy as np
import pytest

from app.errors import Invalid
from app.keystrokes.password.training.recordings import find_phrases
from app.keystrokes.training.table import repeated
from tests.support.tables import essay_table, fixed_table

SECRET = "*" * 10


def retimed(table, change):
    return replace(table, down_ms=change(table.down_ms), up_ms=change(table.up_ms))


def twice(table):
    return table.take(np.arange(len(table)).repeat(2))


@pytest.mark.parametrize("table", [fixed_table(), essay_table(), fixed_table(phrase=SECRET)])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda table: retimed(table, lambda ms: ms / 1000), "in seconds"),
        (lambda table: retimed(table, lambda ms: ms * 1000), "a smaller unit"),
        (lambda table: retimed(table, lambda ms: (1.7e12 + ms).round(-11)), r"1\.7E\+12"),
        (lambda table: retimed(table, lambda ms: (1.7e12 + ms).round(-3)), "rounded"),
        (lambda table: retimed(table, lambda ms: ms.round(-2)), "rounded to 100 ms"),
        (twice, "rows are repeated"),
    ],
)
def test_spoiled_times_are_refused_by_their_cause(table, spoil, cause):
    with pytest.raises(Invalid, match=cause):
        find_phrases(spoil(table))


def test_one_typist_in_seconds_is_named():
    table = fixed_table()
    with pytest.raises(Invalid, match=r"typist t3, .* seconds"):
        find_phrases(retimed(table, lambda ms: np.where(table.typist == "t3", ms / 1000, ms)))


def test_samples_copied_under_new_numbers_are_refused():
    table = twice(fixed_table())
    copied = replace(table, sample=table.sample + np.arange(len(table)) % 2 * 100).in_order()
    with pytest.raises(Invalid, match="typist t0 has 20 samples that repeat"):
        find_phrases(copied)


@pytest.mark.parametrize("keys", [SECRET, ["Other"] * 10, [*SECRET, "Enter"]])
def test_a_placeholder_does_not_make_secrets_one_phrase(keys):
    table = fixed_table(phrase=keys)
    for secrets in (table, replace(table, phrase=table.typist)):
        with pytest.raises(Invalid, match="not each other's impostors"):
            find_phrases(secrets)


def test_only_those_with_the_same_phrase_label_meet():
    table = fixed_table(typists=5, phrase=SECRET)
    labels = {"t0": "a", "t1": "b", "t2": "a", "t3": "b", "t4": "own"}
    labelled = replace(table, phrase=np.array([labels[it] for it in table.typist], object))
    assert [list(it.typings) for it in find_phrases(labelled)] == [["t0", "t2"], ["t1", "t3"]]
    [everyone] = find_phrases(replace(table, phrase=repeated("a", len(table))))
    assert len(everyone.typings) == 5


@pytest.mark.parametrize("step_ms", [15.625, 50])
def test_a_coarse_clock_that_the_service_scores_is_no_fault(step_ms):
    [phrase] = find_phrases(retimed(fixed_table(), lambda ms: ms // step_ms * step_ms))
    assert len(phrase.typings) == 6
