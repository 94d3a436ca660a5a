"""Starts `watchword` as a fork of a process that has done its imports, which saves seconds each.

The fork is a real process with its own session, environment and files, and runs the real script.
"""

import gc
import multiprocessing
import os
import runpy
import subprocess
import sys
import time

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload([__name__, "tests.support.preloaded"])


class Fork:
    """As much of `subprocess.Popen` as the tests use. `out` and `errors` are paths."""

    def __init__(self, arguments, environment, folder, out, errors):
        self.args = [str(each) for each in arguments]
        self._process = _context.Process(
            target=_become, args=(self.args, environment, folder, out, errors)
        )
        self._process.start()
        self.pid = self._process.pid
        while self.poll() is None and not _leads_a_session(self.pid):
            time.sleep(0.005)

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)

    def terminate(self):
        self._process.terminate()

    def kill(self):
        self._process.kill()


def _leads_a_session(pid):
    try:
        return os.getsid(pid) == pid
    except ProcessLookupError:
        return False


def _become(arguments, environment, folder, out, errors):
    gc.freeze()
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in ((1, out), (2, errors)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), descriptor)
    sys.stdin = os.fdopen(0)  # multiprocessing moved it, and uvicorn passes it on.
    sys.argv = arguments
    runpy.run_path(arguments[0], run_name="__main__")
