import numpy as np
import pytest

from app.errors import Invalid
from app.keystrokes.features import WINDOW
from app.keystrokes.profile import REMEMBERED_ATTEMPTS
from app.keystrokes.sample import Sample, timings_of
from app.keystrokes.typist import MAX_PROFILES, REMEMBERED_UNSCORED, Typist
from app.store.typist_format import dump_typist, load_typist
from tests.support.hands import FixedScorer, Hand

OWNER, STRANGER = FixedScorer(5.0), FixedScorer(-5.0)


def enroll(typist, samples, phrase="password", replace=False):
    return typist.enroll(phrase, [Sample(**each) for each in samples], replace=replace, now=0)


def verify(typist, sample, scorer=OWNER, now=0):
    return typist.verify(scorer, "password", Sample(**sample), now=now)


@pytest.fixture
def hand():
    return Hand(0)


@pytest.fixture
def typist(hand):
    enroll(typist := Typist(), hand.samples(5))
    return typist


def test_a_profile_keeps_its_latest_samples_and_still_knows_the_older_ones(hand):
    samples, typist = hand.samples(WINDOW + 20), Typist()
    enroll(typist, samples)
    latest = [timings_of(Sample(**each)) for each in samples[20:]]
    np.testing.assert_array_equal(typist.profiles["password", "keyboard"].samples, latest)
    assert verify(typist, samples[0]).verdict.reason == "replayed"


def test_a_user_stops_growing(typist, hand):
    def size_after(logins):
        for _ in range(logins):
            typist.settle(verify(typist, hand.sample()), genuine=True, now=0)
            verify(typist, hand.sample(input="touch"))
        return len(dump_typist("user", typist))

    assert size_after(WINDOW + REMEMBERED_ATTEMPTS) == size_after(50) < 25_000


def test_a_flood_of_free_attempts_does_not_make_a_real_login_forgotten(typist, hand):
    verify(typist, stolen := hand.sample())
    for _ in range(REMEMBERED_ATTEMPTS + REMEMBERED_UNSCORED):
        verify(typist, hand.sample(input="keypad"))
    assert verify(typist, stolen).verdict.reason == "replayed"


def test_a_replay_is_caught_under_another_input(typist, hand):
    enroll(typist, touched := Hand(1, input="touch").samples(5))
    assert verify(typist, touched[0] | {"input": "keyboard"}).verdict.reason == "replayed"


def test_tries_during_a_lock_do_not_extend_it_and_it_ends_by_itself(typist, hand):
    for _ in range(5):
        verify(typist, hand.sample(), STRANGER)
    assert verify(typist, hand.sample(), now=299).verdict.reason == "locked"
    assert verify(typist, hand.sample(), FixedScorer(9.0), now=300).verdict.decision == "accept"


def test_one_stray_first_sample_does_not_block_enrolling_by_logging_in(hand):
    typist = Typist()
    for sample in [Hand(1, keys=9).sample(), *hand.samples(2), Hand(1, keys=9).sample()]:
        typist.settle(verify(typist, sample), genuine=True, now=0)
    assert typist.profiles["password", "keyboard"].samples.shape == (2, 2, 10)


@pytest.mark.parametrize(("new_keys", "inputs"), [(10, {"keyboard", "touch"}), (12, {"keyboard"})])
def test_replacing_spares_other_inputs_unless_the_length_changed(typist, new_keys, inputs):
    enroll(typist, Hand(1, input="touch").samples(5))
    enroll(typist, Hand(2, keys=7).samples(5), phrase="name")
    enroll(typist, Hand(3, keys=new_keys).samples(2), replace=True)
    assert set(typist.profiles) == {("name", "keyboard")} | {("password", i) for i in inputs}
    assert len(typist.profiles["password", "keyboard"].samples) == 2


def test_the_number_of_profiles_is_bounded(typist, hand):
    for number in range(MAX_PROFILES - 1):
        enroll(typist, hand.samples(1), phrase=str(number))
    with pytest.raises(Invalid, match="Delete one first"):
        enroll(typist, hand.samples(1), phrase="one too many")
    assert not typist.settle(verify(typist, hand.sample(input="touch")), genuine=True, now=0)


def test_a_stored_typist_decides_as_the_live_one(typist, hand):
    verify(typist, scored := hand.sample(), STRANGER)
    verify(typist, unscored := hand.sample(input="touch"))
    user, loaded = load_typist(dump_typist("a\nb", typist))
    assert (user, loaded.standing) == ("a\nb", typist.standing)
    for earlier in (scored, unscored | {"input": "keyboard"}):
        assert verify(loaded, earlier).verdict.reason == "replayed"
