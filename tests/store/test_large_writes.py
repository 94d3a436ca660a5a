"""On SQLite a login waits for whoever is writing, so large writes must be few and far apart."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from sqlalchemy import event, func, select

from app.services import estimates as service
from app.services import housekeeping
from app.store import Store, estimates, pacing
from app.store.failures import Busy
from app.store.tables import estimate_requests
from tests.support.large import words


@pytest.fixture
def caller(embedded_site):
    return embedded_site.new_caller()


def submit(caller, **recipe):
    return service.submit(caller, service.EstimateRequest(samples=1, **recipe), retry=None).id


def test_running_an_estimate_does_not_write_its_request_again(caller):
    store = caller.store
    submit(caller, pipeline=[{"type": "words", "n": 4, "words": words(20_000)}])
    store.scrub()  # Empties the log, which then grows by whatever is written.
    run = estimates.claim(store, caller.app_id)
    assert estimates.touch(store, run, status="failed", error="It ran out of time.")
    assert 0 < (store.settings.home / "watchword.db-wal").stat().st_size < 20_000 * 8


def test_expired_requests_go_one_to_a_transaction(caller):
    for _ in range(3):
        service.cancel(caller, submit(caller))
    store, left = Store(caller.store.settings.model_copy(update={"estimate_days": 0})), set()
    count = select(func.count()).select_from(estimate_requests)
    event.listen(store.engine, "commit", lambda connection: left.add(connection.scalar(count)))
    housekeeping.expire(store)
    assert left == {3, 2, 1, 0}


def test_large_writes_of_several_stores_leave_gaps_as_long_as_themselves(caller):
    def write(store):
        with store.writing_much():
            began_at = time.monotonic()
            time.sleep(0.03)
            return began_at, time.monotonic()

    with ThreadPoolExecutor(4) as threads:
        spans = sorted(threads.map(write, [Store(caller.store.settings) for _ in range(4)]))
    assert all(after - end >= end - start for (start, end), (after, _) in pairwise(spans))


def test_a_stalled_large_write_makes_the_next_give_up(caller, monkeypatch):
    monkeypatch.setattr(pacing, "SQLITE_WAIT_S", 0.05)
    other = Store(caller.store.settings)
    other.check()
    with caller.store.writing_much(), pytest.raises(Busy), other.writing_much():
        pass
