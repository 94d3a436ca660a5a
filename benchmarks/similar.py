"""How often a typist enrolled twice, on different text, comes first; and how long ranking takes.

    python -m benchmarks.similar DATA/keystrokes/klicke.parquet

Uses only the KLiCKe typists that the metric was not fitted on. One profile comes from the first
half of an essay and the other from the second. A `phrase` profile repeats one set of letter pairs;
`runs` are separate runs of the text. The timing is on a scratch SQLite database.
"""

import argparse
import tempfile
import time
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np

from app.keystrokes.password.profile import Profile
from app.keystrokes.password.similarity import load_metric, similarities, summarise
from app.keystrokes.password.training.similarity import Text, essays
from app.keystrokes.training.importers import IMPORTERS
from app.services.typists.rows import UserRows
from app.services.typists.similar import find_similar
from tests.support.processes import new_site

ENROLMENTS = [(5, 10), (10, 15), (20, 25)]  # Samples, and keys in each.


def ranks(pairs, others, rng):
    """Where each typist's second profile ranks for their first, among `others` rivals."""
    found = []
    for own, (first, _) in enumerate(pairs):
        scores = similarities(first, pairs[:, 1], load_metric(None))
        rivals = rng.permutation(np.delete(scores, own))[:others]
        found.append(1 + (rivals >= scores[own]).sum())
    return np.array(found)


def time_ranking(profiles, users):
    with tempfile.TemporaryDirectory() as folder, new_site(Path(folder)) as site:
        caller = site.new_caller()
        with site.store.writing() as connection:
            for number in range(users):
                rows = UserRows(caller, connection, caller.subject(str(number)))
                (typist, _), samples = (
                    rows.lock_or_create(str(number)),
                    profiles[number % len(profiles)],
                )
                profile = typist.profiles["password", "keyboard"] = Profile.empty(samples.shape[2])
                profile.add(samples, time.time())
                rows.save(typist, profiles_changed=True)
        seconds = []
        for number in range(9):
            started = time.perf_counter()
            find_similar(caller, str(number), limit=10)
            seconds.append(time.perf_counter() - started)
    return median(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("klicke", type=Path)
    parser.add_argument("--users", type=int, default=10_000)
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    texts = essays(IMPORTERS["klicke"](arguments.klicke), held_out=True)
    halves = [essay.halves() for essay in texts]
    for draw, (samples, length) in product([Text.phrase, Text.runs], ENROLMENTS):
        pairs = np.array(
            [[summarise(draw(h, samples, length, rng)) for h in two] for two in halves]
        )
        for typists in (100, len(pairs)):
            found = ranks(pairs, typists - 1, rng)
            print(
                f"{draw.__name__:6} {samples:2} samples of {length} keys, among {typists} typists: "
                f"first {np.mean(found == 1):.0%}, in the first ten {np.mean(found <= 10):.0%}"
            )
    profiles = [first.phrase(10, 15, rng) for first, _ in halves]
    print(f"ranking {arguments.users} users: {time_ranking(profiles, arguments.users):.3f} s")


if __name__ == "__main__":
    main()
