"""Encryption at rest: AES-256-GCM, with a key for each value.

A sealed value is `version (1) | secret's fingerprint (4) | owner's digest (16) | salt (16) |
nonce (12) | ciphertext and tag`. The first four fields are authenticated, so a value copied into
another owner's row does not open, and yet it can be moved to a new secret without knowing its
owner.

One AES-GCM key may take only 2^32 random nonces. So a value's key is the HMAC-SHA256 of its salt
under a key from the operator's secret, and salt and nonce together make 224 random bits. Version 1,
which is only read, has no salt and one key for all values.
"""

import hashlib
import hmac
import os
from collections.abc import Container
from typing import NamedTuple, Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from app.errors import Unavailable

_VERSION, _UNSALTED_VERSION = b"\x02", b"\x01"
_FINGERPRINT, _OWNER, _SALT = slice(1, 5), slice(5, 21), slice(21, 37)
_SALT_BYTES, _NONCE_BYTES = 16, 12


class Unreadable(Unavailable):
    """A stored value does not open. Other values may."""


class SecretMissing(Unreadable):
    """The value may be whole, and a process with its secret could open it."""


class Cipher:
    """Seals under `secret`. Opens what either secret sealed, which lets a rotation roll out."""

    def __init__(self, secret: str, spare_secret: str | None = None) -> None:
        derived = [_derive(each) for each in (secret, spare_secret) if each]
        self.preferred = self.fingerprint = derived[0][0]
        self._keys = dict(derived)

    def holds(self, fingerprint: bytes) -> bool:
        return fingerprint in self._keys

    def avoid(self, retired: Container[bytes]) -> bool:
        """Goes on to seal under its first secret that is not retired. False if it has none."""
        usable = [each for each in self._keys if each not in retired]
        self.fingerprint = usable[0] if usable else self.fingerprint
        return bool(usable)

    def seal(self, plain: bytes, owner: str) -> bytes:
        """`open` needs the same `owner`: a name for the row, whose plain hash is stored."""
        return self._encrypt(plain, _digest(owner))

    def open(self, sealed: bytes, owner: str) -> bytes:
        """Raises `Unreadable` for a wrong secret, a wrong owner or a damaged value."""
        if sealed[_OWNER] != _digest(owner):
            raise Unreadable("A stored value is not its row's own: the database was altered.")
        return self._decrypt(sealed)

    @property
    def prefix(self) -> bytes:
        """How every value that `seal` now makes begins."""
        return _VERSION + self.fingerprint

    def reseal(self, sealed: bytes, under: Self | None = None) -> bytes:
        """The same value, for the same owner, under the current secret or another cipher's."""
        return (under or self)._encrypt(self._decrypt(sealed), sealed[_OWNER])

    def _encrypt(self, plain: bytes, owner_digest: bytes) -> bytes:
        salt, nonce = os.urandom(_SALT_BYTES), os.urandom(_NONCE_BYTES)
        header = self.prefix + owner_digest + salt
        key = self._keys[header[_FINGERPRINT]].for_salt(salt)
        return header + nonce + AESGCM(key).encrypt(nonce, plain, header)

    def _decrypt(self, sealed: bytes) -> bytes:
        keys = self._keys.get(sealed[_FINGERPRINT])
        if keys is None:
            raise SecretMissing(
                "A stored value was encrypted under a secret that this process lacks: "
                "check WATCHWORD_SECRET_KEY and WATCHWORD_SPARE_SECRET_KEY."
            )
        if sealed.startswith(_UNSALTED_VERSION):
            key, header = keys.unsalted, sealed[: _OWNER.stop]
        else:
            key, header = keys.for_salt(sealed[_SALT]), sealed[: _SALT.stop]
        rest = sealed[len(header) :]
        try:
            return AESGCM(key).decrypt(rest[:_NONCE_BYTES], rest[_NONCE_BYTES:], header)
        except (InvalidTag, ValueError):  # The second if it was cut off before its nonce.
            raise Unreadable("A stored value is damaged and cannot be decrypted.") from None


class _Keys(NamedTuple):
    unsalted: bytes
    root: bytes

    def for_salt(self, salt: bytes) -> bytes:
        # Not `hmac.digest`, which hands the interpreter to another thread.
        return hmac.new(self.root, salt, "sha256").digest()


def _derive(secret: str) -> tuple[bytes, _Keys]:
    """The secret's fingerprint, and its keys."""
    # A slow hash, because an operator's secret may be a phrase and its fingerprint is stored.
    material = Scrypt(b"watchword at rest", length=68, n=2**14, r=8, p=1).derive(secret.encode())
    return material[32:36], _Keys(unsalted=material[:32], root=material[36:])


def _digest(owner: str) -> bytes:
    return hashlib.sha256(owner.encode()).digest()[:16]
