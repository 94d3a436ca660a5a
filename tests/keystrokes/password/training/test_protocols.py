import numpy as np
import pytest

from app.keystrokes.password.training import protocols
from app.keystrokes.password.training.recordings import Phrase


def labelled(typists, samples):
    """Every timing of typist t's sample n, counted from 1, is 1000 t + n."""
    numbers = np.arange(1, samples + 1, dtype=np.float32)[:, None, None] + np.zeros((2, 6))
    return Phrase("keyboard", {f"t{t}": 1000 * t + numbers for t in range(typists)})


def span(first, last):
    return list(range(first, last + 1))


@pytest.mark.parametrize(
    ("protocol", "enrolled", "own", "other"),
    [
        (protocols.PUBLISHED, span(1, 200), span(201, 400), span(1, 5)),
        (protocols.NEXT_DAY, span(41, 50), span(51, 100), span(51, 55)),
        (protocols.LIFETIME, span(1, 10), span(51, 55), [51]),
        (protocols.FIRST_TEN, span(1, 10), span(11, 20), span(11, 15)),
    ],
)
def test_each_protocol_uses_the_samples_that_define_it(protocol, enrolled, own, other):
    login = next(protocols.logins(labelled(2, 400), protocol))
    assert login.enrolled[:, 0, 0].tolist() == enrolled
    assert login.attempts[:, 0, 0].tolist() == own + [1000 + number for number in other]
    assert login.claimants.tolist() == [0] * len(own) + [1] * len(other)


def test_over_a_lifetime_attempts_join_the_profile_only_after_their_day():
    *_, last, _ = protocols.logins(labelled(2, 400), protocols.LIFETIME)
    earlier = [number for day in range(1, 7) for number in span(50 * day + 1, 50 * day + 5)]
    assert last.enrolled[:, 0, 0].tolist() == span(1, 10) + earlier
    assert last.attempts[:, 0, 0].tolist() == [*span(351, 355), 1351]


def test_a_profile_meets_at_most_fifty_other_typists():
    trials = protocols.run(labelled(80, 6), protocols.FIRST_FIVE, lambda _, probes: probes[:, 0, 0])
    assert (len(trials.genuine), len(trials.impostor)) == (80, 80 * 50)
    assert (trials.scores // 1000 == trials.claimants).all()


def test_the_held_out_half_has_no_calibration_typist_on_either_side():
    trials = protocols.run(labelled(5, 6), protocols.FIRST_FIVE, lambda _, probes: probes[:, 0, 0])
    half = trials.held_out()
    assert set(zip(half.owners, half.claimants, strict=True)) == {(1, 1), (1, 3), (3, 1), (3, 3)}
