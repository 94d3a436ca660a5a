"""RFC 9457 replies: the one place where an error meets a status."""

from http import HTTPStatus
from typing import Any

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from app import errors
from app.validation import explain

MEDIA_TYPE = "application/problem+json"

_STATUSES: dict[type[errors.WatchwordError], int] = {
    errors.Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.Invalid: 422,
    errors.TooFrequent: 429,
    errors.Unavailable: 503,
}

log = structlog.get_logger()


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="The cause and its place, such as `pipeline[2].n`.")


def problem(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


def documented(*kinds: type[errors.WatchwordError]) -> dict[int | str, dict[str, Any]]:
    """A route's `responses` for the errors that it can raise."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {_STATUSES[kind]: {"description": kind.__doc__, "content": content} for kind in kinds}


def install(api: FastAPI) -> None:
    @api.exception_handler(errors.WatchwordError)
    async def refuse(_: Request, error: errors.WatchwordError) -> Response:
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        headers = {}
        if isinstance(error, errors.Unauthorized):
            headers["WWW-Authenticate"] = "Bearer"
        elif isinstance(error, errors.TooFrequent):
            headers["Retry-After"] = str(error.retry_after_s)
        elif isinstance(error, errors.Unavailable):
            headers["Retry-After"] = "1"
            log.error("unavailable", detail=getattr(error, "reason", str(error)))
        return problem(status, str(error), headers)

    # The stock handler would echo the rejected input, passwords included.
    @api.exception_handler(RequestValidationError)
    async def refuse_input(_: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return problem(422, "body: send JSON, with `Content-Type: application/json`.")
        found = [{**each, "loc": each["loc"][1:]} for each in error.errors()]
        return problem(422, explain(found, error.body))

    @api.exception_handler(HTTPException)
    async def refuse_request(request: Request, error: HTTPException) -> Response:
        headers = dict(error.headers or {})
        path = getattr(request.scope.get("route"), "path", None)
        # The router names the methods of only the first route with this path.
        if "Allow" in headers and (methods := api.openapi()["paths"].get(path)):
            headers["Allow"] = ", ".join(sorted(methods)).upper()
        return problem(error.status_code, error.detail, headers)
