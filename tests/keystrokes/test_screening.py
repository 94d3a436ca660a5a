import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.keystrokes.admission import flaw_of
from app.keystrokes.sample import Sample, timings_of
from app.keystrokes.screening import is_synthetic, repeats, unusable
from app.keystrokes.training.importers import IMPORTERS
from tests.support.hands import Hand, as_sample, metronome, on_clock, retimed, samples_by_typist

seeds = st.integers(0, 10_000)


def hiding(sample, ups=(), gaps=()):
    keys = [dict(key) for key in sample["keys"]]
    for index in ups:
        keys[index]["up"] = None
    for index in gaps:
        keys[index]["gap"] = True
    return Sample(**sample | {"keys": keys})


def is_replay(sample, earlier):
    return repeats(timings_of(sample), np.stack([timings_of(each) for each in earlier]))


def held_for(sample, hold_ms):
    down = np.array([key["down"] for key in sample["keys"]])
    return Sample(**as_sample(down, down + hold_ms))


@pytest.mark.parametrize("flag", ["pasted", "autofilled", "composed"])
def test_a_flagged_sample_is_not_typed(flag):
    assert unusable(Sample(**Hand(0).sample(flags=[flag]))) == "not_typed"


def test_a_sample_with_no_keys_is_not_typed():
    assert unusable(Sample(keys=[])) == "not_typed"


def test_a_quarter_of_the_timings_may_be_missing():
    sample = Hand(0, keys=11).sample()  # 11 holds and 10 intervals.
    assert unusable(hiding(sample, ups=[0, 1, 10], gaps=[0, 4, 5])) is None
    assert unusable(hiding(sample, ups=[0, 1, 10], gaps=[3, 4, 5])) == "too_little_evidence"


def test_presses_with_no_releases_are_enough_with_three_quarters_of_their_intervals():
    sample, every = Hand(0, keys=9).sample(), range(9)
    assert unusable(hiding(sample, ups=every, gaps=[2, 3])) is None
    assert unusable(hiding(sample, ups=every, gaps=[2, 3, 4])) == "too_little_evidence"


@given(seeds)
def test_a_devices_holds_do_not_hide_a_coarse_clock(seed):
    holds_ms = np.random.default_rng(seed).uniform(1, 6, 10)
    assert unusable(held_for(on_clock(Hand(seed).sample(), 100), holds_ms)) == "too_little_evidence"


@given(seeds, st.sampled_from([1, 8, 15.625, 50 / 3, 100 / 3, 50]))
def test_typing_on_a_clock_of_up_to_50_ms_is_neither_unusable_nor_a_bot(seed, step_ms):
    sample = Sample(**on_clock(Hand(seed, keys=14).sample(), step_ms))
    assert unusable(sample) is None
    assert not is_synthetic(sample)


@given(seeds, st.sampled_from([55, 62.5, 200 / 3, 100, 250]), st.floats(0, 1e9))
def test_a_coarser_clock_is_too_little_evidence_even_when_rounded_to_ms(seed, step_ms, origin):
    coarse = retimed(on_clock(Hand(seed).sample(), step_ms), lambda time: round(time + origin))
    assert unusable(Sample(**coarse)) == "too_little_evidence"


@pytest.mark.parametrize(
    ("interval_ms", "hold_ms"), [(0, 0), (1, 1), (100, 50), (100, 100), (200, 100), (137, 61)]
)
def test_a_metronome_is_synthetic_and_not_a_coarse_clock(interval_ms, hold_ms):
    sample = Sample(**metronome(10, interval_ms, hold_ms))
    assert is_synthetic(sample)
    assert unusable(sample) is None


@given(seeds)
def test_a_metronome_with_a_schedulers_jitter_is_synthetic(seed):
    rng = np.random.default_rng(seed)
    assert is_synthetic(Sample(**retimed(metronome(), lambda time: time + rng.uniform(-2, 2))))


@pytest.mark.parametrize("hold_ms", [0, 1, 80])
def test_a_hands_intervals_with_one_fixed_hold_are_not_synthetic(hold_ms):
    sample = held_for(Hand(0).sample(), hold_ms)
    assert not is_synthetic(sample) and unusable(sample) is None


