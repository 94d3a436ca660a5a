"""Draws many passwords and counts repeats, keeping eight bytes of each and never the password."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_FIRST_BATCH = 64
_MOST_PER_BATCH = 20_000
_MOST_CHARACTERS_PER_BATCH = 2_000_000
_BATCH_TARGET_S = 0.1
_SCAN_BLOCK = 1_000_000


@dataclass(frozen=True)
class Collisions:
    """`multiplicities[t]` passwords were each drawn `t` times."""

    multiplicities: dict[int, int]
    draws_per_second: float


def count_collisions(
    draw: Callable[[int], list[str]],
    samples: int,
    max_count: int,
    progress: Callable[[float], None],
) -> Collisions:
    """Asks `draw` for at most `max_count` at a time, and reports the share done after each call.

    Passwords are compared by the interpreter's 64-bit SipHash. At 50 million draws, one run in
    15,000 has a false collision, which can only understate the strength.
    """
    hashes = np.empty(samples, np.int64)
    done, batch, drawing_s = 0, _FIRST_BATCH, 0.0
    while done < samples:
        batch = min(batch, max_count, samples - done)
        started_s = time.thread_time()
        passwords = draw(batch)
        elapsed_s = time.thread_time() - started_s
        # As bytes, because a str is hashed as it lies in memory, where "ab" and "扡" are alike.
        hashes[done : done + batch] = np.fromiter(map(hash, map(str.encode, passwords)), np.int64)
        done += batch
        drawing_s += elapsed_s
        progress(done / samples)
        batch = _next_batch(passwords, elapsed_s)
    hashes.sort()
    timed_s = max(drawing_s, time.get_clock_info("thread_time").resolution)
    return Collisions(_multiplicities(hashes), samples / timed_s)


def _next_batch(passwords: list[str], elapsed_s: float) -> int:
    """Large enough to be fast, and small enough for long passwords and for prompt cancelling."""
    longest = max(1, *map(len, passwords[:_FIRST_BATCH]))
    wanted = len(passwords) * (4 if elapsed_s < _BATCH_TARGET_S else 1)
    return min(wanted, _MOST_PER_BATCH, _MOST_CHARACTERS_PER_BATCH // longest)


def _multiplicities(ordered: NDArray[np.int64]) -> dict[int, int]:
    """Tallies the lengths of runs, a block at a time so that no second large array is made."""
    tally: Counter[int] = Counter()
    run_start = 0
    for offset in range(0, len(ordered), _SCAN_BLOCK):
        block = ordered[offset : offset + _SCAN_BLOCK + 1]
        starts = np.append(run_start, offset + 1 + np.flatnonzero(block[1:] != block[:-1]))
        lengths, counts = np.unique(np.diff(starts), return_counts=True)
        tally.update(dict(zip(lengths.tolist(), counts.tolist(), strict=True)))
        run_start = int(starts[-1])
    tally[len(ordered) - run_start] += 1
    return dict(tally)
