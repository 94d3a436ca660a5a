"""What the network trains on: enrolments, and attempts by owners, other people and forgers."""

import numpy as np

from app.keystrokes.features import HOLD, WINDOW, Floats
from app.keystrokes.sample import Timings
from app.keystrokes.training.forgeries import on_clock, random_timings
from app.keystrokes.training.habits import Habits
from app.keystrokes.training.simulation import People, in_ms, normal, shifts

# By the owner, and as many by impostors, on each profile.
ATTEMPTS = 3

_KEYS_A_STEP = 400
_SAME_SITTING_SHARE = 0.3
_LOOK_ALIKE_SHARE = 0.05
_AVERAGE_SHARE = 0.15
_AVERAGE_NOISE = 0.3
_COLD = 0.1
_LEARNING = 0.8
_RANDOM_SHARE = 0.04
_NOVICE_SHARE = 0.5
_COARSE_SHARE = 0.2
_CLOCKS_MS = np.array([8, 10, 15.625, 50 / 3, 50 / 3, 20, 100 / 3, 100 / 3, 50], np.float32)


def draw_episodes(habits: Habits, rng: np.random.Generator) -> tuple[Timings, Timings]:
    """Enrolments `[sample, profile, 2, key]` and attempts on them, the owner's first."""
    keys = int(np.exp(rng.uniform(np.log(6), np.log(28))))
    size = int(5 * (WINDOW / 5 + 0.1) ** rng.random() ** 1.6)
    profiles = _KEYS_A_STEP // keys
    people = People.draw(habits, 1 + ATTEMPTS, profiles, keys, rng)

    own, newness = _owners(people, size, rng)
    impostors = in_ms(_impostors(people, newness, rng))
    random = rng.random((ATTEMPTS, profiles)) < _RANDOM_SHARE
    impostors[random] = rng.permutation(random_timings(40, keys, rng))[np.arange(random.sum()) % 40]

    timings = _as_recorded(np.concatenate([in_ms(own), impostors]), size, rng)
    return timings[:size], timings[size:]


def _owners(people: People, size: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The enrolment and then the attempts, and how new the phrase still is by then."""
    profiles, keys = people.usual.shape[1:3]
    typings = size + ATTEMPTS
    # Enrolled at one sitting, over a few, or one login at a time.
    sitting_share = rng.choice(
        [0, 0, 3 / size, 0.2, 1] if size <= 20 else [3 / size, 0.2], profiles
    )
    starts = rng.random((typings, profiles)) < sitting_share
    starts[size:] = rng.random((ATTEMPTS, profiles)) > _SAME_SITTING_SHARE * (sitting_share < 1)
    starts[size + 1 :] = False

    practice = np.arange(typings, dtype=np.float32).clip(max=size)[:, None] / size
    practice = practice + starts[size] * (np.arange(typings) >= size)[:, None] * rng.random(
        profiles
    )
    newness = rng.random(profiles) * np.exp(-practice * rng.exponential(_LEARNING, profiles))
    # Fingers are cold at the start of a sitting.
    newness = (newness + starts * rng.exponential(_COLD, starts.shape)).astype(np.float32)
    owner = np.zeros(typings, np.intp)
    return people.type(owner, newness, shifts(starts, keys, rng), rng), newness[size + 1]


def _impostors(people: People, owner_newness: Floats, rng: np.random.Generator) -> Floats:
    """Other people. Some have the owner's pace, and some send the average of several people."""
    shape = (ATTEMPTS, len(owner_newness))
    newness = np.where(rng.random(shape) < _NOVICE_SHARE, rng.random(shape), owner_newness)
    person = 1 + np.arange(ATTEMPTS)
    paces = people.usual.mean(axis=-2, keepdims=True)
    alike = (rng.random(shape) < _LOOK_ALIKE_SHARE)[..., None, None]
    shift = alike * (paces[0] - paces[person] + normal(rng, paces[person].shape, 0.07))
    times = people.type(person, newness.astype(np.float32), shift, rng)

    crowd = people.crowd + owner_newness[:, None, None] * people.unpractised.mean(axis=0)
    average = crowd + (times - crowd) * rng.uniform(0, _AVERAGE_NOISE, (*shape, 1, 1))
    # An average is at its most dangerous to an owner of average pace.
    average += rng.random((*shape, 1, 1)) * (paces[0] - people.crowd.mean(axis=-2, keepdims=True))
    forged = (rng.random(shape) < _AVERAGE_SHARE)[..., None, None]
    return np.where(forged, average, times)


def _as_recorded(timings: Timings, size: int, rng: np.random.Generator) -> Timings:
    """Coarse clocks, and timings that go missing: by chance, or because an impostor hides them."""
    typings, profiles, _, keys = timings.shape
    coarse = np.flatnonzero(rng.random(profiles) < _COARSE_SHARE)
    ticked = on_clock(timings[:, coarse], rng.choice(_CLOCKS_MS, (len(coarse), 1)), rng)
    # The enrolment may come from another browser than the attempts.
    enrolled_too = (rng.random(len(coarse)) < 0.7)[:, None, None]
    ticked[:size] = np.where(enrolled_too, ticked[:size], timings[:size, coarse])
    timings[:, coarse] = ticked

    lost_share = np.zeros((typings, profiles, 2, 1))
    lost_share[:] = (rng.random((profiles, 2, 1)) < 0.15) * 0.04
    hiding = rng.random((ATTEMPTS, profiles, 2, 1)) < 0.03
    lost_share[-ATTEMPTS:] += hiding * rng.uniform(0.1, 0.5, hiding.shape)
    lost = rng.random(timings.shape, np.float32) < lost_share
    # The form is often sent while the last key is still down.
    hurry = rng.random(profiles) * (rng.random(profiles) < 0.3)
    lost[:, :, HOLD, -1] |= rng.random((typings, profiles)) < hurry
    timings[lost] = np.nan
    return timings
