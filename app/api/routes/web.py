"""The playground and the recorder. They need no key."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

FOLDER = Path(__file__).parents[2] / "web"

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

router = APIRouter(include_in_schema=False)


@router.get("/")
async def playground() -> FileResponse:
    headers = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"}
    return FileResponse(FOLDER / "index.html", headers=headers | {"Cache-Control": "no-cache"})


@router.get("/recorder.js")
async def recorder() -> FileResponse:
    headers = {"Access-Control-Allow-Origin": "*", "Cache-Control": "max-age=3600"}
    return FileResponse(FOLDER / "recorder.js", headers=headers, media_type="text/javascript")
