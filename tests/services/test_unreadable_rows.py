"""One row that does not open stops neither retention nor a rotation."""

import pytest
from sqlalchemy import select, update

from app.services.caller import Caller
from app.services.rotation import rotate
from app.services.typists import retention
from app.services.typists.priors import PriorRequest, read_prior, set_prior
from app.settings import Settings
from app.store import Store, batches
from app.store.cipher import Cipher
from app.store.typist_tables import typists

YEAR_S = 366 * 24 * 3600


@pytest.fixture
def caller(site, monkeypatch):
    """Its first three users are unreadable, each in its own way. Three more are sound."""
    monkeypatch.setattr(batches, "BATCH", 2)
    caller = site.new_caller()
    for now, user in enumerate(["damaged", "foreign", "garbled", "a", "b", "c"]):
        set_prior(caller, user, PriorRequest(prior=0.3), now)
    owner = f"{caller.app_id}/typist/{caller.subject('foreign')}"
    states = {
        "damaged": b"noise",
        "foreign": Cipher("another secret").seal(b"", owner),
        "garbled": caller.seal(b"no typist", f"typist/{caller.subject('garbled')}"),
    }
    with site.store.writing() as connection:
        for user, state in states.items():
            this = typists.c.subject == caller.subject(user)
            connection.execute(update(typists).where(this).values(state=state))
    return caller


def test_retention_keeps_only_what_another_process_may_be_able_to_read(caller):
    retention.expire(caller.store, YEAR_S)
    with caller.store.reading() as connection:
        left = set(connection.scalars(select(typists.c.subject)))
    assert left == {caller.subject("foreign"), caller.subject("garbled")}


def test_a_rotation_moves_the_rest(site, caller):
    old = site.settings.get("secret_key") or (site.settings["home"] / "secret").read_text().strip()
    new = site.settings | {"secret_key": "a new secret, long enough"}
    assert rotate(Store(Settings(**new, spare_secret_key=old))) == 5  # With the pseudonyms' key.
    assert read_prior(Caller(Store(Settings(**new)), caller.app_id), "c").prior == 0.3
