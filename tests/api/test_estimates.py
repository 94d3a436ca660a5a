import math
import re
from xml.etree import ElementTree

import pytest

from tests.support.processes import wait_for
from tests.support.requests import DIGITS, ENDLESS, detail, ended, job_once, ok, start_estimate


def test_an_estimate_finishes_with_its_figures_and_its_plot(api):
    location = start_estimate(api, {"pipeline": DIGITS, "credible_level": 0.999999})
    job = ended(api, location)
    assert (job["status"], job["progress"]) == ("succeeded", 1)
    bits, occupancy = 6 * math.log2(10), job["result"]["occupancy"]
    assert job["result"]["shannon_bits"]["value"] == pytest.approx(bits, abs=0.01)
    assert occupancy["samples"] == 25_000
    assert occupancy["low_bits"] < bits < occupancy["high_bits"]

    plot = api.get(f"{location}/plot.svg")
    assert plot.headers["content-type"] == "image/svg+xml"
    assert ElementTree.fromstring(plot.content).tag.endswith("svg")
    assert ok(api.delete(location)) == job


def test_a_million_xkcd_draws_finish(api, corpora):
    result = ended(api, start_estimate(api, {"preset": "xkcd", "samples": 10**6}))["result"]
    assert result["count_bits"]["value"] == pytest.approx(4 * math.log2(850), abs=0.01)
    # About one pair collides among a million draws from 850^4.
    assert 10**6 - 15 < result["occupancy"]["distinct"] <= 10**6


def test_cancelling_frees_the_workers_and_the_apps_quota(api):
    locations = [start_estimate(api, ENDLESS) for _ in range(20)]
    try:
        refused = api.post("/v1/estimates", json=ENDLESS)
        assert "20 unfinished" in detail(refused, 429)
        assert "retry-after" in refused.headers
        job_once(api, locations[0], lambda job: job["progress"] > 0)
        assert "running" in detail(api.get(f"{locations[0]}/plot.svg"), 409)
    finally:
        cancelled = [ok(api.delete(location))["status"] for location in reversed(locations)]
    assert cancelled == ["cancelled"] * 20
    assert ended(api, start_estimate(api, {"pipeline": DIGITS}))["status"] == "succeeded"
    assert ok(api.get(locations[0]))["status"] == "cancelled"


@pytest.mark.parametrize(
    ("body", "place"),
    [
        ({"samples": 50_000_001}, "samples"),
        ({"pipeline": [{"type": "words", "list": "x"}]}, "pipeline[0]"),
    ],
)
def test_a_bad_estimate_is_refused_before_it_is_queued(api, body, place):
    assert detail(api.post("/v1/estimates", json=body), 422).startswith(place)


def test_an_estimate_of_a_stored_recipe_belongs_to_its_app_and_is_queued_once(server, api):
    ok(api.put("/v1/recipes/pin", json={"pipeline": DIGITS, "exclude": "01"}))
    first, again = (
        api.post("/v1/estimates", json={"preset": "pin"}, headers={"Idempotency-Key": "k"})
        for _ in range(2)
    )
    ok(api.delete("/v1/recipes/pin"))
    assert (again.status_code, again.json()) == (202, first.json())
    location = first.headers["location"]
    assert ended(api, location)["result"]["count_bits"]["value"] == pytest.approx(18)
    with server.client() as other:
        for reply in (
            other.get(location),
            other.delete(location),
            other.get(f"{location}/plot.svg"),
        ):
            detail(reply, 404)


def test_an_estimate_too_costly_is_refused_with_a_number_of_draws_that_is_not(api):
    rounds = [{"type": "alpha_defects", "n": 1}, {"type": "case", "style": "random_case"}] * 90
    costly = {"pipeline": [{"type": "letters", "n": 1000}, *rounds], "samples": 50_000_000}
    refusal = detail(api.post("/v1/estimates", json=costly), 422)
    assert refusal.startswith("samples: ") and "600 s" in refusal
    fit = int(re.search(r"([\d,]+) draws would fit", refusal)[1].replace(",", ""))
    assert 1000 <= fit < 10**7
    ok(api.delete(start_estimate(api, costly | {"samples": fit})))


def test_another_apps_estimate_does_not_wait_behind_a_full_queue(server, api):
    locations = [start_estimate(api, ENDLESS) for _ in range(6)]
    try:
        with server.client() as other:
            job = ended(other, start_estimate(other, {"pipeline": DIGITS}))
        assert job["status"] == "succeeded"
        assert [ok(api.get(each))["status"] for each in locations[2:]] == ["queued"] * 4
    finally:
        for location in reversed(locations):
            ok(api.delete(location))


def test_two_busy_apps_leave_room_for_a_third(server, api):
    def running():
        return [sum(ok(app.get(job))["status"] == "running" for job in jobs) for app, jobs in busy]

    with server.client() as first, server.client() as second:
        busy = []
        try:
            for app, expected in ((first, [2]), (second, [2, 1])):
                busy.append((app, [start_estimate(app, ENDLESS) for _ in range(3)]))
                wait_for(lambda: running() == expected)  # noqa: B023
            assert ended(api, start_estimate(api, {"pipeline": DIGITS}))["status"] == "succeeded"
            assert running() == [2, 1]
        finally:
            for app, jobs in busy:
                for job in reversed(jobs):
                    app.delete(job)
