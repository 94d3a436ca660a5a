"""Keyed pseudonyms in place of plain hashes, and sizes that do not tell a password's length.

The three tables about users are written anew and the old ones dropped, which leaves no dead rows
behind. A server of the previous version that still runs would miss every user. So `api_keys.digest`
is renamed, which stops it from admitting requests, and a check refuses its subjects.

It also adds the table that `/readyz` writes to, and drops a job queue that is no longer used.
"""

import logging
from collections.abc import Callable, Mapping
from typing import Any

import orjson
import sqlalchemy as sa
from alembic import context, op

from app.store.cipher import Cipher, SecretMissing, Unreadable
from app.store.packing import array, pack, padded, unpack
from app.store.pseudonyms import Pseudonyms, digest
from app.store.secret import WrongSecret

revision = "0003"
down_revision = "0002"

Row = Mapping[Any, Any]

_BATCH = 200
_OLD_INDEXES = {
    "typists": ["lasting_idle_since"],
    "verifications": ["app_id_subject", "created_at"],
    "replies": ["app_id_subject", "created_at"],
}


def upgrade() -> None:
    connection, cipher = op.get_bind(), context.config.attributes["cipher"]
    _require_secret(connection, cipher)
    if not _on_postgres():
        _never_reuse_app_ids()
    for table in _OLD_INDEXES:
        _set_aside(table)
    _rename_key_digests()
    op.create_table(
        "pseudonym_key",
        sa.Column("id", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pseudonym_key")),
    )
    op.create_table(
        "trial_writes",
        sa.Column("id", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("noise", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_trial_writes")),
    )
    convert = _Converter(cipher, Pseudonyms.create(connection, cipher))
    _fill(_create_typists(), convert.typist)
    _fill(_create_verifications(), convert.verification)
    _fill(_create_replies(), convert.reply)
    for table in reversed(_OLD_INDEXES):
        op.drop_table(f"old_{table}")
    # In a database that is new to Watchword, a queue would be another program's.
    if _on_postgres() and not context.config.attributes.get("is_new", True):
        _drop_job_queue()


def _require_secret(connection: sa.Connection, cipher: Cipher) -> None:
    in_use = connection.scalars(sa.text("SELECT fingerprint FROM secret_fingerprints")).all()
    if not all(map(cipher.holds, in_use)):
        raise WrongSecret
    if cipher.fingerprint not in in_use:
        note = sa.text("INSERT INTO secret_fingerprints VALUES (:fingerprint)")
        connection.execute(note, {"fingerprint": cipher.fingerprint})


def _never_reuse_app_ids() -> None:
    """SQLite takes AUTOINCREMENT only in a new table. The foreign keys hold again at the commit."""
    apps = op.get_bind().exec_driver_sql("SELECT id, name FROM apps").mappings().all()
    op.execute("PRAGMA defer_foreign_keys = ON")
    op.drop_table("apps")
    table = op.create_table(
        "apps",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.UniqueConstraint("name", name=op.f("uq_apps_name")),
        sqlite_autoincrement=True,
    )
    op.bulk_insert(table, [dict(app) for app in apps])


def _drop_job_queue() -> None:
    """The first release queued estimates' ids with procrastinate. Their own table has them all."""
    for kind, objects in [
        ("FUNCTION", "oid::regprocedure::text, proname, pronamespace FROM pg_proc"),
        ("TABLE", "relname::text, relname, relnamespace FROM pg_class WHERE relkind = 'r'"),
        ("TYPE", "typname::text, typname, typnamespace FROM pg_type"),
    ]:
        query = f"""
            SELECT written FROM (SELECT {objects}) AS found (written, name, namespace)
            WHERE starts_with(name, 'procrastinate_') AND namespace = (
                SELECT relnamespace FROM pg_class WHERE oid = 'apps'::regclass
            )
        """
        for name in op.get_bind().scalars(sa.text(query)).all():
            op.execute(f"DROP {kind} IF EXISTS {name} CASCADE")


def _set_aside(table: str) -> None:
    op.rename_table(table, f"old_{table}")
    for columns in _OLD_INDEXES[table]:
        op.drop_index(f"ix_{table}_{columns}")
    if _on_postgres():
        op.execute(f"ALTER TABLE old_{table} RENAME CONSTRAINT pk_{table} TO pk_old_{table}")


def _rename_key_digests() -> None:
    op.execute("ALTER TABLE api_keys RENAME COLUMN digest TO sha256")
    with op.batch_alter_table("api_keys") as keys:
        keys.drop_constraint("uq_api_keys_digest", type_="unique")
        keys.create_unique_constraint("uq_api_keys_sha256", ["sha256"])


def _create_typists() -> sa.Table:
    table = op.create_table(
        "typists",
        sa.Column("app_id", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("lasting", sa.Boolean(), nullable=False),
        sa.Column("idle_since", sa.Double(), nullable=False),
        sa.Column("summaries", sa.LargeBinary(), nullable=True),
        sa.Column("state", sa.LargeBinary(), nullable=False),
        sa.CheckConstraint("length(subject) = 40", name=op.f("ck_typists_subject")),
        sa.ForeignKeyConstraint(["app_id"], ["apps.id"], name=op.f("fk_typists_app_id")),
        sa.PrimaryKeyConstraint("app_id", "subject", name=op.f("pk_typists")),
    )
    op.create_index("ix_typists_lasting_idle_since", "typists", ["lasting", "idle_since"])
    if _on_postgres():
        # Ciphertext does not compress, and trying would cost time on every login.
        op.execute("ALTER TABLE typists ALTER COLUMN state SET STORAGE EXTERNAL")
    return table


def _create_verifications() -> sa.Table:
    table = op.create_table(
        "verifications",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("app_id", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("genuine", sa.Boolean(), nullable=True),
        sa.Column("learned", sa.Boolean(), nullable=False),
        sa.Column("attempt", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["app_id", "subject"],
            ["typists.app_id", "typists.subject"],
            name=op.f("fk_verifications_app_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_verifications")),
    )
    op.create_index("ix_verifications_app_id_subject", "verifications", ["app_id", "subject"])
    op.create_index("ix_verifications_created_at", "verifications", ["created_at"])
    return table


def _create_replies() -> sa.Table:
    table = op.create_table(
        "replies",
        sa.Column("app_id", sa.Integer(), nullable=False),
        sa.Column("key_pseudonym", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=True),
        sa.Column("reply", sa.LargeBinary(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["app_id"], ["apps.id"], name=op.f("fk_replies_app_id")),
        sa.PrimaryKeyConstraint("app_id", "key_pseudonym", name=op.f("pk_replies")),
    )
    op.create_index("ix_replies_app_id_subject", "replies", ["app_id", "subject"])
    op.create_index("ix_replies_created_at", "replies", ["created_at"])
    return table


def _fill(table: sa.Table, changes: Callable[[Row], Row]) -> None:
    """Copies the old table's rows. A damaged one was of no use before, and cannot be hidden."""
    connection, damaged = op.get_bind(), 0
    old = sa.Table(f"old_{table.name}", sa.MetaData(), autoload_with=connection)
    with connection.execute(sa.select(old).execution_options(yield_per=_BATCH)) as result:
        for batch in result.mappings().partitions():
            rows = []
            for row in batch:
                try:
                    merged = {**row, **changes(row)}
                except SecretMissing:
                    raise
                except Unreadable:
                    damaged += 1
                else:
                    rows.append({column.name: merged[column.name] for column in table.c})
            if rows:
                connection.execute(sa.insert(table), rows)
    if damaged:
        logging.warning("Left out %d rows of %s that cannot be decrypted.", damaged, table.name)


class _Converter:
    """For a row of each old table, the values that change."""

    def __init__(self, cipher: Cipher, pseudonyms: Pseudonyms) -> None:
        self._cipher, self._pseudonyms = cipher, pseudonyms
        self._damaged_users: set[str] = set()

    def typist(self, row: Row) -> Row:
        old, subject = row["subject"], self._subject(row)
        try:
            head, arrays = unpack(self._open(row, "state", f"typist/{old}"))
        except Unreadable:
            self._damaged_users.add(subject)
            raise
        for _, profile in head["profiles"]:
            profile.update({name: array(profile[name], arrays) for name in ("samples", "seen")})
        head["unscored"] = [(phrase, array(place, arrays)) for phrase, place in head["unscored"]]
        return {
            "subject": subject,
            "state": self._seal(row, pack(head), f"typist/{subject}"),
            "summaries": row["summaries"] and self._summaries(row, subject),
        }

    def verification(self, row: Row) -> Row:
        name, subject = f"verification/{row['id']}", self._subject(row)
        if subject in self._damaged_users:
            raise Unreadable
        head, arrays = unpack(self._open(row, "attempt", name))
        attempt = head["attempt"]
        attempt["timings"] = attempt["timings"] and array(attempt["timings"], arrays)
        return {"subject": subject, "attempt": self._seal(row, pack(head), name)}

    def reply(self, row: Row) -> Row:
        key = self._pseudonym(row, "retry", row["key_digest"][:16])
        plain = self._open(row, "reply", f"reply/{row['key_digest'].hex()}")
        request_digest, reply = plain[:32], plain[32:]
        return {
            "key_pseudonym": key,
            "subject": row["subject"] and self._subject(row),
            "reply": self._seal(row, request_digest + padded(reply), f"reply/{key}"),
        }

    def _summaries(self, row: Row, subject: str) -> bytes | None:
        try:
            plain = self._open(row, "summaries", f"summaries/{row['subject']}")
        except Unreadable:
            return None  # They are made again when a profile next changes.
        _, summaries = orjson.loads(plain)
        return self._seal(row, padded(plain, 512 * len(summaries)), f"summaries/{subject}")

    def _subject(self, row: Row) -> str:
        return self._pseudonym(row, "user", bytes.fromhex(row["subject"]))

    def _pseudonym(self, row: Row, kind: str, hashed: bytes) -> str:
        return self._pseudonyms.of_digests(digest(str(row["app_id"])), digest(kind), hashed)

    def _open(self, row: Row, column: str, name: str) -> bytes:
        return self._cipher.open(row[column] or b"", f"{row['app_id']}/{name}")

    def _seal(self, row: Row, plain: bytes, name: str) -> bytes:
        return self._cipher.seal(plain, f"{row['app_id']}/{name}")


def _on_postgres() -> bool:
    return op.get_bind().dialect.name == "postgresql"
