"""What one app's large requests may cost another. `benchmarks.neighbours` has the times."""

import contextlib
import json
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor, wait

import psutil
import pytest

from app.api.bodies import SMALL_BYTES
from tests.support.hands import Hand
from tests.support.large import long_samples
from tests.support.processes import wait_for
from tests.support.requests import detail, enroll, ok, verify

JSON = {"Content-Type": "application/json"}
MIB = 2**20


@pytest.fixture
def api(embedded_server):
    with embedded_server.client() as client:
        yield client


def begin(api, path, length, content=b""):
    """A connection whose POST the server has admitted, and which has sent `content` of it."""
    connection = socket.create_connection(("127.0.0.1", api.base_url.port), timeout=60)
    headers = JSON | {"Authorization": api.headers["authorization"], "Content-Length": length}
    lines = [f"POST {path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
    connection.sendall("\r\n".join([*lines, "Expect: 100-continue", "", ""]).encode())
    assert connection.recv(100).startswith(b"HTTP/1.1 100")
    connection.sendall(content)
    return connection


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("passwords", {"pipeline": [{"type": "switch", "options": [[], [{"type": "x"}]]}]}),
        ("comparisons", {"enrollment": [{"keys": [{"down": 2, "up": 1}]}], "probes": []}),
        ("users/u/enrollments", {"samples": [], "more": 1}),
        ("users/u/verifications", {"prior": 2}),
    ],
)
def test_a_large_body_is_refused_in_the_same_words_as_a_small_one(api, path, body):
    small, large = (
        detail(api.post(f"/v1/{path}", content=json.dumps(body).ljust(size), headers=JSON), 422)
        for size in (0, 100_000)
    )
    assert small == large


def test_the_server_itself_never_holds_what_a_large_body_parses_into(api, embedded_server):
    """These objects take 30 MiB once parsed."""
    body = json.dumps({"samples": [{}] * 400_000}, separators=",:")
    server = psutil.Process(embedded_server.popen.pid)
    routes = [
        (method, re.sub(r"{\w+}", "x", path))
        for path, methods in ok(api.get("/openapi.json"))["paths"].items()
        for method, operation in methods.items()
        if "application/json" in operation.get("requestBody", {}).get("content", {})
    ]
    assert len(routes) > 10
    with ThreadPoolExecutor(1) as thread:
        for method, path in routes:
            before = server.memory_info().rss
            reply = thread.submit(api.request, method, path, content=body, headers=JSON)
            while wait([reply], 0.005).not_done:
                assert server.memory_info().rss - before < 20 * MIB, path
            detail(reply.result(), 422)


def test_large_typing_gets_the_same_scores_in_a_comparison_and_in_a_login(api):
    samples = long_samples(16)
    enrolled, probes = samples[:10], samples[10:]
    compared = ok(api.post("/v1/comparisons", json={"enrollment": enrolled, "probes": probes}))
    assert (compared["samples"], compared["skipped"]) == (10, [])
    assert ok(enroll(api, "u", enrolled))["samples"] == 10
    login = json.dumps({"sample": probes[-1]}, indent=8)
    assert len(login) > SMALL_BYTES
    verified = ok(api.post("/v1/users/u/verifications", content=login, headers=JSON))
    assert verified["log_likelihood_ratio"] == pytest.approx(
        compared["log_likelihood_ratios"][-1], abs=1e-3
    )


def test_an_apps_large_bodies_are_bounded_until_their_callers_leave(api, embedded_server):
    def compare(client, size):
        body = json.dumps({"enrollment": Hand(0).samples(5), "probes": []}).ljust(size)
        return client.post("/v1/comparisons", content=body, headers=JSON)

    with contextlib.ExitStack() as stack:
        for _ in range(4):
            stack.enter_context(begin(api, "/v1/comparisons", 8 * MIB))
        assert "32 MiB" in detail(compare(api, SMALL_BYTES + 1), 429)
        chunked = api.post("/v1/wordlists", content=(b"word\n" * 5000 for _ in range(4)))
        assert "32 MiB" in detail(chunked, 429) and "retry-after" in chunked.headers
        ok(verify(api, "u", Hand(0).sample()))
        ok(compare(stack.enter_context(embedded_server.client()), MIB))
    wait_for(lambda: compare(api, MIB).is_success, 30)


def test_an_apps_unread_replies_are_bounded_until_their_callers_leave(api, embedded_server):
    wide = {"pipeline": [{"type": "constant", "value": "😀" * 1000}]}
    body = json.dumps(wide | {"count": 10_000}).encode()
    with contextlib.ExitStack() as stack:
        for _ in range(2):
            connection = stack.enter_context(begin(api, "/v1/passwords", len(body), body))
            assert connection.recv(12) == b"HTTP/1.1 200"
        assert "64 MiB" in detail(api.post("/v1/passwords"), 429)
        ok(verify(api, "u", Hand(0).sample()))
        ok(stack.enter_context(embedded_server.client()).post("/v1/passwords"))
    wait_for(lambda: api.post("/v1/passwords").is_success, 30)
    assert len(ok(api.post("/v1/passwords", json=wide | {"count": 500}))["passwords"]) == 500


def test_work_whose_caller_has_gone_is_killed(api, embedded_server):
    slow = {
        "pipeline": [
            {"type": "words", "n": 40, "separator": ""},
            {"type": "alpha_defects", "n": 20},
            {"type": "case", "style": "random_case"},
        ]
    }
    passwords = ok(api.post("/v1/passwords", json=slow))["passwords"] * 1000
    body = json.dumps(slow | {"passwords": passwords}).encode()
    server = psutil.Process(embedded_server.popen.pid)
    with begin(api, "/v1/probabilities", len(body), body):
        working = wait_for(lambda: list(filter(is_busy, server.children(recursive=True))))
    wait_for(lambda: not all(each.is_running() for each in working), 30)


def is_busy(process):
    before = process.cpu_times().user
    time.sleep(0.1)
    return process.cpu_times().user > before
