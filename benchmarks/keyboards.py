"""An owner with two keyboards: 20 newer samples from the other, and a few from this one.

    python -m benchmarks.keyboards DATA/keystrokes/DSL-StrongPasswordData.csv

No public set has two keyboards, so the other is simulated: it multiplies a typist's holds, their
intervals, and each key's on its own, by fixed factors that stray about 25% from 1. The samples
are spread over CMU's days 2 and 3, and the attempts over day 4.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np

from app.keystrokes.password.leaning import samples_for_device
from app.keystrokes.password.model import Model
from app.keystrokes.password.training.conditions import part_of
from app.keystrokes.password.training.protocols import Protocol, Round, logins
from app.keystrokes.password.training.recordings import find_phrases
from app.keystrokes.password.training.weighing import Weighed
from app.keystrokes.training.importers import IMPORTERS
from app.keystrokes.training.metrics import equal_error_rate

OTHERS = range(52, 150, 5)


def trials(model, phrase, own, difference, leaning):
    rng = np.random.default_rng(0)
    same_device = np.arange(own + len(OTHERS)) < own
    plan = Round([*range(50, 150, 100 // own), *OTHERS], range(150, 200, 2), [152, 170])
    parts = []
    for owner, enrolled, attempts, claimants in logins(phrase, Protocol("keyboards", 200, [plan])):
        factors = rng.lognormal(0, difference, (2, 10)) * rng.lognormal(0, difference, (2, 1))
        enrolled[~same_device] *= factors
        chosen = samples_for_device(enrolled, same_device) if leaning else enrolled
        evidence = model.weigh_probes(chosen, attempts, "keyboard")
        parts.append(Weighed.on_profile(owner, evidence, claimants))
    return Weighed.joined(parts)


def figures(ratios, accepted):
    eer = equal_error_rate(ratios.genuine, ratios.impostor)
    owners, impostors = accepted.genuine.mean(), accepted.impostor.mean()
    return f"EER {eer:5.1%}, owners {owners:5.1%}, impostors {impostors:5.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cmu", type=Path)
    [phrase] = find_phrases(IMPORTERS["cmu"](parser.parse_args().cmu))
    model, recorded = Model.load(), part_of(phrase, 0, 10)
    for difference, own, leaning in product((0.25, 0), (5, 10), (False, True)):
        found = trials(model, recorded, own, difference, leaning)
        kind = f"{'another' if difference else 'the same'} keyboard, {own} own samples"
        title = f"{kind}, {'leaning' if leaning else 'all alike'}"
        held_out = figures(found.ratios.held_out(), found.accepted.held_out())
        print(f"{title:45} {figures(found.ratios, found.accepted)} (held out: {held_out})")


if __name__ == "__main__":
    main()
