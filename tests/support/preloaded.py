"""The work that every server would do as it starts, done once in the process that forks them."""

import importlib

from app.api import server
from app.passwords.sources.builtin import builtin_wordlists
from app.settings import Settings

for module in ("alembic.command", "app.cli", "app.cli.serving", "app.strength.plot", "psycopg"):
    importlib.import_module(module)
builtin_wordlists()

_create_app, _built, _root_path = server.create_app, server.create_app(), Settings().root_path
server.create_app = lambda: _built if Settings().root_path == _root_path else _create_app()
