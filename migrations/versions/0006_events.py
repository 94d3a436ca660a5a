"""Each app's feed of events."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "events",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("app_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=True),
        sa.Column("subject", sa.Text(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("event", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["app_id"], ["apps.id"], name=op.f("fk_events_app_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_events")),
    )
    for columns in (["created_at"], ["app_id", "position", "id"], ["app_id", "subject"]):
        op.create_index(op.f(f"ix_events_{'_'.join(columns)}"), "events", columns)
    op.create_table(
        "event_feeds",
        sa.Column("app_id", sa.Integer(), nullable=False),
        sa.Column("last_position", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["app_id"], ["apps.id"], name=op.f("fk_event_feeds_app_id")),
        sa.PrimaryKeyConstraint("app_id", name=op.f("pk_event_feeds")),
    )
