"""The page as HTML, in each of its languages."""

import re
import tomllib
from pathlib import Path
from typing import Any, get_args

from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from app.api.public.web import VERSION
from app.services.checks.rows import Language
from app.services.checks.visits import View
from app.settings import Settings

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Robots-Tag": "noindex",
}

_FOLDER = Path(__file__).parent
WORDS: dict[str, dict[str, Any]] = {
    language: tomllib.loads((_FOLDER / f"words/{language}.toml").read_text("utf-8"))
    for language in get_args(Language)
}
_TEMPLATE = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
).get_template("page.html")


def consent_wording(view: View, settings: Settings) -> list[str]:
    """Its paragraphs, as the page shows them and the user's record keeps them."""
    days = f"{settings.profile_days:g}"
    paragraphs = WORDS[view.language]["consent"]["wording"]
    return [each.format(site=view.site, days=days) for each in paragraphs]


def of_check(view: View, settings: Settings) -> HTMLResponse:
    return _render(view.step, view.language, view=view, wording=consent_wording(view, settings))


def of_failure(step: str, status: int, accept_language: str) -> HTMLResponse:
    """With no check to say, the language is the browser's."""
    wanted = re.findall(r"(?:^|,)\s*([a-z]+)", accept_language.lower())
    return _render(step, next((each for each in wanted if each in WORDS), "en"), status)


def _render(step: str, language: str, status: int = 200, **more: object) -> HTMLResponse:
    html = _TEMPLATE.render(
        step=step, language=language, words=WORDS[language], files=f"static/{VERSION}", **more
    )
    return HTMLResponse(html, status, HEADERS)
