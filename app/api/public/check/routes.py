"""Showing the page, and taking its forms. Every form is answered by a redirect to the page."""

import re
import secrets
import time
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode

import structlog
from anyio import to_thread
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import TypeAdapter, ValidationError
from starlette.requests import ClientDisconnect
from starlette.types import Scope

from app.api.public import web
from app.api.public.check import page
from app.api.turns import turn
from app.errors import NotFound, Unavailable
from app.services.caller import Caller
from app.services.checks import visits
from app.services.checks.rows import owner_of
from app.services.checks.visits import Form, Visitor
from app.services.typists.fields import NOT_TYPED, FormSample

# Room for the longest text's sample.
MAX_FORM_BYTES = 32 * 1024
# The longest that browsers keep a cookie.
_COOKIE_S = 400 * 24 * 3600
_TOKEN = re.compile(r"[\w-]{43}", re.ASCII)
_SAMPLE: TypeAdapter[FormSample] = TypeAdapter(FormSample)
# The first that a User-Agent holds is its own: Edge also claims to be Chrome and Safari.
_BROWSERS = {"Edg": "Edge", "OPR": "Opera", "Firefox": "Firefox", "FxiOS": "Firefox"}
_BROWSERS |= {"Chrome": "Chrome", "CriOS": "Chrome", "Safari": "Safari"}
_SYSTEMS = {"iPhone": "iPhone", "iPad": "iPad", "Android": "Android", "CrOS": "ChromeOS"}
_SYSTEMS |= {"Windows": "Windows", "Mac": "Mac", "Linux": "Linux"}

log = structlog.get_logger()
router = APIRouter(prefix="/check", include_in_schema=False, max_body_size=MAX_FORM_BYTES)


class Files(web.Files):
    """The page's own, and none of the playground's."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        name = path.removeprefix(f"{web.VERSION}/")
        if name not in ("check.css", "challenge.js", "recorder.js", "icon.svg"):
            raise HTTPException(404)
        return await super().get_response(path, scope)


def public_url(request: Request) -> str:
    """What comes before `/check/` in a browser's address bar."""
    return request.state.store.settings.public_url or str(request.base_url).removesuffix("/")


@router.api_route("/{id}", methods=["GET", "HEAD", "POST"])
async def visit(id: str, request: Request) -> Response:
    languages = request.headers.get("accept-language", "")
    try:
        if not (owner := await to_thread.run_sync(owner_of, request.state.store, id)):
            raise NotFound
        answer = _take_form if request.method == "POST" else _show
        return await answer(request, Caller(request.state.store, owner[0]), owner[1], id)
    except NotFound:
        return page.of_failure("unknown", 404, languages)
    except Unavailable as error:
        log.error("unavailable", detail=getattr(error, "reason", str(error)))
        return page.of_failure("unavailable", 503, languages)
    except ClientDisconnect:
        return Response(status_code=400)


async def _show(request: Request, caller: Caller, subject: str, id: str) -> Response:
    visitor = _visitor(request)
    view = await to_thread.run_sync(visits.look, caller, subject, id, visitor, caller.arrived_at)
    reply = page.of_check(view, caller.store.settings)
    if not _cookie(request):
        _set_cookie(request, reply, visitor, lasting=False)
    return reply


async def _take_form(request: Request, caller: Caller, subject: str, id: str) -> Response:
    visitor, form = _visitor(request), _form(await request.body())
    arguments, now, settings = (subject, id, visitor), time.time(), caller.store.settings
    if not _cookie(request):  # It blocks cookies, so all it can do is go back for the factor.
        form = Form("decline", borrowed=True)
    elif form.action == "agree":
        shown = await to_thread.run_sync(visits.look, caller, *arguments, now)
        form = replace(form, wording="\n".join(page.consent_wording(shown, settings)))
    async with turn(caller, subject) as caller:
        view = await to_thread.run_sync(visits.send, caller, *arguments, form, now)
    if not _cookie(request):
        return page.of_check(view, settings)
    query = f"?{urlencode({'state': visitor.state})}" if visitor.state else ""
    reply = RedirectResponse(f"{id}{query}", 303, page.HEADERS)
    if view.own_device:
        _set_cookie(request, reply, visitor, lasting=True)
    return reply


def _form(body: bytes) -> Form:
    fields = dict(parse_qsl(body.decode(errors="replace")))
    borrowed = "borrowed" in fields
    if "agreed" in fields:
        return Form("agree")
    if "withdrawn" in fields:
        return Form("withdraw")
    if "declined" in fields:
        return Form("decline", borrowed=borrowed)
    try:
        sample = _SAMPLE.validate_python(fields.get("sample"))
    except ValidationError:  # The visitor can mend nothing, and must still get back to the site.
        sample = NOT_TYPED
    return Form("answer", fields.get("number", ""), sample, borrowed)


def _visitor(request: Request) -> Visitor:
    agent = request.headers.get("user-agent", "")
    names = [
        next((name for mark, name in marks.items() if mark in agent), None)
        for marks in (_BROWSERS, _SYSTEMS)
    ]
    return Visitor(
        cookie=_cookie(request) or secrets.token_urlsafe(32),
        device_name=", ".join(filter(None, names)) or None,
        state=request.query_params.get("state"),
    )


def _cookie_name(request: Request) -> str:
    # Browsers let no other host, not even a sibling, set a cookie with this prefix.
    return "__Host-watchword" if public_url(request).startswith("https:") else "watchword"


def _cookie(request: Request) -> str | None:
    value = request.cookies.get(_cookie_name(request), "")
    return value if _TOKEN.fullmatch(value) else None


def _set_cookie(request: Request, reply: Response, visitor: Visitor, *, lasting: bool) -> None:
    """It outlives the browser's session only with consent, on the user's own computer."""
    name, max_age = _cookie_name(request), _COOKIE_S if lasting else None
    secure = name.startswith("__Host-")
    reply.set_cookie(name, visitor.cookie, max_age, secure=secure, httponly=True, samesite="lax")
