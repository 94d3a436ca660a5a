"""The docs page's examples run, and the service does what its schema says."""

import re
import subprocess
import sys

import httpx

from tests.support.checkout import ROOT
from tests.support.requests import ended

SCHEMATHESIS_SETTINGS = ROOT / "schemathesis.toml"
METHODS_IN_ORDER = ["put", "post", "get", "delete"]


def examples_of(holder):
    return [each["value"] for each in holder.get("examples", {}).values()]


def bodies_of(operation):
    content = operation.get("requestBody", {}).get("content", {})
    if "text/plain" in content:
        return [{"content": content["text/plain"]["example"]}]
    if "application/json" in content:
        return [{"json": body} for body in examples_of(content["application/json"])]
    return [{}]


def test_every_route_has_an_example_that_runs(api):
    paths = api.get("/openapi.json").json()["paths"]
    routes = [(m, p, paths[p][m]) for m in METHODS_IN_ORDER for p in paths if m in paths[p]]
    made = {}
    for method, path, operation in routes:
        values = {
            parameter["name"]: (examples_of(parameter) or [made.get(path.split("/")[2])])[0]
            for parameter in operation.get("parameters", [])
        }
        assert bodies_of(operation), f"{method} {path} has no example"
        for body in bodies_of(operation):
            reply = api.request(method, path.format(**values), **body)
            assert reply.is_success, (method, path, reply.text)
            if method == "post" and "id" in reply.json():
                made[path.rpartition("/")[2]] = reply.json()["id"]
            if reply.status_code == 202:
                assert ended(api, reply.headers["location"])["status"] == "succeeded"


def test_the_docs_page_loads_only_from_the_service(embedded_server):
    page = httpx.get(f"{embedded_server.url}/docs").text
    sources = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(sources) >= 2
    for source in sources:
        assert source.startswith("/")
        assert httpx.get(embedded_server.url + source).status_code == 200


def test_schemathesis_finds_nothing(site):
    server = site.start()
    result = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "--config-file", SCHEMATHESIS_SETTINGS),
            *("run", f"{server.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {server.new_key()}"),
            *("--seed", "1", "--max-examples", "15", "--generation-database", "none"),
        ],
        cwd=site.folder,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "request_failed" not in server.output
