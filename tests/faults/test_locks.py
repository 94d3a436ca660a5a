"""A lock that is held for too long troubles only its own user."""

import json
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import psycopg
import pytest

from app.services import keys
from app.services.caller import Caller
from app.store import Store
from app.store.failures import DatabaseDown
from tests.support.hands import Hand
from tests.support.processes import Process, wait_for
from tests.support.requests import detail, enroll, ok, samples_held, verify

LOCK = "SELECT FROM typists WHERE subject = %s FOR UPDATE"
WAITING = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock'
"""
# It shows the limit that the store has set, then shortens it to spare the test that wait.
HOLD = f"""
import sys, time
from app.settings import Settings
from app.store import Store
with Store(Settings()).writing() as connection:
    assert connection.exec_driver_sql({LOCK!r}, (sys.argv[1],)).all()
    limit = connection.exec_driver_sql("SHOW idle_in_transaction_session_timeout").scalar()
    connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 500")
    print(limit, flush=True)
    time.sleep(600)
"""


@pytest.fixture
def app(postgres_server):
    key, store = postgres_server.new_key(), postgres_server.site.store
    with postgres_server.client(key) as api:
        yield api, Caller(store, keys.authenticate(store, key).app_id)


def connect(site, **options):
    return psycopg.connect(site.settings["database_url"], **options)


def test_a_crowd_at_locked_users_holds_up_nobody_else_and_leaves_no_waiter(postgres_server, app):
    (api, caller), hand, site = app, Hand(1), postgres_server.site
    stuck = [f"stuck {number}" for number in range(20)]  # More than the server has connections.
    for user in [*stuck, "free"]:
        ok(enroll(api, user, hand.samples(5)))
    with connect(site) as holder, connect(site, autocommit=True) as watcher:
        for user in stuck:
            assert holder.execute(LOCK, [caller.subject(user)]).rowcount == 1
        with ThreadPoolExecutor(60) as threads:
            crowd = [threads.submit(verify, api, user, hand.sample()) for user in stuck * 3]
            time.sleep(0.5)
            ok(verify(api, "free", hand.sample()))
            assert sum(request.done() for request in crowd) < 10  # It did not queue behind them.
            ok(api.get("/readyz"))
            ok(api.get(f"/v1/users/{stuck[0]}"))
        assert all("locked" in detail(request.result(), 503) for request in crowd)
        assert watcher.execute(WAITING).fetchone() == (0,)
    ok(verify(api, stuck[0], hand.sample()))


def test_a_users_requests_keep_their_order_behind_a_lock_whatever_their_method(
    postgres_server, app
):
    (api, caller), hand = app, Hand(1)
    id = ok(verify(api, "u", hand.sample()))["id"]
    requests = [
        partial(api.post, f"/v1/verifications/{id}/outcome", json={"genuine": True}),
        partial(enroll, api, "u", hand.samples(5)),
        partial(samples_held, api, "u"),
        partial(api.delete, "/v1/users/u"),
        partial(enroll, api, "u", hand.samples(2)),
    ]
    with ThreadPoolExecutor(len(requests)) as threads, connect(postgres_server.site) as holder:
        holder.execute(LOCK, [caller.subject("u")])
        sent = []
        for request in requests:
            sent.append(threads.submit(request))
            time.sleep(0.3)
    outcome, enrolled, read, erased, anew = (each.result() for each in sent)
    assert [ok(outcome)["samples"], ok(enrolled)["samples"], read] == [1, 6, 6]
    assert (erased.status_code, ok(anew)["samples"]) == (204, 2)


@pytest.mark.parametrize("freed", [True, False], ids=["waits", "gives up"])
def test_an_erasure_that_meets_a_lock_has_one_audit_line(postgres_server, app, freed):
    (api, caller), id = app, f"erasure-{freed}"
    ok(enroll(api, "u", Hand(1).samples(1)))
    with ThreadPoolExecutor(1) as thread, connect(postgres_server.site) as holder:
        holder.execute(LOCK, [caller.subject("u")])
        erasure = thread.submit(api.delete, "/v1/users/u", headers={"X-Request-ID": id})
        wait([erasure], 0.5 if freed else None)
    assert erasure.result().status_code == (204 if freed else 503)
    lines = [json.loads(line) for line in postgres_server.output.splitlines() if id in line]
    assert [line["succeeded"] for line in lines if line["event"] == "audit"] == [freed]


def test_a_frozen_process_loses_its_lock(postgres_server, app):
    (api, caller), hand, site = app, Hand(1), postgres_server.site
    ok(enroll(api, "u", hand.samples(5)))
    command = [sys.executable, "-c", HOLD, caller.subject("u")]
    frozen = Process(command, site.environment(), site.folder)
    try:
        assert wait_for(lambda: frozen.output).strip() == "10s"
        frozen.signal(signal.SIGSTOP)
        ok(verify(api, "u", hand.sample()))
    finally:
        frozen.kill()


def test_a_query_that_is_given_up_stops_in_postgres_too(postgres_server, app):
    site, (_, caller) = postgres_server.site, app
    with connect(site) as holder, connect(site, autocommit=True) as watcher:
        holder.execute("SELECT FROM apps WHERE id = %s FOR UPDATE", [caller.app_id])
        impatient = Store(site.store.settings, patience_s=0.3)
        with pytest.raises(DatabaseDown), impatient.writing_once() as connection:
            caller.hold_quotas(connection)
        wait_for(lambda: watcher.execute(WAITING).fetchone() == (0,), seconds=10)
