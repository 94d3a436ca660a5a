"""A missing or wrong secret is a refusal, and a rotation needs no downtime."""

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
    key, owner = site.new_key(), Hand(1)

    with site.serve(secret_key=old, spare_secret_key=OTHER).client(key) as first:
        ok(enroll(first, "u", owner.samples(10)))
        ok(first.put("/v1/recipes/pin", json={"pipeline": DIGITS}))
        list_id = ok(first.post("/v1/wordlists", content="otter"))["id"]
        swapped = {"secret_key": OTHER, "spare_secret_key": old}
        with site.serve(**swapped).client(key) as second:
            ok(enroll(second, "u", [owner.sample()]))
            open_id = ok(verify(first, "u", owner.sample()))["id"]
            assert "another secret" in refusal(site.run("serve", secret_key=OTHER))
            assert site.run("rotate-secret", **swapped).returncode == 0
            assert ok(verify(second, "u", owner.sample()))["decision"] == "accept"
    site.stop()

    assert "another secret" in refusal(site.run("serve", secret_key=old))
    with site.serve(secret_key=OTHER).client(key) as api:
        ok(api.post(f"/v1/verifications/{open_id}/outcome", json={"genuine": True}))
        assert samples_held(api, "u") == 12
        ok(api.post("/v1/passwords", json={"preset": "pin"}))
        words = {"pipeline": [{"type": "words", "list": list_id, "n": 1}]}
        assert ok(api.post("/v1/passwords", json=words))["passwords"] == ["otter"]