def test_a_metronome_with_no_releases_is_synthetic():
    assert is_synthetic(hiding(metronome(), ups=range(10)))


@given(seeds)
def test_a_password_manager_that_types_a_key_every_25_ms_is_synthetic(seed):
    rng = np.random.default_rng(seed)
    down = (25 + rng.exponential(5, 12)).cumsum()
    assert is_synthetic(Sample(**as_sample(down, down + rng.uniform(0, 12, 12))))


def test_a_real_rhythm_played_twenty_times_as_fast_is_synthetic():
    assert is_synthetic(Sample(**retimed(Hand(0).sample(), lambda time: time / 20)))


@given(seeds, st.floats(-1e12, 1e12), st.sets(st.integers(0, 9), max_size=2))
def test_a_replay_is_caught_through_a_new_origin_jitter_and_hidden_timings(seed, origin, hidden):
    hand, rng = Hand(seed), np.random.default_rng(seed)
    earlier = hand.samples(5)
    copy = retimed(earlier[2], lambda time: time + origin + rng.uniform(-3, 3))
    assert is_replay(hiding(copy, ups=hidden, gaps=hidden), [Sample(**each) for each in earlier])


def test_the_same_hand_typing_again_is_no_replay():
    hand = Hand(0)
    earlier = [Sample(**each) for each in hand.samples(100)]
    assert not any(is_replay(Sample(**each), earlier) for each in hand.samples(20))


@given(seeds)
def test_a_replay_is_caught_without_its_releases_or_with_others(seed):
    sample = Hand(seed).sample()
    copy = retimed(sample, lambda time: round(time + 5000))
    for earlier in (Sample(**sample), held_for(sample, 3), hiding(sample, ups=range(10))):
        assert is_replay(hiding(copy, ups=range(10)), [earlier])
        assert is_replay(held_for(copy, 40), [earlier])


def test_equal_holds_from_a_device_do_not_make_a_close_typing_a_replay():
    sample, shifts = Hand(0).sample(), iter([0, 0, 6, 6] * 5)
    close = retimed(sample, lambda time: time + next(shifts))
    assert not is_replay(held_for(close, 65), [held_for(sample, 65)])


def test_samples_that_share_no_known_timing_are_not_replays_of_each_other():
    everything = range(10)
    blank = hiding(Hand(0).sample(), ups=everything, gaps=everything)
    assert not is_replay(blank, [Sample(**Hand(1).sample())])


@pytest.mark.parametrize("step_ms", [0.1, 50 / 3, 100 / 3])
@pytest.mark.parametrize(
    ("importer", "file"),
    [
        ("cmu", "DSL-StrongPasswordData.csv"),
        ("monaco", "monaco-keypad.csv"),
        ("monaco", "monaco-mobile.csv"),
    ],
)
def test_real_typing_passes_on_every_usual_clock(data, importer, file, step_ms):
    table = IMPORTERS[importer](data / "keystrokes" / file)
    latest = table.take(table.sample > table.sample.max() - 30)
    replays = []
    for own in samples_by_typist(latest, keys=11).values():
        samples = [Sample(**on_clock(each, step_ms)) for each in own]
        timings = np.array([timings_of(each) for each in samples])
        assert not any(unusable(each) or is_synthetic(each) for each in samples)
        replays += [repeats(timings[at], timings[:at]) for at in range(len(samples))]
    # On the coarsest clock, a steady typist now and then hits the very same ticks again.
    assert np.mean(replays) <= (0.001 if step_ms > 20 else 0)


@pytest.mark.parametrize(("keys", "jitter"), [(30, 0.15), (60, 0.15), (60, 0.22)])
def test_a_script_with_jitter_is_too_even_for_a_text_and_a_hand_is_not(keys, jitter):
    for seed in range(50):
        rng = np.random.default_rng(seed)
        down = (150 * rng.uniform(1 - jitter, 1 + jitter, keys)).cumsum()
        script = Sample(**as_sample(down, down + rng.uniform(60, 110, keys)))
        assert (flaw_of(script), flaw_of(script, any_text=True)) == (None, "synthetic")
        assert not flaw_of(Sample(**Hand(seed, keys=keys).sample()), any_text=True)
