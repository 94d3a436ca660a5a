"""One request's view of the site: its cookies, its session, and the pages that it gets."""

import hashlib
import hmac
import secrets
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Form, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from examples.login.rhythm import Rhythm
from examples.login.store import Account, Session, Store

SESSION_LIFETIME_S = {"setup": 900, "code": 300, "in": 8 * 3600}
DEVICE_LIFETIME_S = 400 * 86400
TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
)

Text = Annotated[str, Form()]


class Visit:
    """A dependency of every page. It refuses a POST that lacks this browser's CSRF token."""

    def __init__(self, request: Request, csrf: Text = "") -> None:
        self.store: Store = request.app.state.store
        self.rhythm: Rhythm = request.app.state.rhythm
        self._https: bool = request.app.state.https
        # The prefix keeps a sibling domain from planting its own cookies here.
        self._prefix = "__Host-" if self._https else ""
        self._token = request.cookies.get(f"{self._prefix}session") or secrets.token_urlsafe()
        self._device = request.cookies.get(f"{self._prefix}device") or secrets.token_urlsafe()
        if request.method == "POST" and not hmac.compare_digest(csrf.encode(), self._csrf.encode()):
            raise HTTPException(403, "This form has expired. Reload it and try again.")

    @property
    def device_id(self) -> str:
        """A known device raises the prior, so only a hash of its cookie leaves this site."""
        return _digest("device", self._device)

    def session(self, stage: str) -> Session:
        """Sends the browser to the sign-in page unless its session is at `stage`."""
        session = self.store.session(_digest("session", self._token))
        if session is None or session.stage != stage:
            raise _to_login()
        return session

    def account(self, stage: str = "in") -> Account:
        if (account := self.store.account(self.session(stage).account_id)) is None:
            raise _to_login()
        return account

    def enter(self, stage: str, account_id: str, **notes: object) -> None:
        """Moves to a new stage under a new token, so that a token seen earlier gains nothing."""
        self.leave()
        session = Session(account_id, stage, notes)
        self.store.open_session(_digest("session", self._token), session, SESSION_LIFETIME_S[stage])

    def leave(self) -> None:
        self.store.close_session(_digest("session", self._token))
        self._token = secrets.token_urlsafe()

    def page(self, template: str, error: object = None, **values: object) -> Response:
        values |= {"csrf": self._csrf, "error": error}
        html = TEMPLATES.get_template(f"{template}.html").render(values)
        return self._with_cookies(HTMLResponse(html, 400 if error else 200))

    def redirect(self, path: str) -> Response:
        return self._with_cookies(RedirectResponse(path, 303))

    @property
    def _csrf(self) -> str:
        return _digest("csrf", self._token)

    def _with_cookies(self, response: Response) -> Response:
        cookies = [("session", self._token, None), ("device", self._device, DEVICE_LIFETIME_S)]
        for name, value, max_age_s in cookies:
            response.set_cookie(
                self._prefix + name,
                value,
                max_age=max_age_s,
                secure=self._https,
                httponly=True,
                samesite="lax",
            )
        return response


ThisVisit = Annotated[Visit, Depends()]


def _digest(purpose: str, secret: str) -> str:
    return hashlib.sha256(f"{purpose}:{secret}".encode()).hexdigest()


def _to_login() -> HTTPException:
    return HTTPException(303, headers={"Location": "/login"})
