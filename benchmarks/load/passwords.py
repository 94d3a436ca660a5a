"""Passwords through HTTP, 10,000 at a time, beside a `secrets.choice` loop in this process."""

import secrets
import statistics
import time

from app.passwords import Library
from benchmarks.load.client import request, send

COUNT = 10_000
RECIPES = {
    "six words": {"pipeline": [{"type": "words", "n": 6}]},
    "movie_phrase": {"preset": "movie_phrase"},
}


def loop_rate(words):
    started = time.perf_counter()
    for _ in range(COUNT):
        " ".join(secrets.choice(words) for _ in range(6))
    return COUNT / (time.perf_counter() - started)


def through_http(site):
    server, key, table = site.serve(), site.new_key(), Library().words("eff_long")
    words = [table[index] for index in range(len(table))]
    for name, recipe in RECIPES.items():
        requests = [request("/v1/passwords", key, recipe | {"count": COUNT})] * 40
        send(server.port, requests)
        rounds = [
            (COUNT * send(server.port, requests).per_second, loop_rate(words)) for _ in range(7)
        ]
        ours, loop = (statistics.median(rates) for rates in zip(*rounds, strict=True))
        print(f"{name:13} {ours:11,.0f}/s  {ours / loop:.1f} x the loop's {loop:,.0f}/s")
