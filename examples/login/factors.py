"""The two real factors, a password and a TOTP code, each with a limit on guesses."""

import hashlib
import hmac
import secrets

import pyotp
from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from examples.login.store import Account, Store

MIN_PASSWORD_LENGTH = 10
MAX_PASSWORD_LENGTH = 128
TOTP_STEP_S = 30

HASHER = PasswordHasher()
# Checked when the name is unknown, so that a refusal takes as long either way.
DECOY_HASH = HASHER.hash(secrets.token_hex())


class Denied(Exception):
    """A form was refused, with a message for the user."""


class OutOfAttempts(Denied):
    def __init__(self) -> None:
        super().__init__("Too many wrong tries. Wait a few minutes.")


def hash_new_password(password: str) -> str:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise Denied(f"A password has {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters.")
    return HASHER.hash(password)


def check_password(store: Store, name: str, password: str) -> Account:
    """Returns the account, or raises Denied."""
    # Hashed, because people type passwords into the name field.
    subject = f"password:{hashlib.sha256(name.encode()).hexdigest()}"
    if store.charge_attempt(subject) is None:
        raise OutOfAttempts
    account = store.account_named(name)
    if not _matches(account.password_hash if account else DECOY_HASH, password) or not account:
        raise Denied("Wrong name or password.")
    store.clear_attempts(subject)
    return account


def check_code(store: Store, account: Account, code: str) -> None:
    """Raises Denied. The limit is the account's, so signing in again buys no more guesses."""
    subject = f"code:{account.id}"
    if (left := store.charge_attempt(subject)) is None:
        raise OutOfAttempts
    step = totp_step(account.totp_secret, code, store.clock())
    if step is None or not store.use_totp_step(account.id, step):
        raise Denied("That code is wrong, or was used already.") if left else OutOfAttempts
    store.clear_attempts(subject)


def totp_step(secret: str, code: str, now_s: float) -> int | None:
    """The time step that `code` belongs to, allowing one step of drift either way."""
    given = code.replace(" ", "").encode()
    now = int(now_s // TOTP_STEP_S)
    for step in (now + 1, now, now - 1):
        if hmac.compare_digest(pyotp.TOTP(secret).generate_otp(step).encode(), given):
            return step
    return None


def _matches(password_hash: str, password: str) -> bool:
    try:
        return HASHER.verify(password_hash, password)
    except VerifyMismatchError:
        return False
