import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.keyboard import Keyboard
from tests.browser.recorder_page import load_recorder
from tests.support.node import npm, run

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def chromium_path(preferred="chromium"):
    names = [os.environ.get("WATCHWORD_TEST_CHROMIUM", preferred), "chromium", "chromium-browser"]
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("put chromium on PATH, or name it in WATCHWORD_TEST_CHROMIUM")
    return path


# Playwright keeps an event loop running in this thread, which breaks asyncio.run() in any other
# test. So it lives for this package, not for the session.
@pytest.fixture(scope="package")
def browser():
    """The headless shell if there is one, as it takes a third less time than all of Chromium."""
    path = chromium_path(preferred="chromium-headless-shell")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="package")
def bundles(tmp_path_factory):
    """The folder of each script in `libraries`, bundled with what it imports."""
    if not shutil.which("npm"):
        pytest.skip("put node and npm on PATH")
    source = Path(__file__).with_name("libraries")
    folder = shutil.copytree(source, tmp_path_factory.mktemp("libraries") / "project")
    npm(folder, "ci", "--ignore-scripts")
    scripts = [path.name for path in source.glob("*.js")]
    run(folder, "esbuild", *scripts, "--bundle", "--minify", "--outdir=bundles")
    return folder / "bundles"


@pytest.fixture
def new_page(browser):
    """Opens a page in a fresh profile, given `new_context` options. A script error fails."""
    contexts, errors = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="module")
def shared_tab(browser):
    return load_recorder(browser.new_page(viewport={"width": 400, "height": 100}))


@pytest.fixture
def recorder_tab(shared_tab):
    """One page with the recorder serves a module, since loading costs more than a case does."""
    errors = []

    def note(error):
        errors.append(error)

    shared_tab.on("pageerror", note)
    yield shared_tab
    shared_tab.remove_listener("pageerror", note)
    assert not errors


@pytest.fixture
def keyboard(page):
    return Keyboard(page)
