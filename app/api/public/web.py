"""The playground, and the scripts that record typing."""

import hashlib
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

FOLDER = Path(__file__).parents[2] / "web"

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

router = APIRouter(include_in_schema=False)


def _version() -> str:
    files = sorted(path for path in FOLDER.rglob("*") if path.is_file())
    return hashlib.sha256(b"\0".join(map(Path.read_bytes, files))).hexdigest()[:12]


VERSION = _version()
_PAGE = (FOLDER / "index.html").read_text("utf-8").replace('"static/', f'"static/{VERSION}/')


class Files(StaticFiles):
    """Browsers keep `<version>/main.js` for good, as an upgrade changes its address."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        name = path.removeprefix(f"{VERSION}/")
        response = await super().get_response(name, scope)
        kept = "no-cache" if name == path else "max-age=31536000, immutable"
        response.headers["Cache-Control"] = kept
        return response


@router.get("/")
async def playground() -> HTMLResponse:
    headers = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"}
    return HTMLResponse(_PAGE, headers=headers | {"Cache-Control": "no-cache"})


@router.get("/recorder.js")
@router.get("/challenge.js")
async def script(request: Request) -> FileResponse:
    """For other sites' login pages."""
    headers = {"Access-Control-Allow-Origin": "*", "Cache-Control": "max-age=3600"}
    name = request.scope["route"].path.removeprefix("/")
    return FileResponse(FOLDER / name, headers=headers, media_type="text/javascript")
