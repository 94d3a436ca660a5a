import contextlib
import socket
import tempfile
from urllib.parse import quote

import pytest
from sqlalchemy import make_url

from app.errors import Unavailable
from app.settings import Settings
from app.store import Store
from app.store.engines import postgres_login
from tests.support.relay import Relay


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://{login}@127.0.0.1:{closed},127.0.0.1:{port}/{name}",
        "postgres://{login}@/{name}?host=127.0.0.1,127.0.0.1&port={closed},{port}",
        "postgresql://{login}@{escaped_folder}:{port}/{name}",
        "postgresql://{login}@/{name}?host={folder}&port={port}",
        "postgresql+psycopg://{login}@127.0.0.1:{port}/{name}?sslmode=prefer",
        "host={folder} port={port} dbname={name} user={user} password='{password}'",
    ],
)
def test_what_libpq_accepts_connects(postgres_server, form):
    settings = postgres_server.site.settings
    url = make_url(settings["database_url"])
    with (
        tempfile.TemporaryDirectory() as folder,  # Shorter than pytest's, as a socket needs.
        contextlib.closing(Relay(url.host, url.port or 5432, folder)) as relay,
        socket.socket() as closed,
    ):
        closed.bind(("127.0.0.1", 0))
        given = form.format(
            login=f"{url.username}:{quote(url.password or '', safe='')}",
            user=url.username,
            password=url.password or "",
            name=url.database,
            port=relay.port,
            closed=closed.getsockname()[1],
            folder=folder,
            escaped_folder=quote(folder, safe=""),
        )
        store = Store(Settings(**settings | {"database_url": given}))
        with store.reading() as connection:
            assert connection.exec_driver_sql("SELECT current_database()").scalar() == url.database
        store.engine.dispose()


@pytest.mark.parametrize("password", ["plain", "a/b+c=", "100%", "a%40b", "a#b?c", "a:b", "12/x"])
def test_a_password_reads_as_it_does_in_sqlalchemy(password):
    url = f"postgresql://me:{password}@db:6432/name"
    login = postgres_login(url)
    assert login["password"] == make_url(url).password
    assert (login["host"], login["port"], login["dbname"]) == ("db", "6432", "name")


def test_an_at_sign_in_a_parameter_is_not_a_password():
    login = postgres_login("postgresql://db:5432/name?user=me@example")
    assert (login["host"], login["user"], login.get("password")) == ("db", "me@example", None)


def test_of_several_hosts_the_primary_is_taken_unless_the_url_says_otherwise():
    assert postgres_login("postgresql://a,b/name")["target_session_attrs"] == "read-write"
    chosen = postgres_login("postgresql://a,b/name?target_session_attrs=any&connect_timeout=9")
    assert (chosen["target_session_attrs"], chosen["connect_timeout"]) == ("any", "9")


@pytest.mark.parametrize("variable", ["PGHOST", "PGHOSTADDR"])
def test_several_hosts_may_come_from_the_environment(monkeypatch, variable):
    monkeypatch.setenv(variable, "127.0.0.1,127.0.0.2")
    assert postgres_login("postgresql:///name")["target_session_attrs"] == "read-write"


@pytest.mark.parametrize(
    "url", ["mysql://me:planted@db/name", "postgresql://me:planted@db/name?what=1", "planted"]
)
def test_another_url_is_refused_without_being_shown(url):
    with pytest.raises(Unavailable, match="WATCHWORD_DATABASE_URL") as refusal:
        postgres_login(url)
    assert "planted" not in str(refusal.value)
