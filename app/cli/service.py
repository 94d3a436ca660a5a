"""The commands that run and maintain the service."""

import os
import tempfile
import threading
from typing import Annotated

import typer

from app.cli.database import open_checked_store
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
    threading.Thread(
        target=greet_once_listening, args=(store, host, port, first_key), daemon=True
    ).start()
    with tempfile.TemporaryDirectory(prefix="watchword-metrics-") as shared_metrics:
        if workers > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared_metrics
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
