"""Pool processes for a forked server, forked in turn before it starts a thread or opens a file.

A real one spends over a second on imports. These run anyio's own loop, as the server's children.
"""

import os
import signal
import socket
import sys

import anyio
from anyio import to_process
from anyio.abc import UNIXSocketStream

COUNT = 6


def keep_spares():
    """Once they have run out, the pool starts real processes."""
    spares, open_process = [], to_process.open_process
    for _ in range(COUNT):
        spares.append(_Spare(spares))

    async def take_a_spare(*arguments, **options):
        if not spares:
            return await open_process(*arguments, **options)
        spare = spares.pop()
        spare.stdin = spare.stdout = await UNIXSocketStream.from_socket(spare.line)
        return spare

    to_process.open_process = take_a_spare


class _Spare:
    """As much of `anyio.abc.Process` as `to_process` uses."""

    def __init__(self, others):
        self.line, its_end = socket.socketpair()
        self._status, self.pid = None, os.fork()
        if self.pid:
            its_end.close()
            return
        try:
            for spare in (self, *others):  # So that each ends when the server does.
                spare.line.close()
            sys.stdin = its_end.makefile("r")
            sys.stdout = _Unbuffered(its_end)
            to_process.process_worker()
        finally:
            os._exit(0)

    @property
    def returncode(self):
        if self._status is None:
            ended, status = os.waitpid(self.pid, os.WNOHANG)
            self._status = os.waitstatus_to_exitcode(status) if ended else None
        return self._status

    def kill(self):
        if self.returncode is None:
            os.kill(self.pid, signal.SIGKILL)

    async def aclose(self):
        await self.stdin.aclose()
        while self.returncode is None:
            await anyio.sleep(0.01)


class _Unbuffered:
    def __init__(self, line):
        self.buffer, self.write = self, line.sendall
