"""Each app's policy, and the counts behind its report."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "policies",
        sa.Column("app_id", sa.Integer(), nullable=False),
        sa.Column("mode", sa.Text(), nullable=False),
        sa.Column("unknown_device", sa.Text(), nullable=False),
        sa.Column("factor_days", sa.Double(), nullable=True),
        sa.Column("false_accept_rate", sa.Double(), nullable=True),
        sa.Column("spot_check_rate", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["app_id"], ["apps.id"], name=op.f("fk_policies_app_id")),
        sa.PrimaryKeyConstraint("app_id", name=op.f("pk_policies")),
    )
    _create_counts("decision_counts", decision=sa.Text(), reason=sa.Text(), input=sa.Text())
    _create_counts("outcome_counts", genuine=sa.Boolean(), hold=sa.Text(), passes_from=sa.Double())


def _create_counts(table: str, **kind: sa.types.TypeEngine[Any]) -> None:
    key = dict.fromkeys(["app_id", "day", "writer", "cohort"], sa.Integer()) | kind
    op.create_table(
        table,
        *(sa.Column(name, type, nullable=False) for name, type in key.items()),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["app_id"], ["apps.id"], name=op.f(f"fk_{table}_app_id")),
        sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{table}")),
    )
