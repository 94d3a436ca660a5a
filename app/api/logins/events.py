"""The feed of events."""

from typing import Annotated

from fastapi import Query

from app.api.audit import AUDITED
from app.api.dependencies import AdminCaller
from app.api.gate import keyed_router
from app.services import events

router = keyed_router("Events")


@router.get(
    "/events",
    summary="Read the feed of events",
    response_model_exclude_none=True,
    dependencies=[AUDITED],
)
def read_events(
    caller: AdminCaller,
    after: Annotated[
        str, Query(pattern="^[0-9]{0,18}$", description="The `next` of the page before.")
    ] = "",
    limit: Annotated[int, Query(ge=1, le=events.MAX_PAGE)] = 100,
    latest: Annotated[bool, Query(description="Skip to the last `limit` events.")] = False,
) -> events.Events:
    """Polling with `next` gives every event once. Needs the `admin` scope."""
    return events.read_feed(caller, int(after or 0), limit, latest=latest)
