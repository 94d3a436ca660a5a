"""How often a thief with the password, or the owner, gets in from a new device.

    python -m benchmarks.thief DATA/keystrokes

Runs the service's own `Typist`: screening, the model, the prior and the lock. Each owner enrols ten
samples from a known device. Every other typist then plays the thief, and waits out each lock.
"""

import argparse
import copy
from itertools import chain
from pathlib import Path

import numpy as np

from app.keystrokes.model import Model
from app.keystrokes.sample import Sample, timings_of
from app.keystrokes.training.importers import IMPORTERS
from app.keystrokes.typist import Typist
from tests.support.hands import samples_by_typist

THIEF_TRIES, OWNER_TRIES = 8, 3
# Name, importer, file, and the first sample of the enrolment and of the attempts after it.
SETS = [
    ("CMU, next day", "cmu", "DSL-StrongPasswordData.csv", 40, 50),
    ("Monaco keypad", "monaco", "monaco-keypad.csv", 0, 10),
    ("Monaco touch", "monaco", "monaco-mobile.csv", 0, 10),
]


class ScoredAhead:
    """The model's scores against one profile, made in one batch as that is many times quicker."""

    def __init__(self, model, typist, samples):
        [((_, input), profile)] = typist.profiles.items()
        probes = np.array([timings_of(sample) for sample in samples])
        scores = model.score(profile.samples, probes, input)
        self.scores = {probe.tobytes(): score for probe, score in zip(probes, scores, strict=True)}

    def score(self, enrolled, probes, input):
        return [self.scores[probe.tobytes()] for probe in probes]


def gets_in(scorer, enrolled, tries):
    typist, now = copy.deepcopy(enrolled), 0.0
    for sample in tries:
        now = typist.standing.locked_until(now) or now + 10
        attempt = typist.verify(scorer, "password", sample, now=now, device_id="new")
        if attempt.verdict.decision == "accept":
            return True
    return False


def measure(model, typists, enrol_from, try_from):
    """The share of thieves, of owners' first logins, and of all owners' logins, that get in."""
    thieves, first_logins, logins = [], [], []
    for own in typists:
        enrolled = Typist()
        enrolled.enroll("password", own[enrol_from : enrol_from + 10], replace=False, now=0)
        enrolled.standing.note_device("known")
        attacks = [other[try_from:][:THIEF_TRIES] for other in typists if other is not own]
        scorer = ScoredAhead(model, enrolled, list(chain(own[try_from:], *attacks)))
        thieves += [gets_in(scorer, enrolled, tries) for tries in attacks]
        starts = range(try_from, len(own) - OWNER_TRIES + 1, OWNER_TRIES)
        owner = [gets_in(scorer, enrolled, own[at : at + OWNER_TRIES]) for at in starts]
        first_logins.append(owner[0])
        logins += owner
    return np.mean(thieves), np.mean(first_logins), np.mean(logins)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keys", type=int, default=11, help="10 leaves out the closing Enter")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    model = Model.load(arguments.model)
    print(f"{'':14} {'thief in 8':>11} {'owner in 3, first login':>24} {'all logins':>11}")
    for name, importer, file, enrol_from, try_from in SETS:
        table = IMPORTERS[importer](arguments.data / file)
        by_typist = samples_by_typist(table.take(table.sample <= 100), arguments.keys)
        typists = [[Sample(**each) for each in own] for own in by_typist.values()]
        thief, first, overall = measure(model, typists, enrol_from, try_from)
        print(f"{name:14} {thief:11.1%} {first:24.1%} {overall:11.1%}")


if __name__ == "__main__":
    main()
