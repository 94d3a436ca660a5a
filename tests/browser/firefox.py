"""Headless Firefox as it comes, which Playwright cannot drive, over WebDriver BiDi."""

import contextlib
import json
import os
import re

from websockets.sync.client import connect

from tests.browser.desktop import firefox
from tests.support.processes import Process, wait_for

ENTER = "\ue006"


class Firefox:
    def __init__(self, socket):
        self._socket = socket
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.getTree")["contexts"][0]["context"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, script):
        """A string, number or boolean. None if it throws, as it may between two pages."""
        target = {"context": self._tab}
        reply = self._send("script.evaluate", expression=script, target=target, awaitPromise=True)
        return reply.get("result", {}).get("value")

    def type(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        source = {"type": "key", "id": "keyboard", "actions": actions}
        self._send("input.performActions", context=self._tab, actions=[source])

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self._socket.recv(120))
        assert reply["type"] == "success" or method == "script.evaluate", reply
        return reply.get("result", {})


@contextlib.contextmanager
def open_firefox(folder):
    command = [*firefox(folder, "about:blank"), "--headless", "--remote-debugging-port=0"]
    process = Process(command, os.environ | {"HOME": str(folder)}, folder)
    try:
        address = wait_for(lambda: re.search(r"listening on (ws://\S+)\n", process.output))[1]
        with connect(f"{address}/session", proxy=None, open_timeout=120) as socket:
            yield Firefox(socket)
    finally:
        process.kill()
