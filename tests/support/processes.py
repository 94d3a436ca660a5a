"""Real `watchword` processes on a database of their own."""

import contextlib
import os
import signal
import socket
import ssl
import subprocess
import sys
import time
import uuid
from pathlib import Path

import httpx
import psycopg
from sqlalchemy import make_url

from app.services import keys
from app.services.caller import Caller
from app.services.scopes import Scope
from app.settings import Settings
from app.store import Store
from tests.support.forks import Fork

WATCHWORD = Path(sys.executable).with_name("watchword")
# Each httpx client would otherwise spend 30 ms loading certificates that loopback never needs.
NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=120):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.05)
    return value


class Process:
    """A command and its children, with its output in a file."""

    forking = False
    """Tests turn it on. Benchmarks leave it off, so that start-up and memory are the real ones."""

    def __init__(self, arguments, environment, folder, errors=None):
        """Standard error goes to the file `errors`, or else into `output`."""
        self._log = folder / f"{uuid.uuid4().hex}.log"
        errors = errors or self._log
        with self._log.open("a") as out, errors.open("a") as err:
            # Python reads its own variables only as it starts.
            own = {name for name in environment if name.startswith("PYTHON")}
            forkable = all(environment[name] == os.environ.get(name) for name in own)
            if self.forking and forkable and arguments[0] == WATCHWORD:
                self.popen = Fork(arguments, environment, folder, self._log, errors)
            else:
                self.popen = subprocess.Popen(
                    arguments,
                    env=environment,
                    cwd=folder,
                    stdout=out,
                    stderr=err,
                    start_new_session=True,
                )

    @property
    def output(self):
        return self._log.read_text()

    def signal(self, number):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.popen.pid, number)

    def kill(self):
        self.signal(signal.SIGKILL)
        self.popen.wait()


class Server(Process):
    def __init__(self, site, arguments, settings):
        self.site = site
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        command = [site.command, "serve", "--port", str(self.port), *arguments]
        super().__init__(command, site.environment(**settings), site.folder)

    def answers(self):
        assert self.popen.poll() is None, self.output
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(
                f"{self.url}/healthz", verify=NO_CERTIFICATES, trust_env=False
            ).is_success

    def new_key(self, app=None, scopes=tuple(Scope)):
        return self.site.new_key(app, scopes)

    def client(self, key=None):
        """A client with `key`, or else with the key of a new app."""
        headers = {"Authorization": f"Bearer {key or self.new_key()}"}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120, verify=NO_CERTIFICATES)


class Site:
    """One installation: a home folder, a database, and the processes that share them.

    Keyword arguments of its methods are settings, such as `max_uploads=2`.
    """

    shared_cache = None
    """Where tests keep the corpora's indexes, which take each new home 13 seconds to build."""

    def __init__(self, folder, database_url=None, command=WATCHWORD):
        self.folder, self.command, self._processes = folder, command, []
        self.settings = {"home": folder / "home"}
        if database_url:
            self.settings |= {"database_url": database_url, "secret_key": uuid.uuid4().hex}
        self.store = Store(Settings(**{"database_url": None, "secret_key": None} | self.settings))
        self.migrate()
        if self.shared_cache:
            self.store.settings.home.mkdir(mode=0o700, exist_ok=True)
            with contextlib.suppress(FileExistsError):
                self.store.settings.cache_dir.symlink_to(self.shared_cache)

    def migrate(self):
        self.store.migrate()

    def environment(self, **settings):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("WATCHWORD_")}
        chosen = self.settings | settings
        return inherited | {f"WATCHWORD_{k.upper()}": str(v) for k, v in chosen.items()}

    def new_key(self, app=None, scopes=tuple(Scope)):
        return keys.create(self.store, app or uuid.uuid4().hex, scopes)

    def new_caller(self):
        """A new app, for calling the services directly."""
        return Caller(self.store, keys.authenticate(self.store, self.new_key()).app_id)

    def run(self, *arguments, **settings):
        command, errors = [self.command, *arguments], self.folder / f"{uuid.uuid4().hex}.log"
        self._processes.append(
            process := Process(command, self.environment(**settings), self.folder, errors)
        )
        status = process.popen.wait(120)
        self._processes.remove(process)
        return subprocess.CompletedProcess(command, status, process.output, errors.read_text())

    def serve(self, *arguments, **settings):
        self._processes.append(server := Server(self, arguments, settings))
        wait_for(server.answers)
        return server

    def work(self, **settings):
        worker = Process([self.command, "worker"], self.environment(**settings), self.folder)
        self._processes.append(worker)
        return worker

    def start(self, *arguments, **settings):
        """Everything that the service needs on this database. Returns the server."""
        if not self.store.settings.embedded:
            self.work(**settings)
        return self.serve(*arguments, **settings)

    def stop(self):
        while self._processes:
            self._processes.pop().kill()


@contextlib.contextmanager
def new_site(folder, postgres_url=None, **options):
    """A site on SQLite, or on a new database of the Postgres server at `postgres_url`."""
    with new_database(postgres_url) if postgres_url else contextlib.nullcontext() as url:
        site = Site(folder, url, **options)
        try:
            yield site
        finally:
            site.stop()
            site.store.engine.dispose()


@contextlib.contextmanager
def new_database(server_url):
    name = f"watchword_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    try:
        yield make_url(server_url).set(database=name).render_as_string(hide_password=False)
    finally:
        with psycopg.connect(server_url, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
