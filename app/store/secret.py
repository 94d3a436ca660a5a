"""Where the encryption secret comes from, and whether it is the database's own."""

import contextlib
import os
import secrets
import tempfile
from enum import StrEnum
from pathlib import Path

from sqlalchemy import Connection, select, text

from app.errors import Unavailable
from app.settings import Settings
from app.store.cipher import Cipher
from app.store.engines import embedded_path
from app.store.tables import secret_fingerprints

_STAGES = select(secret_fingerprints)
_WRONG = (
    "The database was encrypted under another secret. Set WATCHWORD_SECRET_KEY to that one; "
    "during a rotation, set WATCHWORD_SPARE_SECRET_KEY too."
)


class Stage(StrEnum):
    """Where a secret stands."""

    SEALING = "sealing"
    RETIRING = "retiring"
    """No process may seal under it, and values under it may remain."""
    RETIRED = "retired"


class WrongSecret(Unavailable):
    """The database holds values that this process cannot open."""

    def __init__(self, message: str = _WRONG) -> None:
        super().__init__(message)


def secret_path(settings: Settings) -> Path:
    return settings.home / "secret"


def load_cipher(settings: Settings) -> Cipher:
    spare = settings.spare_secret_key
    return Cipher(read_secret(settings), spare.get_secret_value() if spare else None)


def read_secret(settings: Settings) -> str:
    """Raises `Unavailable` rather than invent a secret for a database that exists."""
    if settings.secret_key:
        return settings.secret_key.get_secret_value()
    if not settings.embedded:
        raise Unavailable(
            "WATCHWORD_SECRET_KEY is required with WATCHWORD_DATABASE_URL. "
            "For a new database, make one with `openssl rand -hex 32`."
        )
    path = secret_path(settings)
    if not embedded_path(settings).exists():
        _create_unless_there(path)
    if not path.exists() or not (secret := path.read_text().strip()):
        raise Unavailable(
            f"The database's secret is missing: restore {path}, or set WATCHWORD_SECRET_KEY to it."
        )
    return secret


def require_secret(connection: Connection, cipher: Cipher) -> None:
    """Raises `WrongSecret` unless `cipher` opens all that is stored. Notes its secret as in use."""
    stages: dict[bytes, str] = dict(connection.execute(_STAGES).all())
    if not all(cipher.holds(each) for each, stage in stages.items() if stage != Stage.RETIRED):
        raise WrongSecret
    if cipher.fingerprint not in stages:
        note = "INSERT INTO secret_fingerprints VALUES (:new, 'sealing') ON CONFLICT DO NOTHING"
        connection.execute(text(note), {"new": cipher.fingerprint})


def follow_rotation(connection: Connection, cipher: Cipher) -> None:
    """Moves `cipher` to its spare if a rotation has left its secret. Raises `WrongSecret`."""
    left = {each for each, stage in connection.execute(_STAGES) if stage != Stage.SEALING}
    if not cipher.avoid(left):
        raise WrongSecret


def _create_unless_there(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A link appears whole or not at all, and the first of two racing processes wins.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        print(secrets.token_hex(32), file=draft, flush=True)
        os.fsync(draft.fileno())
        with contextlib.suppress(FileExistsError):
            os.link(draft.name, path)
