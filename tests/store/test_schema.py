import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from app.errors import Unavailable
from app.store.tables import metadata


def test_the_migrations_equal_the_declared_schema(site):
    def ours(name, kind, _):
        return kind != "table" or not name.startswith("procrastinate")

    with site.store.reading() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": ours})
        assert compare_metadata(context, metadata) == []


def test_a_database_from_a_newer_version_is_left_alone(site):
    with site.store.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Unavailable, match="newer"):
        site.store.migrate()
