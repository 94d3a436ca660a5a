"""One tab for all these tests, wiped between tests: a new profile costs more than most tests."""

import pytest

from tests.browser.playground.helpers import DESKTOP, open_playground, watched

REPORT_VIOLATIONS = """
addEventListener("securitypolicyviolation", (event) => {
  console.error(`${event.violatedDirective} blocked ${event.blockedURI}`);
});
"""


@pytest.fixture(scope="package")
def tab(browser):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    context.add_init_script(REPORT_VIOLATIONS)
    yield context.new_page()
    context.close()


@pytest.fixture
def unwatched_page(tab, embedded_server):
    tab.set_viewport_size(DESKTOP)
    yield tab
    for other in tab.context.pages[1:]:
        other.close()
    tab.unroute_all(behavior="ignoreErrors")
    tab.context.set_offline(False)
    # The playground writes to the browser's storage as it leaves, so it is wiped from elsewhere.
    tab.goto(f"{embedded_server.url}/static/icon.svg")
    tab.evaluate("sessionStorage.clear(); localStorage.clear()")


@pytest.fixture
def page(unwatched_page, embedded_server):
    with watched(unwatched_page, embedded_server.url):
        yield unwatched_page


@pytest.fixture
def key(embedded_server):
    return embedded_server.new_key()


@pytest.fixture
def api(embedded_server, key):
    """A client of the same app as the page."""
    with embedded_server.client(key) as client:
        yield client


@pytest.fixture
def opened(page, embedded_server, key):
    """The page of passwords, with its first batch drawn."""
    open_playground(page, embedded_server.url, key)
