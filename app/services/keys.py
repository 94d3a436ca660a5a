"""API keys. Each belongs to an app, and only its hash is stored."""

import hashlib
import secrets
import time
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import case, insert, select, update

from app.errors import Invalid, NotFound, TooFrequent, Unauthorized
from app.services.scopes import Scope
from app.store import Store
from app.store.tables import api_keys, apps

# How long a server may trust a key without looking it up again.
TRUSTED_S = 1.0

_ID_LENGTH = len("ww_") + 8


@dataclass(frozen=True)
class Key:
    """What is known of a key. `id` is its first characters, and is no secret."""

    id: str
    app_id: int
    app: str
    scopes: list[str]
    created_at: float
    revoked_at: float | None


_KEYS = (
    select(api_keys.c.id, api_keys.c.app_id, apps.c.name, api_keys.c.scopes)
    .add_columns(api_keys.c.created_at, api_keys.c.revoked_at)
    .join(apps)
)


def create(store: Store, app: str, scopes: Collection[Scope] = tuple(Scope)) -> str:
    """Returns a new key, which nobody can read back. Makes the app if it is new."""
    if not (0 < len(app) <= 100 and app.isprintable() and app == app.strip()):
        raise Invalid("An app's name is 1 to 100 printable characters, with no space at its ends.")
    key = f"ww_{secrets.token_hex(28)}"
    with store.writing() as connection:
        connection.execute(store.insert(apps).on_conflict_do_nothing(), {"name": app})
        connection.execute(
            insert(api_keys).values(
                id=key[:_ID_LENGTH],
                app_id=select(apps.c.id).where(apps.c.name == app).scalar_subquery(),
                sha256=_digest(key),
                scopes=" ".join(scope for scope in Scope if scope in scopes),
                created_at=time.time(),
                minute=0,
                minute_requests=0,
            )
        )
    return key


def list_all(store: Store) -> list[Key]:
    with store.reading() as connection:
        return [_key(*row) for row in connection.execute(_KEYS.order_by(api_keys.c.created_at))]


def revoke(store: Store, key_or_id: str) -> None:
    """Returns once no server accepts the key any longer."""
    with store.writing() as connection:
        this = api_keys.c.id == key_or_id[:_ID_LENGTH]
        if not connection.execute(
            update(api_keys).where(this).values(revoked_at=time.time())
        ).rowcount:
            raise NotFound("There is no such key. `watchword keys list` shows their ids.")
    time.sleep(TRUSTED_S)


def authenticate(store: Store, key: str) -> Key:
    """Raises `Unauthorized` unless the key is live."""
    with store.reading() as connection:
        row = connection.execute(_KEYS.where(api_keys.c.sha256 == _digest(key))).first()
        if row is None or row.revoked_at is not None:
            raise Unauthorized("The API key is unknown or revoked.")
        store.renew(connection)  # The key may have come in a copy, with other pseudonyms.
    return _key(*row)


def charge(store: Store, key: Key, per_minute: int, now: float) -> None:
    """Counts a request against this minute's allowance, which all processes share."""
    minute, second = divmod(int(now), 60)
    count = case((api_keys.c.minute == minute, api_keys.c.minute_requests + 1), else_=1)
    with store.writing_once() as connection:
        requests = connection.execute(
            update(api_keys)
            .where(api_keys.c.id == key.id)
            .values(minute=minute, minute_requests=count)
            .returning(api_keys.c.minute_requests)
        ).scalar_one()
    if requests > per_minute:
        raise TooFrequent(f"This key may make {per_minute} requests a minute.", 60 - second)


def _key(id: str, app_id: int, app: str, scopes: str, created: float, revoked: float | None) -> Key:
    return Key(id, app_id, app, scopes.split(), created, revoked)


def _digest(key: str) -> bytes:
    # A key has 192 secret random bits, so a slow hash would add nothing.
    return hashlib.sha256(key.encode()).digest()
