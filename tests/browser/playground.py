"""Opens the playground as a user would, and watches what the page does behind their back."""

from contextlib import contextmanager

from playwright.sync_api import expect

# An estimate starts a process, which is slow on a busy machine.
expect.set_options(timeout=60_000)

REPORT_VIOLATIONS = """
addEventListener("securitypolicyviolation", (event) => {
  console.error(`${event.violatedDirective} blocked ${event.blockedURI}`);
});
"""
# Chromium logs every request that fails, and some tests provoke these.
REFUSALS = ("status of 401", "status of 403", "status of 422", "ERR_INTERNET_DISCONNECTED")


@contextmanager
def watched(page, origin):
    """Fails on a console error, a breach of the security policy, or a request to anyone else."""
    errors, addresses = [], []
    page.add_init_script(REPORT_VIOLATIONS)
    page.on("console", lambda line: errors.append(line.text) if line.type == "error" else None)
    page.on("request", lambda request: addresses.append(request.url))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    yield page
    assert [text for text in errors if not any(refusal in text for refusal in REFUSALS)] == []
    assert [
        url for url in addresses if not url.removeprefix("blob:").startswith(f"{origin}/")
    ] == []


def open_playground(page, server):
    """Follows the first run's link, and returns the key that it brought."""
    key = server.new_key()
    page.goto(f"{server.url}/#key={key}")
    passwords(page)
    return key


def settle(page):
    """Waits until the service has answered for the recipe as it stands."""
    expect(page.locator("#batch")).to_be_visible()
    expect(page.locator("#batch")).not_to_have_attribute("aria-busy", "true")


def passwords(page):
    settle(page)
    assert page.locator("#batch-problem, #placed-problem").all_text_contents() == [""]
    return page.locator("#password-list code").all_text_contents()


def copied_by(button):
    """Clicks a copy button, and returns what is then on the clipboard."""
    button.click()
    expect(button.page.locator("#announcer")).to_have_text("Copied")
    return button.page.evaluate("navigator.clipboard.readText()")


def overflows_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
