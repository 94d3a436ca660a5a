"""What the site gets from a check, and what it never gets."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.services import housekeeping
from tests.support.checks import RETURN_URL, Browser, Checked, age, typing
from tests.support.hands import metronome
from tests.support.requests import detail, ok
from tests.support.stored import database_bytes
from tests.support.writers import Writer


def verdict(result):
    return result["decision"], result["reason"]


def test_one_passed_factor_teaches_five_texts_and_then_one_text_is_enough(user, laptop):
    first = user.check(laptop)
    assert (first["user"], *verdict(first)) == (user.id, "inconclusive", "not_enrolled")
    assert user.texts_held() == 0
    outcome = user.report(first)
    assert (outcome["samples"], outcome["ready"]) == (5, True)
    assert [each["device_name"] for each in user.get()["devices"]] == ["Firefox, Windows"]
    user.pass_any_typing()
    laptop.open(user.start()).answer()
    assert verdict(ok(user.fetch(laptop.way_back))) == ("accept", None)
    owners = user.check(Browser())
    assert verdict(owners) == ("inconclusive", "unknown_device")
    laptop.open(user.start()).answer(sample=json.dumps(Writer(1).sample(laptop.text)))
    strangers = ok(user.fetch(laptop.way_back))
    assert strangers["log_likelihood_ratio"] < owners["log_likelihood_ratio"]


def test_a_user_who_stops_early_goes_on_next_time(user, laptop):
    laptop.open(user.start()).send(agreed=1).answer().answer().send(declined=1)
    assert user.report(ok(user.fetch(laptop.way_back)))["samples"] == 2
    assert laptop.open(user.start()).heading == "Text 1 of 3"


def test_declining_teaches_nothing_and_earns_no_lock(owner, laptop):
    for _ in range(6):
        result = ok(owner.fetch(laptop.open(owner.start()).send(declined=1).way_back))
        assert (*verdict(result), result["locked_until"]) == ("inconclusive", "declined", None)
    assert not owner.report(result)["learned"]


def test_a_borrowed_computer_is_unknown_and_stays_so(owner, laptop):
    assert verdict(owner.check(laptop, borrowed=1)) == ("inconclusive", "unknown_device")
    library = Browser()
    owner.report(owner.check(library, borrowed=1))
    assert len(owner.get()["devices"]) == 1
    assert [cookie.expires for cookie in library.http.cookies.jar] == [None]
    assert next(iter(laptop.http.cookies.jar)).expires > time.time() + 399 * 24 * 3600


def test_a_device_id_is_no_cookie_and_differs_for_each_user(owner, laptop):
    other = Checked(owner.api, "other")
    other.report(other.check(laptop))
    ids = {each.get()["devices"][0]["device_id"] for each in (owner, other)}
    assert len(ids | set(laptop.http.cookies.values())) == 3


def test_only_the_browser_that_typed_gets_the_code(owner, laptop):
    check, thief = owner.start(), Browser()
    thief.open(check)
    assert "code=" in laptop.open(check).answer().way_back
    for reply in (thief.answer().reply, thief.open(check).reply, thief.send(declined=1).reply):
        assert "another browser" in reply.text
        assert "code=" not in reply.text
    assert verdict(ok(owner.fetch(laptop.way_back))) == ("accept", None)


def test_a_check_that_a_thief_began_takes_no_typing_from_the_owner(user, laptop):
    check, thief = user.start(), Browser()
    thief.open(check).send(agreed=1).answer()
    assert "another browser" in laptop.open(check).heading
    laptop.send(number=2, sample=json.dumps(typing(thief.text)))
    assert thief.open(check).heading == "Text 2 of 5"


def test_a_result_is_given_once_and_only_for_its_code_and_app(server, owner, laptop):
    check = owner.start()
    guess = f"{RETURN_URL}?check={check['id']}&code=guess"
    detail(owner.fetch(guess), 404)
    address = laptop.open(check).answer().way_back
    detail(owner.fetch(guess), 404)
    with server.client() as other_app:
        detail(Checked(other_app).fetch(address), 404)
    with ThreadPoolExecutor(4) as threads:
        replies = list(threads.map(owner.fetch, [address] * 4))
    assert sorted(reply.status_code for reply in replies) == [200, 409, 409, 409]
    assert len(owner.get("/verifications")["verifications"]) == 2


def test_a_retry_gets_the_first_reply_while_it_holds(owner, laptop):
    address, retry = laptop.open(owner.start()).answer().way_back, {"Idempotency-Key": "1"}
    assert ok(owner.fetch(address, headers=retry)) == ok(owner.fetch(address, headers=retry))
    owner.delete("/devices")
    detail(owner.fetch(address, headers=retry), 409)


@pytest.mark.parametrize(("route", "status"), [("", 404), ("/devices", 409), ("/challenges", 409)])
def test_what_is_taken_back_after_the_typing_voids_it(owner, laptop, route, status):
    address = laptop.open(owner.start()).answer().way_back
    owner.delete(route)
    detail(owner.fetch(address), status)


def test_a_failed_factor_after_the_typing_holds_it_back_and_outlasts_its_outcome(owner, laptop):
    address = laptop.open(owner.start()).answer().way_back
    owner.report(owner.check(laptop), genuine=False)
    result = ok(owner.fetch(address))
    assert verdict(result) == ("inconclusive", "factor_due")
    owner.report(result)
    assert owner.get()["devices"][0]["factor_failed"]


def test_a_lock_after_the_typing_holds_it_back_and_outlasts_its_outcome(owner, laptop):
    address = laptop.open(owner.start()).answer().way_back
    ok(owner.api.put(f"{owner.path}/prior", json={"prior": 1e-200, "threshold": 0.5}))
    assert [owner.check(laptop)["decision"] for _ in range(5)] == ["reject"] * 5
    result = ok(owner.fetch(address))
    assert result["reason"] == "locked"
    owner.report(result)
    assert owner.get()["locked_until"]


def test_the_last_page_is_the_same_whatever_was_typed(owner, laptop):
    pages, reasons = set(), []
    for make in (typing, lambda text: metronome(len(text)), lambda text: "nonsense"):
        check = owner.start()
        laptop.open(check).answer(sample=json.dumps(make(laptop.text)))
        code = laptop.way_back.split("code=")[1]
        pages.add(laptop.reply.text.replace(check["id"], "").replace(code, ""))
        reasons.append(ok(owner.fetch(laptop.way_back))["reason"])
    assert reasons == [None, "synthetic", "not_typed"]
    [page] = pages
    assert "user-7" not in page


def test_late_typing_is_not_taken_and_a_late_result_is_not_given(server, owner, laptop):
    laptop.open(check := owner.start())
    age(server.site, check, 601)
    assert verdict(ok(owner.fetch(laptop.answer().way_back))) == ("inconclusive", "declined")
    laptop.open(check := owner.start()).answer()
    age(server.site, check, 301)
    detail(owner.fetch(laptop.way_back), 404)


def test_a_check_is_sealed_exported_and_gone_after_an_hour(server, user, laptop, monkeypatch):
    text = laptop.open(check := user.start()).send(agreed=1).text
    sample = typing(text)
    laptop.answer(sample=json.dumps(sample))
    [exported] = user.get("/export")["checks"]
    assert exported["texts"] == [text]
    assert exported["samples"][0]["keys"][9]["down"] == sample["keys"][9]["down"]
    left = database_bytes(server.site) + server.output.encode()
    secrets = [user.id, check["id"], text, "shop.example", '"down":']
    assert [it for it in [*secrets, *laptop.http.cookies.values()] if it.encode() in left] == []
    for minutes, status in [(59, 200), (61, 404)]:
        later = time.time() + minutes * 60
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda at=later: at)
            housekeeping.expire(server.site.store)
        assert laptop.open(check).reply.status_code == status


def test_a_flood_of_checks_is_refused_and_spares_the_first(embedded_server, laptop):
    with embedded_server.client() as api:
        first, *_ = [Checked(api).start() for _ in range(100)]
        body = {"user": Checked(api).id, "return_url": RETURN_URL}
        assert "Ask for the factor" in detail(api.post("/v1/checks", json=body), 429)
    assert laptop.open(first).asked_for_consent


def test_a_browser_returns_only_to_https_or_loopback(embedded_server):
    good = ["https://a.example", "http://localhost:3000/x", "http://127.0.0.2/", "http://[::1]/"]
    bad = [
        *("http://a.example/", "http://localhost.a.example/", "http://127.0.0.1.a.example/"),
        *(
            "http://a.example\\@localhost/",
            "https://name:secret@a.example/",
            "/back",
            "//a.example",
        ),
        *("javascript:alert(1)", "https://a.example/?code=1", "https://a.example/" + "x" * 3000),
    ]
    with embedded_server.client() as api:
        for url in good:
            Checked(api).start(url)
        for url in bad:
            reply = api.post("/v1/checks", json={"user": "u", "return_url": url})
            assert detail(reply, 422).startswith("return_url: "), url
