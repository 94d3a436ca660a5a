"""What a route can ask for in its signature."""

import hashlib
from typing import Annotated, Any

from anyio import to_thread
from fastapi import Depends, Header, Path, Request
from fastapi.security import HTTPBearer

from app.api.bodies import SMALL_BYTES
from app.api.user_paths import own_path
from app.errors import Forbidden
from app.services.caller import Caller
from app.services.retries import Retry
from app.services.scopes import Scope


class _Scoped(HTTPBearer):
    """The app whose key the gate admitted, if that key has the scope."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scheme_name="key", description="From `watchword keys create APP`.")
        self._scope = scope

    async def __call__(self, request: Request) -> Caller:  # type: ignore[override]
        if self._scope not in request.state.key.scopes:
            raise Forbidden(f"This key lacks the `{self._scope}` scope.")
        caller: Caller = request.state.caller
        return caller


async def _retry(
    request: Request,
    key: Annotated[
        str | None,
        Header(
            alias="Idempotency-Key",
            max_length=255,
            description="For 24 hours, the same key and request give the first reply again.",
        ),
    ] = None,
) -> Retry | None:
    if not key:
        return None
    target = own_path(request.scope), request.scope["query_string"]
    digest = hashlib.sha256(repr(target).encode())
    if len(body := await request.body()) <= SMALL_BYTES:
        digest.update(body)
    else:
        await to_thread.run_sync(digest.update, body)
    return Retry(key, digest.digest())


def id_from(route: str) -> Any:
    """A path parameter that holds the id of something which `POST route` made."""
    return Path(
        pattern=r"^[!-~]{1,100}$", description=f"The `id` in the reply of `POST /v1/{route}`."
    )


PasswordsCaller = Annotated[Caller, Depends(_Scoped(Scope.PASSWORDS))]
KeystrokesCaller = Annotated[Caller, Depends(_Scoped(Scope.KEYSTROKES))]
AdminCaller = Annotated[Caller, Depends(_Scoped(Scope.ADMIN))]
MaybeRetry = Annotated[Retry | None, Depends(_retry)]
