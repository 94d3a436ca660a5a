import numpy as np
import pytest

from app.errors import Invalid
from app.keystrokes.model_files import digest_of
from app.keystrokes.sample import INTERVAL
from app.keystrokes.text.training.episodes import Corpus, draw_episode
from app.keystrokes.text.training.fitting import fit, split
from app.keystrokes.text.training.protocols import protocols_of
from app.keystrokes.text.training.writers import free_text_of, joined
from tests.support.tables import essay_table, fixed_table, sentence_table, table_of


@pytest.fixture(scope="module")
def inputs():
    return free_text_of(sentence_table(typists=8))


def test_a_key_that_makes_no_character_is_dropped_and_breaks_the_rhythm():
    keys = ["a", "b", "Backspace", "c", "d"] * 90
    rows = [(t, 1, k, 47 * n, 47 * n + 80, "touch") for t in "xy" for n, k in enumerate(keys)]
    [typed] = free_text_of(table_of(rows))["touch"]["x"]
    assert typed.text == "abcd" * 90
    np.testing.assert_array_equal(typed.timings[INTERVAL, :5], [np.nan, 47, np.nan, 47, 47])


def test_repeated_phrases_and_hidden_keys_are_no_free_text():
    assert not free_text_of(fixed_table(samples=50))
    assert not free_text_of(fixed_table(samples=1, phrase="*" * 400))


@pytest.mark.parametrize(
    ("table", "enrolled", "answers"),
    [(sentence_table(2), 10, 5), (essay_table(2, 27), 10, 5), (sentence_table(2, 6), 0, 0)],
)
def test_no_protocol_tries_a_key_that_it_enrolled(table, enrolled, answers):
    people = [person for it in protocols_of(free_text_of(table)) for person in it.people]
    assert len(people) == (2 if answers else 0)
    for person in people:
        assert (len(person.enrolled), len(person.answers)) == (enrolled, answers)
        known, tried = (joined(it).timings.T.tolist() for it in (person.enrolled, person.answers))
        assert not any(key in known for key in tried)


def test_typists_who_calibrate_are_not_trained_on(inputs):
    corpus, held_back = split(inputs)
    assert list(held_back["keyboard"]) == ["t0", "t1"] and len(corpus.lengths) == 6
    unseen = joined(held_back["keyboard"]["t0"]).timings.T.tolist()
    assert not set(map(tuple, unseen[1:60])) <= set(map(tuple, corpus.timings.tolist()))


def test_typists_with_broken_clocks_are_left_out(inputs):
    sound = joined(inputs["keyboard"]["t0"])
    with pytest.raises(Invalid, match="at a hand's pace"):
        Corpus.of([sound, sound._replace(timings=sound.timings / 100)])


def test_episodes_hold_only_timings_that_a_browser_could_send(inputs):
    corpus, rng = split(inputs)[0], np.random.default_rng(0)
    for _ in range(200):
        codes, timings, set_holds, first_day = draw_episode(corpus, rng)
        assert codes.shape == set_holds.shape == timings[:, :, 0].shape
        assert 0 < first_day < codes.shape[1] and not (timings < 0).any()


def test_one_seed_gives_one_network(inputs):
    corpus = split(inputs)[0]
    digests = [digest_of(fit(corpus, 2, np.random.default_rng(seed))) for seed in (0, 0, 1)]
    assert digests[0] == digests[1] != digests[2]
