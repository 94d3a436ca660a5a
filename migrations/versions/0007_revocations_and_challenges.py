"""A policy becomes one value. Erasures, any-text templates and challenges' counts get tables."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    old = op.get_bind().execute(sa.text("SELECT * FROM policies")).mappings().all()
    op.drop_table("policies")
    policies = _create(
        "policies",
        ["app_id"],
        sa.Column("policy", sa.Text(), nullable=False),
        sa.Column("names_devices", sa.Boolean(), nullable=False),
    )
    for row in map(dict, old):
        app_id = row.pop("app_id")
        values = {"app_id": app_id, "policy": json.dumps(row), "names_devices": False}
        op.execute(policies.insert().values(values))

    op.alter_column("outcome_counts", "hold", new_column_name="step_up")
    op.alter_column("outcome_counts", "passes_from", new_column_name="lowest_passing_rate")
    kind: dict[str, sa.types.TypeEngine[Any]] = dict.fromkeys(
        ["day", "writer", "cohort"], sa.Integer()
    )
    kind |= {
        "genuine": sa.Boolean(),
        "step_up": sa.Text(),
        "lowest_passing_rate": sa.Double(),
    }
    _create(
        "challenge_counts",
        ["app_id", *kind],
        *(sa.Column(name, type, nullable=False) for name, type in kind.items()),
        sa.Column("total", sa.Integer(), nullable=False),
    )

    _create(
        "erasures",
        ["app_id", "pseudonym"],
        sa.Column("pseudonym", sa.Text(), nullable=False),
        sa.Column("erased_at", sa.Double(), nullable=False),
    )
    op.create_index(op.f("ix_erasures_erased_at"), "erasures", ["erased_at"])

    op.create_table(
        "templates",
        sa.Column("app_id", sa.Integer(), nullable=False),
        sa.Column("input", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("template", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["app_id", "subject"],
            ["typists.app_id", "typists.subject"],
            name=op.f("fk_templates_app_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("app_id", "input", "subject", name=op.f("pk_templates")),
    )
    op.create_index(op.f("ix_templates_app_id_subject"), "templates", ["app_id", "subject"])


def _create(table: str, key: list[str], *columns: sa.schema.SchemaItem) -> sa.Table:
    return op.create_table(
        table,
        sa.Column("app_id", sa.Integer(), nullable=False),
        *columns,
        sa.ForeignKeyConstraint(["app_id"], ["apps.id"], name=op.f(f"fk_{table}_app_id")),
        sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{table}")),
    )
