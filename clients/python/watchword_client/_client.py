import json
import logging
import uuid
from collections.abc import Mapping, Sequence
from typing import Any, Self
from urllib.parse import quote

import httpx

from watchword_client._errors import Refused, Unavailable, WatchwordError
from watchword_client._replies import (
    Enrollment,
    Passwords,
    Profile,
    Sample,
    Skipped,
    Verification,
    parse,
)
from watchword_client._retries import send

log = logging.getLogger("watchword_client")


class Watchword:
    """One app's connection to the service. Share it between threads.

    A call makes up to `attempts` tries, and each waits `timeout_s` to connect and for the reply.
    Every method but `verify` raises Refused or Unavailable when it fails.
    """

    def __init__(
        self,
        url: str,
        api_key: str,
        *,
        timeout_s: float = 2.0,
        attempts: int = 3,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        if attempts < 1:
            raise ValueError("attempts must be at least 1")
        self._attempts = attempts
        self._timeout_s = timeout_s
        headers = {"Authorization": f"Bearer {api_key}"}
        self._http = httpx.Client(
            base_url=url, headers=headers, timeout=timeout_s, transport=transport
        )

    def passwords(
        self,
        preset: str | None = None,
        *,
        pipeline: Sequence[Mapping[str, Any]] | None = None,
        rules: str | None = None,
        exclude: str | None = None,
        min_bits: float | None = None,
        count: int = 1,
        unique: bool = False,
    ) -> Passwords:
        """Draws passwords. `rules` is in the `passwordrules` syntax."""
        body = _given(
            preset=preset,
            pipeline=pipeline,
            rules=rules,
            exclude=exclude,
            min_bits=min_bits,
            count=count,
            unique=unique,
        )
        return parse(Passwords, self._json("POST", "/v1/passwords", body))

    def verify(
        self,
        user: str,
        sample: Sample | str | None,
        *,
        phrase: str = "password",
        device_id: str | None = None,
        prior: float | None = None,
        threshold: float | None = None,
    ) -> Verification:
        """Judges one typing. Call it only after the password has matched.

        `sample` may be the form's JSON text as it came, or missing. A failure is never raised:
        it is logged and comes back `inconclusive`, with the reason `unavailable` or `refused`.
        """
        body = _given(
            sample=_read_sample(sample),
            phrase=phrase,
            context=_context(device_id),
            prior=prior,
            threshold=threshold,
        )
        try:
            reply = self._json("POST", _path("users", user, "verifications"), body)
            return parse(Verification, reply)
        except WatchwordError as error:
            log.warning("Typing was not verified: %s", error)
            reason = "refused" if isinstance(error, Refused) else "unavailable"
            return Verification(id=None, decision="inconclusive", reason=reason)

    def report_outcome(self, verification_id: str, *, genuine: bool) -> None:
        """Tells what another factor showed. The password alone never makes a login `genuine`."""
        self._send("POST", _path("verifications", verification_id, "outcome"), {"genuine": genuine})

    def enroll(
        self,
        user: str,
        samples: Sequence[Sample],
        *,
        phrase: str = "password",
        device_id: str | None = None,
        replace: bool = False,
    ) -> Enrollment:
        """Adds samples to a profile. Call it only for a user who has just passed another factor."""
        body = _given(samples=samples, phrase=phrase, context=_context(device_id), replace=replace)
        reply = self._json("POST", _path("users", user, "enrollments"), body)
        skipped = [parse(Skipped, each) for each in reply.get("skipped", [])]
        return parse(Enrollment, reply | {"skipped": skipped})

    def profiles(self, user: str) -> list[Profile]:
        """One for each phrase and input. An unknown user has none."""
        try:
            reply = self._json("GET", _path("users", user))
        except Refused as error:
            if error.status == httpx.codes.NOT_FOUND:
                return []
            raise
        return [parse(Profile, each) for each in reply["profiles"]]

    def export_user(self, user: str) -> dict[str, Any]:
        """Everything held about the user."""
        return self._json("GET", _path("users", user, "export"))

    def delete_profile(self, user: str, phrase: str = "password") -> None:
        """Forgets how the user types one phrase. Call it when the password changes."""
        self._send("DELETE", _path("users", user, "profiles", phrase))

    def delete_user(self, user: str) -> None:
        """Erases everything held about the user."""
        self._send("DELETE", _path("users", user))

    def recorder_js(self) -> str:
        """The recorder's source, to serve from your own origin."""
        return self._send("GET", "/recorder.js").text

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, method: str, path: str, body: object = None) -> httpx.Response:
        headers, content = {}, None
        if body is not None:
            headers = {"Content-Type": "application/json", "Idempotency-Key": str(uuid.uuid4())}
            # httpx's encoder raises on a NaN from a browser. The service refuses it instead.
            content = json.dumps(body)
        request = self._http.build_request(method, path, headers=headers, content=content)
        return send(self._http, request, self._attempts, max_pause_s=self._timeout_s)

    def _json(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        response = self._send(method, path, body)
        try:
            return dict(response.json())
        except (ValueError, TypeError):
            raise Unavailable("the reply is not a JSON object, so it is not Watchword's") from None


def _path(*segments: str) -> str:
    # A bare `..` would be resolved as in a file path, and reach something else.
    return "/v1/" + "/".join(quote(each, safe="").replace(".", "%2E") for each in segments)


def _read_sample(sample: Sample | str | None) -> object:
    """An absent sample is sent as an empty one, so that the login can still get an outcome."""
    try:
        parsed = json.loads(sample) if isinstance(sample, str) else sample
    except (ValueError, RecursionError):
        parsed = None
    return parsed or {"keys": []}


def _context(device_id: str | None) -> dict[str, str] | None:
    return {"device_id": device_id} if device_id else None


def _given(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}
