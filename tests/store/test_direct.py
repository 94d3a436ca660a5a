import pytest
from sqlalchemy import bindparam, exc, insert, select, text, update

from app.store import DatabaseDown, direct
from app.store.tables import apps, trial_writes

ADD = insert(apps)
RENAME = update(apps).where(apps.c.name == bindparam("old"))
NOTE = insert(trial_writes).values(id=7)
NAMES = select(apps.c.name).order_by(apps.c.name)


def test_several_writes_each_get_their_own_values_and_fail_as_one(site):
    with site.store.writing() as connection:
        direct.write(connection, (ADD, {"name": "100% %s ?"}))
        renaming = RENAME, {"name": "b", "old": "100% %s ?"}
        direct.write(connection, (ADD, {"name": "a"}), renaming, (NOTE, {"noise": b"\0'"}))
        assert direct.first(connection, select(trial_writes).filter_by(id=7), {}) == (7, b"\0'")
        assert direct.first(connection, NAMES.filter_by(id=bindparam("id")), {"id": 0}) is None
    with pytest.raises(exc.DBAPIError), site.store.writing() as connection:
        direct.write(connection, (ADD, {"name": "c"}), (ADD, {"name": "a"}))
    with site.store.reading() as connection:
        assert connection.scalars(NAMES).all() == ["a", "b"]


def test_a_connection_that_is_lost_midway_is_an_outage_that_heals(postgres_site):
    with pytest.raises(DatabaseDown), postgres_site.store.writing() as connection:
        direct.first(connection, text("SELECT pg_terminate_backend(pg_backend_pid())"), {})
    with postgres_site.store.reading() as connection:
        assert direct.first(connection, NAMES, {}) is None
