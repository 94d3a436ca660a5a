"""Stand-ins for user ids and other labels, by which rows are found.

A plain hash would let anyone with the database confirm a guess. These are keyed. The key is random
and is stored sealed, so a rotation of the secret seals it anew and no row changes its name.
"""

import hashlib
import hmac
import os
from typing import Self

from sqlalchemy import Connection, insert, select

from app.store.cipher import Cipher
from app.store.tables import pseudonym_key

PSEUDONYM_LENGTH = 40

_OWNER = "pseudonym key"


class Pseudonyms:
    def __init__(self, key: bytes) -> None:
        self._key = key

    @classmethod
    def create(cls, connection: Connection, cipher: Cipher) -> Self:
        """Stores the key of a database that has none yet."""
        key = os.urandom(32)
        connection.execute(insert(pseudonym_key).values(id=1, key=cipher.seal(key, _OWNER)))
        return cls(key)

    @classmethod
    def load(cls, connection: Connection, cipher: Cipher) -> Self:
        return cls(cipher.open(connection.scalar(select(pseudonym_key.c.key)) or b"", _OWNER))

    def of(self, *labels: str) -> str:
        """Hex digits that stand for these labels, in this order."""
        return self.of_digests(*map(digest, labels))

    def of_digests(self, *digests: bytes) -> str:
        """The same as `of`, from each label's `digest`."""
        return hmac.new(self._key, b"".join(digests), "sha256").hexdigest()[:PSEUDONYM_LENGTH]


def digest(label: str) -> bytes:
    """Gives every label one size, so that `ab`, `c` differs from `a`, `bc`. Never store it."""
    return hashlib.sha256(label.encode()).digest()[:16]
