"""The work that every server would do as it starts, done once in the process that forks them."""

import importlib

import anyio

from app.api import server
from app.settings import Settings

for module in ("alembic.command", "app.cli", "app.cli.serving", "psycopg"):
    importlib.import_module(module)

# Most tests' servers never use the pool, so it starts with their first request for it.
server._warm_up = lambda store: anyio.sleep(0)

_create_app, _built, _root_path = server.create_app, server.create_app(), Settings().root_path
server.create_app = lambda: _built if Settings().root_path == _root_path else _create_app()
