"""A tab of Chromium or of Firefox, with what a test of the Back button needs of both."""

import contextlib
import json
import os

from playwright.sync_api import Error
from websockets.sync.client import connect

from tests.browser.desktop import firefox
from tests.support.processes import Process, free_port, wait_for


class Tab:
    """A subclass has `open` and `evaluate`."""

    def text(self, selector):
        script = f"document.querySelector({selector!r})?.innerText ?? ''"
        return " ".join(self.evaluate(script).split())

    def send(self, button, **fields):
        """Fills in the fields, and presses the button of that name."""
        self.navigate(f"""
            for (const [id, value] of Object.entries({json.dumps(fields)}))
                document.getElementById(id).value = value;
            const buttons = [...document.querySelectorAll("button")];
            buttons.find((each) => each.innerText == {button!r}).click()""")

    def back(self):
        self.navigate("history.back()")

    def forward(self):
        self.navigate("history.forward()")

    def reload(self):
        self.navigate("location.reload()")

    def navigate(self, script):
        """Runs a script that leaves the page, and waits until the next one has loaded."""
        self.evaluate(f"window.left = true; setTimeout(() => {{ {script} }}); 0")
        wait_for(self._has_arrived)

    def _has_arrived(self):
        with contextlib.suppress(Error, RuntimeError):  # The page may go while it is asked.
            return self.evaluate("!window.left && document.readyState == 'complete'")
        return False


class ChromiumTab(Tab):
    def __init__(self, page):
        self.open, self.evaluate = page.goto, page.evaluate


class FirefoxTab(Tab):
    """Playwright drives only its own build of Firefox, so this speaks WebDriver BiDi."""

    def __init__(self, socket):
        self._socket = socket
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.create", type="tab")["context"]

    def open(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, script):
        target = {"context": self._context}
        reply = self._call("script.evaluate", expression=script, target=target, awaitPromise=False)
        if reply["type"] != "success":
            raise RuntimeError(reply)
        return reply["result"].get("value")

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self._socket.recv(timeout=120))
        if reply["type"] != "success":
            raise RuntimeError(reply)
        return reply["result"]


@contextlib.contextmanager
def firefox_tab(folder):
    port = free_port()
    command = [*firefox(folder, "about:blank"), "--headless", f"--remote-debugging-port={port}"]
    process = Process(command, os.environ | {"HOME": str(folder)}, folder)
    try:
        wait_for(lambda: "BiDi listening" in process.output)
        with connect(f"ws://127.0.0.1:{port}/session", proxy=None) as socket:
            yield FirefoxTab(socket)
    finally:
        process.kill()
