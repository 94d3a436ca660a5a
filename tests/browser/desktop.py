"""A browser in a window of its own, typed into through the X server as a person would.

The keys pass through the system's layout and input method, which simulated events skip.
"""

import contextlib
import json
import os
import queue
import shutil
import subprocess
from pathlib import Path

import pytest
from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, HTMLResponse

from tests.browser.conftest import QUIET, chromium_path
from tests.browser.recorder_page import RECORDER
from tests.examples.running import serving
from tests.support.processes import Process, wait_for

# No driver is common to these browsers, so the page asks the test what to evaluate.
PAGE = """<!doctype html><meta charset="utf-8"><title>recorder under test</title>
<script type="module">
  Object.assign(window, await import("/recorder.js"), await import("/challenge.js"));
  for (;;) {
    const { script } = await (await fetch("/script")).json();
    if (script) await fetch("/result", { method: "POST", body: JSON.stringify([eval(script)]) });
  }
</script>"""
FIREFOX_PREFERENCES = {
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.shell.checkDefaultBrowser": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "signon.rememberSignons": False,
    "termsofuse.bypassNotification": True,
}


def program(*names):
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"put {names[0]} on PATH")
    return path


def firefox(profile, url):
    lines = [
        f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in FIREFOX_PREFERENCES.items()
    ]
    (profile / "user.js").write_text("\n".join(lines))
    return [program("firefox-esr", "firefox"), "--no-remote", "--profile", profile, url]


def chromium(profile, url):
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    return [chromium_path(), *QUIET, *as_root, f"--user-data-dir={profile}", f"--app={url}"]


def webkit(profile, url):
    found = Path("/usr/lib").glob("*/webkit2gtk-4.*/MiniBrowser")
    return [program("MiniBrowser", *found), url]


class Desktop:
    def __init__(self):
        self.environment = dict(os.environ)
        self._scripts, self._results = queue.Queue(), queue.Queue()
        self.site = FastAPI()
        self.site.get("/")(lambda: HTMLResponse(PAGE))
        self.site.get("/recorder.js")(lambda: FileResponse(RECORDER))
        self.site.get("/challenge.js")(lambda: FileResponse(RECORDER.with_name("challenge.js")))
        self.site.get("/script")(self._next_script)
        self.site.post("/result")(self._keep_result)

    def evaluate(self, script):
        self._scripts.put(script)
        return self._results.get(timeout=120)[0]

    def xdotool(self, *arguments):
        subprocess.run([program("xdotool"), *arguments], env=self.environment, check=True)

    def take_focus(self):
        """With no window manager, nothing else gives a window the keyboard."""
        self.xdotool("search", "--sync", "--onlyvisible", "--name", "under test", "windowfocus")
        self.xdotool("mousemove", "300", "400", "click", "1")
        return self.evaluate("document.hasFocus()")

    def _next_script(self):
        with contextlib.suppress(queue.Empty):
            return {"script": self._scripts.get(timeout=0.5)}
        return {}

    async def _keep_result(self, request: Request):
        self._results.put(await request.json())


@contextlib.contextmanager
def open_desktop(browser, folder, layout):
    """`browser` makes the command from a profile folder and a URL. `layout` is setxkbmap's."""
    desktop = Desktop()
    with contextlib.ExitStack() as running:
        url = running.enter_context(serving(desktop.site))
        # -noreset keeps the layout when setxkbmap leaves. -r stops keys repeating under load.
        command = [program("Xvfb"), "-displayfd", "1", "-noreset", "-r"]
        screen = running.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        running.callback(screen.terminate)
        display = f":{screen.stdout.readline().strip()}"
        desktop.environment |= {"DISPLAY": display, "HOME": str(folder), "LC_ALL": "C.UTF-8"}
        desktop.environment.pop("WAYLAND_DISPLAY", None)
        subprocess.run([program("setxkbmap"), layout], env=desktop.environment, check=True)
        running.callback(Process(browser(folder, url), desktop.environment, folder).kill)
        desktop.evaluate("'loaded'")
        wait_for(desktop.take_focus)
        yield desktop
