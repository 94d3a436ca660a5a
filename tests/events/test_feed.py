"""The feed itself, with events that the tests record."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select, update

from app.services import events, keys
from app.services.caller import Caller
from app.store.event_tables import events as table
from tests.faults.test_pooler import pooled_url  # noqa: F401
from tests.support.hands import Hand, User
from tests.support.processes import Process, wait_for
from tests.support.requests import detail, ok

DAY_S = 24 * 3600


def record(caller, *users, now=None, **details):
    with caller.store.writing() as connection:
        for user in users:
            events.record(caller, connection, "factor.failed", now or time.time(), user, **details)


def users(page):
    return [event.user for event in page.events]


def caller_of(site, key):
    return Caller(site.store, keys.authenticate(site.store, key).app_id)


def test_polling_gives_each_event_once_and_only_to_its_app(server, api):
    key = server.new_key()
    caller = caller_of(server.site, key)
    with server.client(key) as own:
        page = ok(own.get("/v1/events?after=&limit=2"))
        assert page["events"] == []
        record(caller, "a", "b", "c", now=4102444800, device_id="laptop")
        pages = []
        for _ in range(3):
            page = ok(own.get("/v1/events", params={"after": page["next"], "limit": 2}))
            pages.append([event["user"] for event in page["events"]])
        assert pages == [["a", "b"], ["c"], []]
        assert page["next"] == "3"
        assert ok(own.get("/v1/events?latest=true&limit=1"))["events"] == [
            {"id": 3, "type": "factor.failed", "at": "2100-01-01T00:00:00Z"}
            | {"user": "c", "device_id": "laptop"}
        ]
        assert "restored" in detail(own.get("/v1/events?after=4"), 422)
        assert "after" in detail(own.get("/v1/events?after=x"), 422)
    assert ok(api.get("/v1/events"))["events"] == []
    with server.client(server.new_key(scopes=["keystrokes"])) as narrow:
        assert "admin" in detail(narrow.get("/v1/events"), 403)


def test_an_event_that_commits_late_holds_up_nobody_and_is_not_passed_over(postgres_server):
    caller = postgres_server.site.new_caller()
    with caller.store.writing() as stuck:
        events.record(caller, stuck, "factor.failed", time.time(), "slow")
        record(caller, "quick")
        first = events.read_feed(caller, 0, 10)
    assert users(first) == ["quick"]
    assert users(events.read_feed(caller, int(first.next), 10)) == ["slow"]


def test_readers_that_race_with_writers_all_see_one_whole_feed(server):
    caller = server.site.new_caller()
    written = [[f"{writer}-{n:02}" for n in range(25)] for writer in range(4)]

    def write(names):
        for index, name in enumerate(names):
            with caller.store.writing() as connection:
                events.record(caller, connection, "factor.failed", time.time(), name)
                time.sleep(index % 4 / 500)

    def read():
        seen, after = [], 0
        while True:
            finished = all(writer.done() for writer in writers)
            page = events.read_feed(caller, after, 7)
            seen, after = seen + page.events, int(page.next)
            if finished and not page.events:
                return seen
            time.sleep(0.002)

    with ThreadPoolExecutor(7) as threads:
        writers = [threads.submit(write, names) for names in written]
        feeds = [reader.result() for reader in [threads.submit(read) for _ in range(3)]]
    assert feeds[0] == feeds[1] == feeds[2]
    assert [event.id for event in feeds[0]] == list(range(1, 101))
    for names in written:
        assert [event.user for event in feeds[0] if event.user in names] == names


def test_an_id_is_not_used_again_after_an_erasure(server):
    caller = server.site.new_caller()
    record(caller, "stays", *["goes"] * 450)
    page = events.read_feed(caller, 0, 1000)
    with caller.store.writing() as connection:
        assert len(events.of_user(caller, connection, caller.subject("goes"))) == 450
        events.erase(caller, connection, caller.subject("goes"))
    record(caller, "later")
    assert users(events.read_feed(caller, int(page.next), 10)) == ["later"]
    assert users(events.read_feed(caller, 0, 10)) == ["stays", "later"]


def test_events_are_kept_for_thirty_days(server):
    caller, now = server.site.new_caller(), time.time()
    record(caller, "old", now=now - 30.1 * DAY_S)
    record(caller, "young", now=now - 29.9 * DAY_S)
    events.tidy(caller.store, now)
    assert users(events.read_feed(caller, 0, 10)) == ["young"]


def test_events_are_sealed_and_a_damaged_one_does_not_stop_the_feed(server):
    caller = server.site.new_caller()
    record(caller, "first-user", "second-user", device_id="some-laptop")
    with caller.store.writing() as connection:
        rows = connection.execute(select(table).where(table.c.app_id == caller.app_id)).all()
        damage = update(table).where(table.c.id == min(row.id for row in rows))
        connection.execute(damage.values(event=b"damaged"))
    assert not any(word in repr(rows) for word in ("-user", "some-laptop", "factor"))
    page = events.read_feed(caller, 0, 1)
    assert (page.events, page.next) == ([], "1")
    assert users(events.read_feed(caller, 1, 1)) == ["second-user"]


def test_the_command_follows_the_feed_and_keeps_its_place(embedded_site):
    site, cursor = embedded_site, embedded_site.folder / "cursor"
    caller = caller_of(site, site.new_key("shop"))
    arguments = "events", "shop", "--cursor-file", str(cursor)

    def printed(output):
        return [json.loads(line)["user"] for line in output.split("\n")[:-1]]

    record(caller, "jos\u00e9\nforged line")
    follower = Process([site.command, *arguments, "--follow"], site.environment(), site.folder)
    try:
        wait_for(lambda: follower.output)
        record(caller, "second")
        wait_for(lambda: cursor.read_text() == "2\n")
    finally:
        follower.kill()
    assert printed(follower.output) == ["jos\u00e9\nforged line", "second"]
    record(caller, "third")
    assert printed(site.run(*arguments).stdout) == ["third"]
    assert printed(site.run("events", "shop", "--after", "1").stdout) == ["second", "third"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["other"], "no such app"),
        (["shop", "--cursor-file", "."], "holds an event's id"),
        (["shop", "--cursor-file", "missing/cursor"], "cannot be written"),
    ],
)
def test_the_command_names_what_is_wrong_before_it_prints(embedded_site, arguments, cause):
    record(caller_of(embedded_site, embedded_site.new_key("shop")), "user")
    result = embedded_site.run("events", *arguments)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr


def test_two_servers_behind_a_pooler_give_every_reader_every_event_once(postgres_site, pooled_url):  # noqa: F811
    key = postgres_site.new_key()
    clients = [postgres_site.serve(database_url=pooled_url).client(key) for _ in range(2)]

    def fail_factors(number):
        user = User(clients[number % 2], f"user-{number}", Hand(number))
        return [user.report(user.verify(), genuine=False)["id"] for _ in range(10)]

    def read():
        seen, page = [], {"next": ""}
        while True:
            finished = all(writer.done() for writer in writers)
            params = {"after": page["next"], "limit": 5}
            page = ok(clients[len(seen) % 2].get("/v1/events", params=params))
            seen += [event["verification_id"] for event in page["events"]]
            if finished and not page["events"]:
                return seen

    with clients[0], clients[1], ThreadPoolExecutor(8) as threads:
        writers = [threads.submit(fail_factors, number) for number in range(6)]
        one, other = [reader.result() for reader in [threads.submit(read) for _ in range(2)]]
    assert one == other
    assert sorted(one) == sorted(id for writer in writers for id in writer.result())
