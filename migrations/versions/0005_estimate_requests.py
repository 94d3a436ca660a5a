"""An estimate's request gets a table of its own."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "estimate_requests",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("app_id", sa.Integer(), nullable=False),
        sa.Column("request", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["id"], ["estimates.id"], name=op.f("fk_estimate_requests_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["app_id"], ["apps.id"], name=op.f("fk_estimate_requests_app_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_estimate_requests")),
    )
    op.execute("INSERT INTO estimate_requests SELECT id, app_id, request FROM estimates")
    op.drop_column("estimates", "request")
