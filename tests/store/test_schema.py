from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from procrastinate.schema import SchemaManager

from app.errors import Unavailable
from app.store.job_tables import is_declared
from app.store.tables import metadata
from tests.support.stored import all_rows


def test_the_migrations_equal_the_declared_schema(site):
    with site.store.reading() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_declared})
        assert compare_metadata(context, metadata) == []


def test_a_database_from_a_newer_version_is_left_alone(site):
    with site.store.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Unavailable, match="newer"):
        site.store.migrate()


def test_a_new_database_keeps_the_job_queue_of_another_program(postgres_site):
    with postgres_site.store.writing() as connection:
        connection.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        connection.exec_driver_sql("CREATE TABLE procrastinate_jobs AS SELECT 1")
    postgres_site.store.migrate()
    assert all_rows(postgres_site.store)["procrastinate_jobs"] == [(1,)]


def test_procrastinate_has_no_change_to_its_tables_that_we_lack():
    """When this fails, add a migration that applies the newer files to existing databases."""
    newest = max(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    assert newest.name.startswith("03.04.00_50")
