import json
import re
import signal
import subprocess

import httpx

from tests.support.processes import new_database, wait_for
from tests.support.requests import DIGITS, ended, ok, start_estimate


def test_keys_are_created_listed_and_revoked_before_the_first_serve(embedded_site):
    def run(*arguments):
        return embedded_site.run("keys", *arguments, home=embedded_site.folder / "new")

    (key,) = run("create", "shop", "--scope", "passwords").stdout.splitlines()
    id, _, *rest = run("list").stdout.split()
    assert key.startswith(id)
    assert len(key) - len(id) == 48
    assert rest == ["active", "passwords", "shop"]
    assert run("revoke", id).returncode == 0
    assert "revoked" in run("list").stdout
    assert "no such key" in run("revoke", "ww_unknown").stderr


def test_the_first_run_prints_a_curl_line_that_works_and_later_runs_no_key(embedded_site):
    def greeting():
        server = embedded_site.serve("--first-key")
        return wait_for(lambda: "API docs" in server.output and server.output)

    curl = re.search(r"curl .*", greeting())[0]
    reply = subprocess.run(curl, shell=True, capture_output=True, check=True)
    assert len(json.loads(reply.stdout)["passwords"]) == 3
    assert "ww_" not in greeting()


def test_postgres_is_migrated_only_on_request(postgres_site, postgres_url):
    with new_database(postgres_url) as empty:
        assert "watchword migrate" in postgres_site.run("serve", database_url=empty).stderr
        for command in (["migrate"], ["migrate"], ["keys", "create", "shop"]):
            assert postgres_site.run(*command, database_url=empty).returncode == 0


def test_several_server_processes_share_their_jobs_and_their_metrics(embedded_site):
    server = embedded_site.serve("--workers", "2")
    with server.client() as api:
        assert ended(api, start_estimate(api, {"pipeline": DIGITS}))["status"] == "succeeded"
        for _ in range(20):
            ok(httpx.get(f"{server.url}/v1/texts", headers=api.headers))
        counted = 'seconds_count{method="GET",route="/v1/texts",status="200"} 20.0'
        wait_for(lambda: counted in api.get("/metrics").text, 20)
    assert server.output.count("estimate_started") == 1


def test_a_server_and_a_worker_stop_cleanly_when_asked(postgres_site):
    worker, server = postgres_site.work(), postgres_site.serve()
    with server.client() as api:
        ended(api, start_estimate(api, {"pipeline": DIGITS}))
    for process in (worker, server):
        process.popen.terminate()
        assert process.popen.wait(60) in (0, -signal.SIGTERM)
        assert '"level": "error"' not in process.output
