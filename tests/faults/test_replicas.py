"""Two API processes on one database: nothing depends on which one answers."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.fixtures import DATABASES, POSTGRES_URL
from tests.support.hands import Hand
from tests.support.processes import new_site
from tests.support.requests import ended, enroll, ok, samples_held, start_estimate, verify


@pytest.fixture(scope="module", params=DATABASES)
def servers(request, tmp_path_factory):
    url = POSTGRES_URL if request.param == "postgres" else None
    with new_site(tmp_path_factory.mktemp("replicas"), url) as site:
        yield site.start(), site.start()


@pytest.fixture
def apis(servers):
    key = servers[0].new_key()
    with servers[0].client(key) as first, servers[1].client(key) as second:
        yield first, second


def all_at_once(apis, request, arguments):
    with ThreadPoolExecutor(len(arguments)) as threads:
        calls = [threads.submit(request, apis[i % 2], each) for i, each in enumerate(arguments)]
    return [ok(call.result()) for call in calls]


def test_what_one_process_stores_the_other_uses(apis):
    first, second = apis
    list_id = ok(first.post("/v1/wordlists", content="otter\nheron"))["id"]
    ok(second.put("/v1/recipes/river", json={"pipeline": [{"type": "words", "list": list_id}]}))
    job = ended(second, start_estimate(first, {"preset": "river"}))
    assert job["result"]["count_bits"]["value"] == 4
    ok(second.delete(f"/v1/wordlists/{list_id}"))
    assert first.post("/v1/passwords", json={"preset": "river"}).status_code == 422


def test_racing_enrolments_of_a_new_user_all_count(apis):
    owner = Hand(1)
    replies = all_at_once(apis, lambda api, s: enroll(api, "u", [s]), owner.samples(16))
    assert sorted(reply["samples"] for reply in replies) == list(range(1, 17))


def test_racing_outcomes_each_teach_the_profile_once(apis):
    owner = Hand(1)
    ids = [ok(verify(apis[0], "u", owner.sample()))["id"] for _ in range(8)]

    def confirm(api, id):
        return api.post(f"/v1/verifications/{id}/outcome", json={"genuine": True})

    all_at_once(apis, confirm, [id for id in ids for _ in apis])
    assert samples_held(apis[1], "u") == 8


def test_racing_rejects_cannot_outrun_the_lock(apis):
    owner, thief = Hand(1), Hand(2)
    ok(enroll(apis[0], "u", owner.samples(10)))
    tries = thief.samples(20)
    replies = all_at_once(apis, lambda api, s: verify(api, "u", s, threshold=0.999), tries)
    assert Counter(reply["decision"] for reply in replies) == {"reject": 5, "inconclusive": 15}


def test_a_retry_that_races_its_original_is_no_replay(apis):
    owner = Hand(1)
    ok(enroll(apis[0], "u", owner.samples(10)))

    def send(api, body):
        return api.post("/v1/users/u/verifications", json=body, headers={"Idempotency-Key": "k"})

    replies = all_at_once(apis, send, [{"sample": owner.sample()}] * 6)
    assert replies == [replies[0]] * 6
    assert replies[0]["decision"] == "accept"
