"""Encryption at rest: AES-256-GCM under a key derived from the operator's secret.

A sealed value is `version (1) | secret's fingerprint (4) | owner's digest (16) | nonce (12) |
ciphertext and tag`. The first three fields are authenticated, so a value copied into another
owner's row does not open, and yet it can be moved to a new secret without knowing its owner.
"""

import hashlib
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from app.errors import Unavailable

_VERSION = b"\x01"
_FINGERPRINT, _OWNER, _NONCE = slice(1, 5), slice(5, 21), slice(21, 33)


class Cipher:
    """Seals under `secret`. Opens what either secret sealed, which lets a rotation roll out."""

    def __init__(self, secret: str, spare_secret: str | None = None) -> None:
        derived = [_derive(each) for each in (secret, spare_secret) if each]
        self.fingerprint = derived[0][0]
        self._keys = dict(derived)

    def holds(self, fingerprint: bytes) -> bool:
        return fingerprint in self._keys

    def seal(self, plain: bytes, owner: str) -> bytes:
        """`owner` is any text that names the row. `open` needs the same."""
        return self._encrypt(plain, _digest(owner))

    def open(self, sealed: bytes, owner: str) -> bytes:
        """Raises `Unavailable` for a wrong secret, a wrong owner or a damaged value."""
        if sealed[_OWNER] != _digest(owner):
            raise Unavailable("A stored value is not its row's own: the database was altered.")
        return self._decrypt(sealed)

    @property
    def prefix(self) -> bytes:
        """How every value sealed under the current secret begins."""
        return _VERSION + self.fingerprint

    def reseal(self, sealed: bytes) -> bytes:
        """The same value, for the same owner, under the current secret."""
        return self._encrypt(self._decrypt(sealed), sealed[_OWNER])

    def _encrypt(self, plain: bytes, owner_digest: bytes) -> bytes:
        header, nonce = self.prefix + owner_digest, os.urandom(12)
        return header + nonce + self._keys[self.fingerprint].encrypt(nonce, plain, header)

    def _decrypt(self, sealed: bytes) -> bytes:
        key = self._keys.get(sealed[_FINGERPRINT])
        if key is None:
            raise Unavailable(
                "A stored value was encrypted under a secret that this process lacks: "
                "check WATCHWORD_SECRET_KEY and WATCHWORD_SPARE_SECRET_KEY."
            )
        try:
            return key.decrypt(sealed[_NONCE], sealed[_NONCE.stop :], sealed[: _NONCE.start])
        except InvalidTag:
            raise Unavailable("A stored value is damaged and cannot be decrypted.") from None


def _derive(secret: str) -> tuple[bytes, AESGCM]:
    # A slow hash, because an operator's secret may be a phrase and its fingerprint is stored.
    material = Scrypt(b"watchword at rest", length=36, n=2**14, r=8, p=1).derive(secret.encode())
    return material[32:], AESGCM(material[:32])


def _digest(owner: str) -> bytes:
    return hashlib.sha256(owner.encode()).digest()[:16]
