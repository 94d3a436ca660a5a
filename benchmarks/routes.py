"""Routes and commands on a small and a large input: `python -m benchmarks.routes [--postgres URL]`.

Each time is the median of three, in ms and as a multiple of a login. `benchmarks.neighbours` times
the largest bodies.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.load.client import request, send
from tests.support.hands import Hand
from tests.support.large import words
from tests.support.processes import new_site
from tests.support.requests import DIGITS, ended, enroll, ok, start_estimate, verify

# Users, one user's samples and logins, the keys in each, and the app's uploads and recipes.
SIZES = {"small": (10, 10, 10, 2), "large": (3000, 100, 60, 90)}
READS = """users users/u users/u/verifications users/u/prior users/u/similar users/u/export policy
report events presets wordlists texts corpora recipes recipes/0"""
DELETES = "users/u/lock users/u/devices/0 users/u/devices users/u/profiles/password users/u"
COMMANDS = ("--help", "generate", "keys list", "keys create other", "apps list", "migrate")


def ms(work, times=3):
    def once():
        started = time.perf_counter()
        work()
        return 1000 * (time.perf_counter() - started)

    return statistics.median(once() for _ in range(times))


def timed(site, server, name):
    (users, samples, keys, files), key = SIZES[name], site.new_key(name)
    api, hand, listed = server.client(key), Hand(0, keys=keys), words(50 * users)
    bodies = ({"samples": Hand(user).samples(5)} for user in range(users))
    send(server.port, [request(f"/v1/users/{n}/enrollments", key, b) for n, b in enumerate(bodies)])
    ok(enroll(api, "u", hand.samples(samples)))
    for device in range(samples):
        id = ok(verify(api, "u", hand.sample(), context={"device_id": str(device)}))["id"]
        ok(api.post(f"/v1/verifications/{id}/outcome", json={"genuine": True}))
    for number in range(files):
        list_id = ok(api.post("/v1/wordlists", content="\n".join(listed[:users])))["id"]
        own = {"pipeline": [{"type": "words", "words": listed[:users]}]}
        ok(api.put(f"/v1/recipes/{number}", json=own))
    job = start_estimate(api, {"pipeline": DIGITS, "samples": 100 * users})
    ended(api, job)

    def call(method, path, body=None):
        return lambda: api.request(method, f"/v1/{path}", json=body).raise_for_status()

    def confirmed_login():
        id = ok(verify(api, "u", hand.sample()))["id"]
        ok(api.post(f"/v1/verifications/{id}/outcome", json={"genuine": True}))

    uploaded = {"pipeline": [{"type": "words", "list": list_id}], "count": users}
    compared = {"enrollment": hand.samples(samples), "probes": hand.samples(samples)}
    cases = {
        "a login": lambda: ok(verify(api, "u", hand.sample())),
        "a login and its outcome": confirmed_login,
        "POST enrollments": lambda: ok(enroll(api, "u", hand.samples(5))),
        "POST challenges": call("POST", "users/u/challenges"),
        "POST comparisons": call("POST", "comparisons", compared),
        "POST passwords": call("POST", "passwords", {"count": users}),
        "POST passwords, from an upload": call("POST", "passwords", uploaded),
        "POST passwords, from a recipe": call("POST", "passwords", {"preset": "0"}),
        "POST pipelines/describe": call("POST", "pipelines/describe", own),
        "POST estimates, to the end": lambda: ended(
            api, start_estimate(api, own | {"samples": 99})
        ),
        "PUT recipes": call("PUT", "recipes/0", own),
        "PUT policy": call("PUT", "policy", {"mode": "shadow"}),
        "GET an estimate": lambda: ok(api.get(job)),
        "GET its plot": lambda: api.get(f"{job}/plot.svg").raise_for_status(),
        **{f"GET {path}": call("GET", path) for path in READS.split()},
    }
    times = {case: ms(work) for case, work in cases.items()}
    times |= {f"DELETE {path}": ms(call("DELETE", path), 1) for path in DELETES.split()}
    for command in (*COMMANDS, f"apps delete {name}"):
        times[f"watchword {command.removesuffix(name)}"] = ms(
            lambda words=command: site.run(*words.split()).check_returncode(), 1
        )
    return times


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", metavar="URL", help="a server that may create a database")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, new_site(Path(folder), options.postgres) as site:
        server = site.start()
        small, large = (timed(site, server, name) for name in SIZES)
    print(f"{'':36}{'small':>9}{'':11}{'large':>9}")
    for case in small:
        figures = (
            f"{each[case]:9.1f} {each[case] / small['a login']:8.1f} x" for each in (small, large)
        )
        print(f"{case:36}", *figures, sep="")
