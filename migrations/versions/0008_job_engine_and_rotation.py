"""Postgres gets procrastinate's tables, and each secret gets its stage in a rotation."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    stage = sa.Column("stage", sa.Text(), nullable=False, server_default="sealing")
    op.add_column("secret_fingerprints", stage)
    if op.get_bind().dialect.name == "postgresql":
        from procrastinate.schema import SchemaManager

        tables = SchemaManager.get_schema().replace("procrastinate_", "procrastinate_ww_")
        op.get_bind().exec_driver_sql(tables.replace("%", "%%"))
