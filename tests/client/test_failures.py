"""The client against a network and a service that misbehave."""

import json
import socket

import httpx
import pytest
from watchword_client import Refused, Unavailable, Verification, Watchword

SAMPLE = {"keys": [{"down": 1234.5, "up": 1299.5}]}


@pytest.fixture(autouse=True)
def pauses_s(monkeypatch):
    pauses = []
    monkeypatch.setattr(
        "watchword_client._retries.time", type("time", (), {"sleep": pauses.append})
    )
    return pauses


def scripted(*answers):
    """A client that gets these replies or errors in turn, and the list of what it sends."""
    sent = []

    def answer(request):
        sent.append(request)
        if isinstance(reply := answers[min(len(sent), len(answers)) - 1], Exception):
            raise reply
        return reply

    return Watchword("http://watchword.test", "key", transport=httpx.MockTransport(answer)), sent


@pytest.mark.parametrize(
    ("answer", "reason", "tries"),
    [
        (httpx.ConnectError("refused"), "unavailable", 3),
        (httpx.ReadTimeout("slow"), "unavailable", 3),
        (httpx.Response(502, text="<h1>Bad gateway</h1>"), "unavailable", 3),
        (httpx.Response(429, headers={"Retry-After": "60"}), "unavailable", 1),
        (httpx.Response(200, text="<h1>Welcome</h1>"), "unavailable", 1),
        (httpx.Response(200, json={"decision": "accept"}), "unavailable", 1),
        (httpx.Response(401, json={"detail": "unknown key"}), "refused", 1),
    ],
)
def test_a_failed_verification_asks_for_another_factor(answer, reason, tries, caplog):
    client, sent = scripted(answer)
    verification = client.verify("ada", SAMPLE)
    assert verification == Verification(id=None, decision="inconclusive", reason=reason)
    assert not verification.accepted and not verification
    assert len(sent) == tries
    assert "not verified" in caplog.text and "1234" not in caplog.text


def test_a_service_that_never_answers_times_out():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with Watchword(url, "key", timeout_s=0.05) as client:
            assert client.verify("ada", SAMPLE).reason == "unavailable"


def test_retries_share_an_idempotency_key_and_calls_do_not():
    client, sent = scripted(httpx.ReadTimeout("slow"), httpx.Response(503), httpx.Response(204))
    client.report_outcome("v1", genuine=True)
    client.report_outcome("v1", genuine=True)
    first, second, third, other = (request.headers["Idempotency-Key"] for request in sent)
    assert first == second == third != other


def test_a_short_retry_after_is_obeyed(pauses_s):
    client, _ = scripted(httpx.Response(429, headers={"Retry-After": "1"}), httpx.Response(204))
    client.delete_user("ada")
    assert sum(pauses_s) == 1


def test_other_calls_raise_with_the_cause():
    with pytest.raises(Unavailable, match="ConnectError"):
        scripted(httpx.ConnectError("refused"))[0].delete_user("ada")
    with pytest.raises(Refused, match="needs the admin scope") as refusal:
        scripted(httpx.Response(403, json={"detail": "needs the admin scope"}))[0].export_user("a")
    assert refusal.value.status == 403


@pytest.mark.parametrize("field", [None, "", "{", "null", "[" * 100_000], ids=lambda v: repr(v)[:6])
def test_an_unreadable_form_field_is_sent_as_an_empty_sample(field):
    client, sent = scripted(httpx.Response(503))
    client.verify("ada", field)
    assert json.loads(sent[0].content)["sample"] == {"keys": []}
