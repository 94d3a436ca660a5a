"""Opens the playground as a user would, and watches what the page does behind their back."""

import json
import os
import re
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect

# An estimate starts a process, which is slow on a busy machine.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)

# Chromium logs every request that fails, and some tests provoke these.
REFUSALS = re.compile("status of (401|403|404|422)|ERR_INTERNET_DISCONNECTED|ERR_CONNECTION_RESET")
DESKTOP = {"width": 1280, "height": 720}
PHONE = {"width": 360, "height": 640}


@contextmanager
def watched(page, base):
    """Fails on an error, a breach of the security policy, or a request to anyone else."""
    errors, addresses = [], []
    listeners = {
        "pageerror": lambda error: errors.append(str(error)),
        "console": lambda line: errors.append(line.text) if line.type == "error" else None,
        "request": lambda request: addresses.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    try:
        yield page
    finally:
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
    errors = [text for text in errors if not REFUSALS.search(text)]
    assert not errors, errors
    strays = [url for url in addresses if not url.startswith((f"{base}/", "blob:"))]
    assert not strays, strays


def open_playground(page, base, key):
    """Follows the first run's link."""
    page.goto(f"{base}/#key={key}")
    return passwords(page)


def open_view(page, server, view, key):
    """Goes straight to one page, and pastes the key there."""
    page.goto(f"{server.url}/#{view}")
    page.get_by_label("API key", exact=True).fill(key)
    page.keyboard.press("Enter")


def settle(page):
    """Waits until the service has answered for the recipe as it stands."""
    page.locator('#batch:not([aria-busy="true"])').wait_for(timeout=PATIENCE_MS)


def passwords(page):
    settle(page)
    problems = page.locator("#batch-problem, #placed-problem").all_text_contents()
    assert problems == [""], problems
    return page.locator("#password-list code").all_text_contents()


def reload(page):
    page.reload()
    settle(page)


def enter_json(page, pipeline):
    page.get_by_role("button", name="Edit as JSON").click()
    page.get_by_label("Pipeline as JSON").fill(json.dumps(pipeline))


def add_step(page, kind, place="pipeline"):
    page.get_by_label(f"Step to add to {place}", exact=True).select_option(kind)
    page.get_by_role("button", name=f"Add step to {place}", exact=True).press("Enter")


def build(page, *kinds):
    """Starts a pipeline of one's own, with these steps as they come."""
    page.get_by_role("radio", name="Your own").check()
    for kind in kinds:
        add_step(page, kind)


def at(page, place):
    return page.locator(f'[data-place~="{place}"]')


def run_in_shell(line, **variables):
    """The JSON that a line prints when it is pasted into a shell."""
    environment = {"PATH": os.environ["PATH"], **variables}
    return json.loads(subprocess.check_output(["sh"], input=line.encode(), env=environment))


def copied_by(button):
    """Clicks a copy button, and returns what is then on the clipboard."""
    button.click()
    expect(button.page.locator("#announcer")).to_have_text("Copied")
    return button.page.evaluate("navigator.clipboard.readText()")


def overflows_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
