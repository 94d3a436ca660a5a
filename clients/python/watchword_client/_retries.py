"""Sends one request until it gets an answer."""

import random
import time

import httpx

from watchword_client._errors import Refused, Unavailable

FIRST_PAUSE_S = 0.1


def send(
    http: httpx.Client, request: httpx.Request, attempts: int, max_pause_s: float
) -> httpx.Response:
    """Returns a 2xx reply, or raises Refused or Unavailable. `request` must be safe to repeat."""
    pause_s = 0.0
    for attempt in range(attempts):
        time.sleep(pause_s)
        # Jitter keeps clients that failed together from coming back together.
        pause_s = min(FIRST_PAUSE_S * 2**attempt, max_pause_s) * random.uniform(0.5, 1)
        try:
            response = http.send(request)
        except httpx.RequestError as error:
            cause = type(error).__name__
            continue
        if response.is_success:
            return response
        cause = _explain(response)
        if not response.is_server_error and response.status_code != httpx.codes.TOO_MANY_REQUESTS:
            raise Refused(response.status_code, cause)
        if (retry_after := response.headers.get("Retry-After", "")).isdecimal():
            pause_s = float(retry_after)
        if pause_s > max_pause_s:
            break
    raise Unavailable(f"Watchword did not answer: {cause}")


def _explain(response: httpx.Response) -> str:
    try:
        return str(response.json()["detail"])
    except (ValueError, KeyError, TypeError):
        return f"HTTP {response.status_code}"
