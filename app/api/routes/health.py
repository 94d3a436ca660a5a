"""Routes for load balancers and Prometheus. They need no key."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel

from app import metrics
from app.api.problems import documented
from app.errors import Unavailable
from app.store import DatabaseDown, estimates

router = APIRouter(tags=["Health"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/healthz", summary="Is the process alive?")
async def healthz() -> Health:
    return Health()


@router.get("/readyz", summary="Can it answer requests?", responses=documented(Unavailable))
async def readyz(request: Request) -> Health:
    """503 while the database is down, is not migrated, or has another secret."""
    await request.state.gate.ask(estimates.queue_depth)
    return Health()


@router.get("/metrics", include_in_schema=False)
async def scrape(request: Request) -> Response:
    try:
        depth = await request.state.gate.ask(estimates.queue_depth)
    except DatabaseDown:
        depth = {}  # An outage is when the other metrics matter most.
    return Response(metrics.render(depth), media_type=CONTENT_TYPE_LATEST)
