"""Villani's typists enrol by logging in: `python -m benchmarks.challenges.villani DATA/keystrokes`.

Each answer is 60 keys of their own free text, sent through the API under the default policy. They
answer from their first five sittings, and pass the factor when asked. Then each tries four times
from the sixth. A fifth of the typists are left out of the app in turn, and each of those tries
every account once, on the owner's own device.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from app.keystrokes.sample import sample_of
from app.keystrokes.text.training.writers import free_text_of, runs_of
from app.keystrokes.training.importers import IMPORTERS
from tests.support.hands import User
from tests.support.processes import new_site
from tests.support.requests import ok

KEYS, FOLDS, TRIES = 60, 5, 4


def answer(user, typed):
    challenge = ok(user.api.post(f"{user.path}/challenges", json={"text": typed.text}))
    sample = sample_of(typed.timings, "keyboard").model_dump()
    return user.verify(sample, "own", challenge=challenge["id"])


def log_in(user, typed):
    reply = answer(user, typed)
    if reply["decision"] != "accept":
        user.report(reply)
    return reply


def play(api, members, outsiders, each_sitting):
    """Yields who tried, and the reply."""
    users = [(User(api, str(number)), own) for number, own in enumerate(members)]
    for sitting in range(5):
        for user, own in users:
            for typed in runs_of(own[sitting], each_sitting, KEYS):
                log_in(user, typed)
    for _ in range(2):  # The first answer has the crowd drawn anew.
        time.sleep(3)
        api.post(f"{users[0][0].path}/challenges")
    for user, own in users:
        # The owner first, so that no outsider has taught the profile or begun a run.
        for number, typed in enumerate(runs_of(own[5], TRIES, KEYS)):
            yield "owners, later tries" if number else "owners, first try", log_in(user, typed)
        for number, other in enumerate(outsiders):
            yield "outsiders", answer(user, runs_of(other[5], TRIES, KEYS)[number % TRIES])
            user.delete("/lock")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public typing data")
    parser.add_argument("--each-sitting", type=int, default=2, help="logins, of the first five")
    options = parser.parse_args()
    writers = free_text_of(IMPORTERS["villani"](options.data / "villani.parquet"))["keyboard"]
    # One typist has the same sample twice, and so only five.
    typists = [samples for samples in writers.values() if len(samples) == 6]
    replies = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, new_site(Path(folder)) as site:
        server = site.serve()
        for fold in range(FOLDS):
            members = [each for at, each in enumerate(typists) if at % FOLDS != fold]
            with server.client() as api:
                for who, reply in play(api, members, typists[fold::FOLDS], options.each_sitting):
                    replies[who].append(reply)
    for who, found in replies.items():
        passed = np.mean([reply["decision"] == "accept" for reply in found])
        scored = [reply["compared_with"] for reply in found if reply["posterior"] is not None]
        print(
            f"{who:20} {passed:6.1%} of {len(found):,} pass; {len(found) - len(scored)} unscored; "
            f"ranked against {min(scored)} to {max(scored)} others"
        )


if __name__ == "__main__":
    main()
