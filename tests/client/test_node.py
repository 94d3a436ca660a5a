"""The Node client, as packed and installed. Its own cases are in `node/`."""

import json
import re
import shutil

import pytest

from tests.support.checkout import ROOT, blocks
from tests.support.hands import Hand
from tests.support.node import fresh_checkout, new_project, npm, run
from tests.support.proxy import nginx
from tests.support.writers import Writer

BROWSER_PARTS = [ROOT / "app/web/recorder.js", ROOT / "app/web/challenge.js"]


@pytest.fixture
def project(tmp_path, shared_cache):
    return new_project(tmp_path, shared_cache)


@pytest.fixture
def service(embedded_server):
    return {"WATCHWORD_URL": embedded_server.url, "WATCHWORD_API_KEY": embedded_server.new_key()}


def passed(report):
    return int(re.search(r"^# pass (\d+)", report, re.M)[1])


def test_it_installs_alone_from_its_folder_with_the_services_own_browser_parts(tmp_path):
    client, site = fresh_checkout(tmp_path / "checkout"), tmp_path / "site"
    site.mkdir()
    (site / "package.json").write_text("{}")
    npm(site, "install", client)
    assert [each.name for each in site.glob("node_modules/[!.]*")] == ["watchword-client"]
    for part in BROWSER_PARTS:
        script = f"console.log(require.resolve('watchword-client/{part.stem}'))"
        assert (site / run(site, "node", "--eval", script).strip()).read_text() == part.read_text()
    script = "import { WORDS } from 'watchword-client/challenge'; console.log(WORDS.send)"
    assert run(site, "node", "--input-type=module", "--eval", script) == "Continue\n"


def test_it_survives_a_network_and_a_service_that_misbehave(project):
    assert passed(run(project, "node", "--test", "--test-reporter=tap", "failures.test.js")) > 1


def test_it_works_against_the_service_behind_a_proxy_that_decodes_paths(
    project, service, embedded_server, tmp_path
):
    writer = Writer(0)
    texts = [writer.sentence() for _ in range(6)]
    typing = {
        "texts": texts,
        "sentences": list(map(writer.sample, texts)),
        "passwords": Hand(seed=1).samples(9),
        "names": Hand(seed=3).samples(9),
        "stranger": Hand(seed=2, interval_ms=400, hold_ms=150).sample(),
    }
    command = "node", "--test", "--test-reporter=tap", "service.test.js"
    with nginx(embedded_server, tmp_path, decoding=True) as url:
        environment = service | {"WATCHWORD_URL": url, "TYPING": json.dumps(typing)}
        environment["DIRECT_URL"] = embedded_server.url
        assert passed(run(project, *command, **environment)) > 1


def test_its_page_prints_what_it_says(project, service):
    [example] = blocks(ROOT / "clients/typescript/README.md", "js")
    printed = run(project, "node", "--input-type=module", "--eval", example, **service)
    assert example.endswith(f"// {printed}")


def test_its_types_agree_with_its_source_and_with_the_schema(project, embedded_server):
    with embedded_server.client() as api:
        (project / "openapi.json").write_text(api.get("/openapi.json").text)
    run(project, "openapi-typescript", "openapi.json", "--output", "service.d.ts")
    body = re.search(r"/v1/passwords.*?-d '(.+?)'", (ROOT / "README.md").read_text(), re.S)[1]
    (project / "readme.ts").write_text(f"export const readmeRequest = {body} as const;")
    # tsc checks no JavaScript inside node_modules.
    source = shutil.copytree(ROOT / "clients/typescript/src", project / "source")
    (source / "index.js").unlink()
    for part in BROWSER_PARTS:
        (source / f"{part.stem}.d.ts").unlink()
        shutil.copy(part, source)
    run(project, "node_modules/typescript-native/bin/tsc")
