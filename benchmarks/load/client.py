"""A lean HTTP client for loopback, so that the server gets most of the machine."""

import asyncio
import time
from dataclasses import dataclass

import numpy as np
import orjson
import uvloop


@dataclass(frozen=True)
class Timing:
    per_second: float
    median_ms: float
    p99_ms: float
    bodies: list[bytes]

    def __str__(self) -> str:
        return (
            f"{self.per_second:7,.0f}/s  median {self.median_ms:6.2f} ms  p99 {self.p99_ms:6.2f} ms"
        )


def request(path: str, key: str = "", body: object = None) -> bytes:
    content = b"" if body is None else orjson.dumps(body)
    head = (
        f"{'POST' if content else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: Bearer {key}\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(content)}\r\n\r\n"
    )
    return head.encode() + content


def send(port: int, requests: list[bytes], connections: int = 1) -> Timing:
    """Sends each request once, and fails on any reply but a 2xx."""
    waiting, seconds, bodies = iter(requests), [], []

    async def converse() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=2**22)
        for each in waiting:
            sent = time.perf_counter()
            writer.write(each)
            head = await reader.readuntil(b"\r\n\r\n")
            length = int(head.partition(b"content-length: ")[2].partition(b"\r")[0])
            bodies.append(await reader.readexactly(length))
            seconds.append(time.perf_counter() - sent)
            assert head.startswith(b"HTTP/1.1 2"), bodies[-1]
        writer.close()

    async def converse_on_all() -> None:
        await asyncio.gather(*(converse() for _ in range(connections)))

    started = time.perf_counter()
    uvloop.run(converse_on_all())
    per_second = len(requests) / (time.perf_counter() - started)
    median_ms, p99_ms = 1000 * np.percentile(seconds, [50, 99])
    return Timing(per_second, median_ms, p99_ms, bodies)
