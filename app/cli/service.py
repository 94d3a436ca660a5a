"""The commands that run and maintain the service."""

import contextlib
import os
import tempfile
import threading
from pathlib import Path
from typing import Annotated

import typer

from app.cli.database import open_checked_store, open_store
from app.errors import Invalid
from app.settings import Settings


def serve(
    host: str = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="Server processes.")] = 1,
    first_key: Annotated[
        bool, typer.Option("--first-key", help="If there is no API key yet, make and print one.")
    ] = False,
) -> None:
    """Serve the API. On the embedded database, also migrate and run the jobs."""
    import uvicorn

    from app.cli.welcome import greet_once_listening

    store = open_checked_store()
    if store.settings.model:
        from app.keystrokes.model import Model

        Model.load(store.settings.model)  # Here a wrong folder is one clear line, not a traceback.
    threading.Thread(
        target=greet_once_listening, args=(store, host, port, first_key), daemon=True
    ).start()
    with contextlib.ExitStack() as stack:
        if workers > 1:
            shared_metrics = tempfile.TemporaryDirectory(prefix="watchword-metrics-")
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(shared_metrics)
        uvicorn.run(
            "app.api.server:create_app",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=10,
        )


def migrate() -> None:
    """Bring the database's schema up to date."""
    from app.store import Store

    store = Store(Settings())
    store.migrate()
    store.check()


def worker(
    heartbeat_file: Annotated[
        Path | None, typer.Option(help="Touched every few seconds while the queue is in reach.")
    ] = None,
) -> None:
    """Run estimates from the Postgres queue. Start as many workers as you like."""
    import anyio

    from app.jobs import postgres

    if Settings().embedded:
        raise Invalid(
            "A worker needs WATCHWORD_DATABASE_URL. On the embedded database, `serve` is one."
        )
    anyio.run(postgres.work, open_checked_store(), heartbeat_file)


def rotate_secret() -> None:
    """Move all stored data from WATCHWORD_SPARE_SECRET_KEY to WATCHWORD_SECRET_KEY.

    Run it once every running process has those two settings.
    """
    from app.services.rotation import rotate

    print(f"Encrypted {rotate(open_store())} values anew. The spare secret is no longer needed.")
