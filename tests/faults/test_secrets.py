"""A missing or wrong secret is a refusal, and a rotation needs no downtime."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.passwords import Recipe
from app.services import recipes
from app.services.rotation import rotate
from app.settings import Settings
from app.store import Store
from app.store.secret import WrongSecret, read_secret
from tests.support.hands import Hand
from tests.support.requests import DIGITS, enroll, ok, samples_held, verify

OTHER = "another secret, long enough"


def refusal(result):
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    return result.stderr


def test_a_wrong_secret_stops_the_server(site):
    site.new_key()
    assert "another secret" in refusal(site.run("serve", secret_key=OTHER))


def test_a_short_secret_is_refused_without_being_shown(embedded_site):
    message = refusal(embedded_site.run("serve", secret_key="hunter2"))
    assert "WATCHWORD_SECRET_KEY" in message
    assert "hunter2" not in message


def test_postgres_has_no_default_secret(postgres_site):
    assert "WATCHWORD_SECRET_KEY" in refusal(postgres_site.run("serve", secret_key=""))


def test_a_lost_secret_file_is_not_replaced(embedded_site):
    secret = embedded_site.settings["home"] / "secret"
    assert secret.stat().st_mode & 0o077 == 0
    secret.unlink()
    assert str(secret) in refusal(embedded_site.run("serve"))
    assert not secret.exists()


def test_the_secret_rotates_while_a_server_keeps_answering(site):
    old = site.settings.get("secret_key") or (site.settings["home"] / "secret").read_text().strip()
    key, owner, during = site.new_key(), Hand(1), []

    with site.serve(secret_key=old, spare_secret_key=OTHER).client(key) as first:
        ok(enroll(first, "u", owner.samples(10)))
        ok(first.put("/v1/recipes/pin", json={"pipeline": DIGITS}))
        list_id = ok(first.post("/v1/wordlists", content="otter"))["id"]
        swapped = {"secret_key": OTHER, "spare_secret_key": old}
        with site.serve(**swapped).client(key) as second:
            ok(enroll(second, "u", [owner.sample()]))
            open_id = ok(verify(first, "u", owner.sample()))["id"]
            assert "another secret" in refusal(site.run("serve", secret_key=OTHER))
            with ThreadPoolExecutor(1) as thread:
                rotation = thread.submit(site.run, "rotate-secret", **swapped)
                while not rotation.done():  # `first` was never given the swapped settings.
                    ok(enroll(first, len(during), Hand(2).samples(1)))
                    during.append(time.sleep(0.2))
            assert "no longer needed" in rotation.result().stdout
            late_id = ok(first.post("/v1/wordlists", content="heron"))["id"]
            ok(enroll(first, "late", Hand(2).samples(1)))
            assert ok(verify(second, "u", owner.sample()))["decision"] == "accept"
    site.stop()

    assert "another secret" in refusal(site.run("serve", secret_key=old))
    with site.serve(secret_key=OTHER).client(key) as api:
        ok(api.post(f"/v1/verifications/{open_id}/outcome", json={"genuine": True}))
        assert samples_held(api, "u") == 12
        ok(api.post("/v1/passwords", json={"preset": "pin"}))
        for id, word in ((list_id, "otter"), (late_id, "heron")):
            words = {"pipeline": [{"type": "words", "list": id, "n": 1}]}
            assert ok(api.post("/v1/passwords", json=words))["passwords"] == [word]
        assert {samples_held(api, user) for user in ["late", *range(len(during))]} == {1}


def test_a_process_without_the_new_secret_stops_writing_and_a_rotation_can_be_undone(embedded_site):
    left_out, old = embedded_site.new_caller(), read_secret(embedded_site.store.settings)

    def rotate_to(secret, spare):
        both = {"secret_key": secret, "spare_secret_key": spare, "database_url": None}
        rotate(Store(Settings(**embedded_site.settings | both)))

    rotate_to(OTHER, old)
    with pytest.raises(WrongSecret):
        recipes.save(left_out, "pin", Recipe(preset="pin"))
    rotate_to(old, OTHER)
    recipes.save(left_out, "pin", Recipe(preset="pin"))
    Store(embedded_site.store.settings).check()
