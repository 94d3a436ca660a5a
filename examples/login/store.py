"""The site's own data, in SQLite. Each method is one transaction."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

SCHEMA = """
CREATE TABLE IF NOT EXISTS accounts (
    id TEXT PRIMARY KEY, name TEXT UNIQUE, password_hash TEXT, totp_secret TEXT,
    last_totp_step INTEGER, consented_at REAL);
CREATE TABLE IF NOT EXISTS sessions (
    token_hash TEXT PRIMARY KEY, account_id TEXT, stage TEXT, notes TEXT, expires_at REAL);
CREATE TABLE IF NOT EXISTS attempts (subject TEXT PRIMARY KEY, count INTEGER, wait_until REAL);
CREATE TABLE IF NOT EXISTS erasures (id INTEGER PRIMARY KEY AUTOINCREMENT, account_id, what TEXT);
"""
FREE_ATTEMPTS = 5
FIRST_WAIT_S = 60
LONGEST_WAIT_S = 3600
ATTEMPTS_KEPT_S = 86400


@dataclass(frozen=True)
class Account:
    id: str
    """Random, and the only name by which Watchword knows the user."""
    name: str
    password_hash: str
    totp_secret: str
    last_totp_step: int
    consented_at: float | None


@dataclass(frozen=True)
class Session:
    account_id: str
    stage: str
    """`setup` (signing up), `sentence` or `code` (the password matched), `in` or `deleted`."""
    notes: dict[str, Any]


class Store:
    def __init__(self, path: Path, clock: Callable[[], float]) -> None:
        self._path = path
        self.clock = clock
        path.touch(mode=0o600)
        with self._transaction() as db:
            db.executescript(SCHEMA)

    def add_account(self, account: Account) -> bool:
        """False if the name is taken."""
        insert = "INSERT OR IGNORE INTO accounts VALUES (?, ?, ?, ?, ?, ?) RETURNING id"
        return bool(self._one(insert, *astuple(account)))

    def account(self, account_id: str) -> Account | None:
        row = self._one("SELECT * FROM accounts WHERE id = ?", account_id)
        return Account(*row) if row else None

    def account_named(self, name: str) -> Account | None:
        row = self._one("SELECT * FROM accounts WHERE name = ?", name)
        return Account(*row) if row else None

    def use_totp_step(self, account_id: str, step: int) -> bool:
        """False if this step's code, or a later one, was used before."""
        update = """UPDATE accounts SET last_totp_step = ?
            WHERE id = ? AND last_totp_step < ? RETURNING id"""
        return bool(self._one(update, step, account_id, step))

    def give_consent(self, account_id: str) -> None:
        self._one("UPDATE accounts SET consented_at = ? WHERE id = ?", self.clock(), account_id)

    # The next four note what Watchword must erase in the same transaction as the change itself,
    # so that an outage neither blocks the change nor loses the erasure.

    def withdraw_consent(self, account_id: str) -> None:
        with self._transaction() as db:
            db.execute("UPDATE accounts SET consented_at = NULL WHERE id = ?", [account_id])
            db.execute("INSERT INTO erasures VALUES (NULL, ?, 'user')", [account_id])

    def forget_devices(self, account_id: str) -> None:
        self._one("INSERT INTO erasures VALUES (NULL, ?, 'devices')", account_id)

    def change_password(self, account_id: str, new_hash: str) -> None:
        with self._transaction() as db:
            db.execute("UPDATE accounts SET password_hash = ? WHERE id = ?", [new_hash, account_id])
            db.execute("DELETE FROM sessions WHERE account_id = ?", [account_id])
            db.execute("INSERT INTO erasures VALUES (NULL, ?, 'profile')", [account_id])
            db.execute("INSERT INTO erasures VALUES (NULL, ?, 'devices')", [account_id])

    def delete_account(self, account_id: str) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM accounts WHERE id = ?", [account_id])
            db.execute("DELETE FROM sessions WHERE account_id = ?", [account_id])
            db.execute("INSERT INTO erasures VALUES (NULL, ?, 'user')", [account_id])

    def next_erasure(self) -> tuple[int, str, str] | None:
        """Its id, the account's id, and `user`, `profile` or `devices`."""
        return self._one("SELECT * FROM erasures ORDER BY id LIMIT 1")

    def erasure_pending(self, account_id: str) -> bool:
        return bool(self._one("SELECT 1 FROM erasures WHERE account_id = ?", account_id))

    def finish_erasure(self, erasure_id: int) -> None:
        self._one("DELETE FROM erasures WHERE id = ?", erasure_id)

    def open_session(self, token_hash: str, session: Session, lifetime_s: float) -> None:
        row = [token_hash, session.account_id, session.stage, json.dumps(session.notes)]
        with self._transaction() as db:
            db.execute("DELETE FROM sessions WHERE expires_at <= ?", [self.clock()])
            expires_at = self.clock() + lifetime_s
            db.execute("INSERT INTO sessions VALUES (?, ?, ?, ?, ?)", [*row, expires_at])

    def session(self, token_hash: str) -> Session | None:
        select = """SELECT account_id, stage, notes FROM sessions
            WHERE token_hash = ? AND expires_at > ?"""
        row = self._one(select, token_hash, self.clock())
        return Session(row[0], row[1], json.loads(row[2])) if row else None

    def close_session(self, token_hash: str) -> None:
        self._one("DELETE FROM sessions WHERE token_hash = ?", token_hash)

    def charge_attempt(self, subject: str) -> bool:
        """Counts a guess before it is checked, so that parallel guesses cannot outrun the limit.

        False if this one must wait.
        """
        now = self.clock()
        with self._transaction() as db:
            db.execute("DELETE FROM attempts WHERE wait_until < ?", [now - ATTEMPTS_KEPT_S])
            select = "SELECT count, wait_until FROM attempts WHERE subject = ?"
            count, wait_until = db.execute(select, [subject]).fetchone() or (0, now)
            if wait_until > now:
                return False
            left = FREE_ATTEMPTS - count - 1
            wait_s = 0 if left > 0 else min(FIRST_WAIT_S * 2**-left, LONGEST_WAIT_S)
            db.execute("REPLACE INTO attempts VALUES (?, ?, ?)", [subject, count + 1, now + wait_s])
        return True

    def wait_s(self, subject: str) -> float:
        row = self._one("SELECT wait_until FROM attempts WHERE subject = ?", subject)
        return max(row[0] - self.clock(), 0) if row else 0

    def clear_attempts(self, subject: str) -> None:
        self._one("DELETE FROM attempts WHERE subject = ?", subject)

    def _one(self, sql: str, *values: object) -> tuple[Any, ...] | None:
        with self._transaction() as db:
            return next(iter(db.execute(sql, values).fetchall()), None)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, isolation_level="IMMEDIATE")) as db, db:
            yield db
