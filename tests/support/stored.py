"""What a site has stored: as a thief would read it, and as a release left it."""

import gzip
import hashlib
import json
import shutil
from pathlib import Path

import psycopg
from sqlalchemy import MetaData, select

from app.settings import Settings
from app.store import Store

_RELEASED = Path(__file__).parents[1] / "store" / "released"


def all_rows(store):
    """Every row of every table, by table."""
    everything = MetaData()
    with store.engine.connect() as connection:
        everything.reflect(connection)
        return {
            table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in everything.sorted_tables
        }


def database_bytes(site):
    values = [value for rows in all_rows(site.store).values() for row in rows for value in row]
    return b"\n".join(v if isinstance(v, bytes) else str(v).encode() for v in values)


def file_bytes(site):
    """Stop the site's processes first: closing a file drops this process's SQLite locks."""
    files = [path for path in site.settings["home"].rglob("*") if path.is_file()]
    return b"".join(path.read_bytes() for path in files)


def plain_hashes(*labels):
    """What someone without the secret would search for, to confirm a guess at a label."""
    for label in labels:
        digest = hashlib.sha256(label.encode()).digest()
        yield from (label.encode(), digest[:16], digest.hex()[:32].encode())


def restore_release(site, release="0002"):
    """Puts a release's database in place of the site's. Returns what that release said."""
    site.store.engine.dispose()
    embedded, home = site.store.settings.embedded, site.settings["home"]
    told = json.loads(_released(release, "sqlite.json" if embedded else "postgres.json"))
    if embedded:
        shutil.rmtree(home)
        home.mkdir()
        (home / "watchword.db").write_bytes(_released(release, "sqlite.db"))
        (home / "secret").write_text(told["secret"])
    else:
        site.settings["secret_key"] = told["secret"]
        with psycopg.connect(site.settings["database_url"]) as connection:
            connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
            connection.execute(_released(release, "postgres.sql"))
    site.store = Store(Settings(**{"database_url": None, "secret_key": None} | site.settings))
    return told


def _released(release, name):
    return gzip.decompress((_RELEASED / release / f"{name}.gz").read_bytes())
