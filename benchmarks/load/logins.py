"""Stored verifications: rate, latency, growth and memory."""

import contextlib
import random
import statistics
import sys
import threading
import time
from collections import Counter

import httpx
import numpy as np
import orjson
import psutil

from benchmarks.load import bare
from benchmarks.load.client import Timing, request, send
from tests.support.hands import Hand
from tests.support.processes import Process, free_port, wait_for
from tests.support.requests import job_once, ok, start_estimate

CONNECTIONS = 8
DEVICE = {"device_id": "5f1d3c9ab27e4086b3d1c7e9a4f20b68"}
SLOW_RECIPE = {
    "pipeline": [
        {"type": "words", "n": 40, "separator": ""},
        {"type": "alpha_defects", "n": 20},
        {"type": "case", "style": "random_case"},
    ]
}


class Users:
    """Made-up typists with ten samples and a known device each, enrolled through the API."""

    def __init__(self, site, count):
        started = time.perf_counter()
        self.server, self.key = site.start(), site.new_key()
        print(f"start-up             {time.perf_counter() - started:.1f} s")
        self.count = 0
        self.grow_to(count)

    def grow_to(self, count):
        for first in range(self.count, count, 1000):
            enrollments = []
            for user in range(first, min(first + 1000, count)):
                hand = Hand(user)
                body = {"samples": hand.samples(10), "context": DEVICE}
                enrollments.append(request(f"/v1/users/{user}/enrollments", self.key, body))
            send(self.server.port, enrollments, CONNECTIONS)
        self.count = count

    def logins(self, count):
        return [
            request(f"/v1/users/{user}/verifications", self.key, fresh_login(user))
            for user in random.choices(range(self.count), k=count)
        ]

    def verify(self, count, connections=1) -> Timing:
        timing = send(self.server.port, self.logins(count), connections)
        reasons = Counter(orjson.loads(body)["reason"] for body in timing.bodies)
        assert reasons[None] > 0.99 * count, f"some logins were not scored: {reasons}"
        return timing

    def memory(self):
        server = psutil.Process(self.server.popen.pid)
        return [each.memory_info().rss >> 20 for each in (server, *server.children(recursive=True))]


def fresh_login(user):
    hand = Hand(user)
    hand.rng = np.random.default_rng()
    return {"sample": hand.sample(), "context": DEVICE}


def beside_yardsticks(site):
    users, port = Users(site, bare.USERS), free_port()
    command = [sys.executable, "-m", "uvicorn", "benchmarks.load.bare:api", "--no-access-log"]
    environment = site.environment() | {"PYTHONPATH": sys.path[0]}
    yardstick = Process([*command, "--port", str(port)], environment, site.folder)
    try:
        wait_for(lambda: "running" in yardstick.output)
        rounds = [
            (send(port, users.logins(3000), CONNECTIONS), users.verify(3000, CONNECTIONS))
            for _ in range(5)
        ]
    finally:
        yardstick.kill()
    rounds.sort(key=lambda pair: pair[1].per_second / pair[0].per_second)
    plain, ours = rounds[2]
    print(f"bare route           {plain}")
    print(f"verification         {ours}  {ours.per_second / plain.per_second:.0%} of its rate")

    health, alone = send(users.server.port, [request("/healthz")] * 3000), users.verify(3000)
    print(f"/healthz, alone      {health}")
    print(f"verification, alone  {alone}  {alone.median_ms / health.median_ms:.1f} x /healthz")
    with users.server.client(users.key) as api:
        for name, burden in (("an estimate", long_estimate), ("slow recipes", slow_recipes)):
            with burden(api):
                beside = users.verify(1500)
            print(f"beside {name:13} {beside}  {beside.median_ms / alone.median_ms:.2f} x alone")
    print(f"memory, MiB          {users.memory()} (the server, then its pool)")


@contextlib.contextmanager
def long_estimate(api):
    location = start_estimate(api, {"preset": "default", "samples": 50_000_000})
    job_once(api, location, lambda job: job["progress"] > 0)
    yield
    assert ok(api.delete(location))["status"] == "cancelled", "it ended before the measurement"


@contextlib.contextmanager
def slow_recipes(api, at_once=4):
    body = SLOW_RECIPE | {
        "passwords": ok(api.post("/v1/passwords", json=SLOW_RECIPE))["passwords"] * 200
    }
    done = threading.Event()

    def ask():
        while not done.is_set():
            with contextlib.suppress(httpx.TimeoutException):
                api.post("/v1/probabilities", json=body)

    threads = [threading.Thread(target=ask) for _ in range(at_once)]
    for thread in threads:
        thread.start()
    time.sleep(3)
    yield
    done.set()
    for thread in threads:
        thread.join()


def as_users_grow(site):
    users = Users(site, 0)
    for count in (10_000, 100_000):
        before, added = database_bytes(site), count - users.count
        users.grow_to(count)
        per_user, before = (database_bytes(site) - before) / added, database_bytes(site)
        timing = users.verify(5000)
        health = send(users.server.port, [request("/healthz")] * 3000)
        print(
            f"{count:7,} users {timing}  {timing.median_ms / health.median_ms:.1f} x /healthz, "
            f"{per_user:,.0f} bytes a user, {(database_bytes(site) - before) / 5000:,.0f} a login"
        )


def database_bytes(site):
    embedded = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    query = (
        embedded if site.store.settings.embedded else "SELECT pg_database_size(current_database())"
    )
    with site.store.reading() as connection:
        return connection.exec_driver_sql(query).scalar()


def soak(site, minutes=10):
    users = Users(site, 10_000)
    passwords = [request("/v1/passwords", users.key, {"count": 100})] * 50
    for minute in range(1, minutes + 1):
        deadline, medians = time.monotonic() + 60, []
        while time.monotonic() < deadline:
            medians.append(users.verify(500, CONNECTIONS).median_ms)
            send(users.server.port, passwords)
        print(
            f"minute {minute:2}  {500 * len(medians):6,} logins  "
            f"median {statistics.median(medians):5.1f} ms  MiB {users.memory()}",
            flush=True,
        )
