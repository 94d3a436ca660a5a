"""Hosted checks, and the consents given on their page."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "checks",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("app_id", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("state", sa.LargeBinary(), nullable=False),
        sa.Column("samples", sa.LargeBinary(), nullable=True),
        _of_a_typist("checks"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_checks")),
    )
    op.create_index(op.f("ix_checks_created_at"), "checks", ["created_at"])
    op.create_index(op.f("ix_checks_app_id_subject"), "checks", ["app_id", "subject"])
    op.create_table(
        "consents",
        sa.Column("app_id", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("records", sa.LargeBinary(), nullable=False),
        _of_a_typist("consents"),
        sa.PrimaryKeyConstraint("app_id", "subject", name=op.f("pk_consents")),
    )


def _of_a_typist(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["app_id", "subject"],
        ["typists.app_id", "typists.subject"],
        name=op.f(f"fk_{table}_app_id"),
        ondelete="CASCADE",
    )
