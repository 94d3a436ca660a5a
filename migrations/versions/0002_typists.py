"""Typists and their verifications."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "typists",
        sa.Column("app_id", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("lasting", sa.Boolean(), nullable=False),
        sa.Column("idle_since", sa.Double(), nullable=False),
        sa.Column("summaries", sa.LargeBinary(), nullable=True),
        sa.Column("state", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["app_id"], ["apps.id"], name=op.f("fk_typists_app_id")),
        sa.PrimaryKeyConstraint("app_id", "subject", name=op.f("pk_typists")),
    )
    op.create_index("ix_typists_lasting_idle_since", "typists", ["lasting", "idle_since"])
    op.create_table(
        "verifications",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("app_id", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("phrase_digest", sa.Text(), nullable=False),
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
    if op.get_bind().dialect.name == "postgresql":
        # Ciphertext does not compress, and trying would cost time on every login.
        op.execute("ALTER TABLE typists ALTER COLUMN state SET STORAGE EXTERNAL")
