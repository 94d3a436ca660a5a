"""Running uvicorn, on a port that is known to be ours."""

import contextlib
import multiprocessing
import os
import signal
import socket
import sys
import tempfile

import uvicorn
from starlette.types import ASGIApp
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from app.cli import corpora
from app.errors import Unavailable, WatchwordError
from app.jobs import orphans

GRACE_S = 10
"""For the requests in hand, once the server is asked to stop."""


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except OSError as error:
        raise Unavailable(f"Cannot listen on {host}, port {port}: {error.strerror}") from None


def run(listener: socket.socket, workers: int) -> None:
    """Until SIGINT or SIGTERM."""
    config = uvicorn.Config(
        "app.api.server:create_app" if workers == 1 else f"{__name__}:create_childs_app",
        factory=True,
        workers=workers,
        http="app.api.connections:Connection",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=GRACE_S,
    )
    if workers == 1:
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
        return
    with tempfile.TemporaryDirectory(prefix="watchword-metrics-") as shared_metrics:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared_metrics
        supervisor = Multiprocess(config, [listener])
        supervisor.run()
    if any(each.exitcode == STARTUP_FAILURE for each in supervisor.processes):
        raise Unavailable("A server process could not start. The log above says why.")


def create_childs_app() -> ASGIApp:
    """For one of several server processes, which uvicorn would leave running without its parent."""
    orphans.end_with_parent(signal.SIGTERM)

    from app.api.server import create_app

    return create_app()


def fetch_corpora_meanwhile() -> None:
    """In a process of low priority, which ends with this one."""
    multiprocessing.get_context("spawn").Process(target=_fetch_corpora, daemon=True).start()


def _fetch_corpora() -> None:
    os.nice(10)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    orphans.end_with_parent(signal.SIGTERM)
    try:
        corpora.fetch()
    except WatchwordError as error:
        sys.exit(f"Serving without some corpora, which only presets of phrases need. {error}")
