"""Stored verifications here and in another checkout, side by side.

    python -m benchmarks.beside FOLDER [--postgres URL]

Both servers get the same users and the same logins, in alternating rounds. The other checkout runs
on this environment's packages.
"""

import argparse
import contextlib
import statistics
import tempfile
import time
from pathlib import Path

import orjson
import psutil

from benchmarks.load.client import request, send
from benchmarks.load.logins import CONNECTIONS, DEVICE, fresh_login
from tests.support.checkout import ROOT
from tests.support.hands import Hand
from tests.support.processes import Site, new_database

USERS = 500


class Checkout(Site):
    """A site that runs the code in `source`, on a database which that code has migrated."""

    def __init__(self, source, folder, database_url):
        self._source = source
        super().__init__(folder, database_url)
        self.key = self.run("keys", "create", "shop").stdout.strip()
        self.server = self.serve()

    def migrate(self):
        assert self.run("migrate").returncode == 0

    def environment(self, **settings):
        return super().environment(**settings) | {"PYTHONPATH": str(self._source)}

    def post(self, route, bodies):
        """The replies' timing, and the server's CPU time for each in ms."""
        requests = [request(f"/v1/users/{user}/{route}", self.key, body) for user, body in bodies]
        process = psutil.Process(self.server.popen.pid)
        before = sum(process.cpu_times()[:2])
        timing = send(self.server.port, requests, CONNECTIONS)
        return timing, 1000 * (sum(process.cpu_times()[:2]) - before) / len(requests)


def ratios(timing):
    return sorted(orjson.loads(body)["log_likelihood_ratio"] or 0 for body in timing.bodies)


def compare(theirs, ours, rounds):
    users = range(USERS)
    enrollments = [(user, {"samples": Hand(user).samples(10), "context": DEVICE}) for user in users]
    for site in (theirs, ours):
        site.post("enrollments", enrollments)
    time.sleep(5)  # Until the pools have started.
    rates, costs = [], []
    for _ in range(rounds):
        logins = [(user, fresh_login(user)) for user in users]
        (old, old_ms), (new, new_ms) = (
            site.post("verifications", logins) for site in (theirs, ours)
        )
        apart = max(abs(a - b) for a, b in zip(ratios(old), ratios(new), strict=True))
        print(f"theirs {old}  CPU {old_ms:.2f} ms\nours   {new}  CPU {new_ms:.2f} ms", end="")
        print(f"  scores {apart:.1g} apart")
        rates.append(new.per_second / old.per_second)
        costs.append(old_ms / new_ms)
    print(
        f"Ours has {statistics.median(rates):.2f} x their rate. "
        f"Theirs takes {statistics.median(costs):.2f} x our server's CPU time."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the other checkout")
    parser.add_argument("--postgres", metavar="URL", help="a server that may create databases")
    parser.add_argument("--rounds", type=int, default=9, help=f"of {USERS} logins")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        sites = []
        for source in (options.folder.resolve(), ROOT):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            url = options.postgres and stack.enter_context(new_database(options.postgres))
            sites.append(Checkout(source, folder, url))
            stack.callback(sites[-1].stop)
        compare(*sites, options.rounds)
