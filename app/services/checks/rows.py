"""One user's checks, read and written inside a transaction."""

from typing import Any, Literal

from pydantic import BaseModel, Field, TypeAdapter
from sqlalchemy import Row, func, insert, select, update

from app.keystrokes.sample import Sample
from app.services.typists.rows import UserRows
from app.store import Store
from app.store.batches import delete_where
from app.store.check_tables import checks
from app.store.packing import padded

OPEN_S = 10 * 60
# After `OPEN_S`, a late visitor can still be sent back to their site.
KEPT_S = 60 * 60

Language = Literal["en", "de", "es", "fr"]

_SAMPLES = TypeAdapter(list[Sample])


class Check(BaseModel):
    """`samples` answer the first of `texts`. Times are seconds since 1970."""

    user: str
    return_url: str
    language: Language
    texts: list[str]
    created_at: float
    samples: list[Sample] = Field([], exclude=True)
    # The device id of the first browser that sent a form. No other gets any further.
    browser: str | None = None
    device_name: str | None = None
    own_device: bool = False
    borrowed: bool = False
    withdrew: bool = False
    code: str | None = None
    finished_at: float = 0.0
    fetched: bool = False

    @property
    def expires_at(self) -> float:
        return self.created_at + OPEN_S


def owner_of(store: Store, id: str) -> tuple[int, str] | None:
    """The app's id and the user's subject, if there is such a check."""
    query = select(checks.c.app_id, checks.c.subject).filter_by(id=_key(store, id))
    with store.reading() as connection:
        row = connection.execute(query).first()
    return (row.app_id, row.subject) if row else None


class CheckRows:
    """Write only while the user's row is locked."""

    def __init__(self, rows: UserRows) -> None:
        self._caller, self._connection, self._subject = rows.caller, rows.connection, rows.subject
        self._theirs = (checks.c.app_id == rows.caller.app_id) & (checks.c.subject == rows.subject)

    def add(self, id: str, check: Check) -> None:
        key = _key(self._caller.store, id)
        row = {"id": key, "app_id": self._caller.app_id, "subject": self._subject}
        values = row | {"created_at": check.created_at} | self._sealed(key, check)
        self._connection.execute(insert(checks), values)

    def read(self, id: str) -> Check | None:
        query = select(checks).where(self._theirs).filter_by(id=_key(self._caller.store, id))
        row = self._connection.execute(query).first()
        return self._open(row) if row else None

    def all(self) -> list[Check]:
        query = select(checks).where(self._theirs).order_by(checks.c.created_at)
        return [self._open(row) for row in self._connection.execute(query)]

    def count_since(self, time: float) -> int:
        query = select(func.count()).where(self._theirs, checks.c.created_at > time)
        return self._connection.execute(query).scalar_one()

    def save(self, id: str, check: Check) -> None:
        key = _key(self._caller.store, id)
        self._connection.execute(update(checks).filter_by(id=key), self._sealed(key, check))

    def drop_samples(self) -> None:
        self._connection.execute(update(checks).where(self._theirs).values(samples=None))

    def _sealed(self, key: str, check: Check) -> dict[str, bytes | None]:
        def seal(json: bytes, column: str) -> bytes:
            return self._caller.seal(padded(json), f"check/{key}/{column}")

        samples = seal(_SAMPLES.dump_json(check.samples), "samples") if check.samples else None
        return {"state": seal(check.model_dump_json().encode(), "state"), "samples": samples}

    def _open(self, row: Row[Any]) -> Check:
        check = Check.model_validate_json(self._caller.open(row.state, f"check/{row.id}/state"))
        if row.samples:
            plain = self._caller.open(row.samples, f"check/{row.id}/samples")
            check.samples = _SAMPLES.validate_json(plain)
        return check


def expire(store: Store, now: float) -> None:
    delete_where(store, checks, checks.c.created_at < now - KEPT_S)


def _key(store: Store, id: str) -> str:
    return store.pseudonyms.of("check", id)
