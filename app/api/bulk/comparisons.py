"""Scores with nothing stored."""

from typing import Annotated

from fastapi import Request

from app.api.bodies import ReadInPool
from app.api.dependencies import KeystrokesCaller
from app.api.examples import examples
from app.api.gate import keyed_router
from app.api.keystroke_examples import COMPARISON
from app.api.lanes import Pool
from app.jobs.pool import in_process
from app.services.typists.comparisons import Comparison, ComparisonRequest, prepare, score

router = keyed_router("Keystrokes")


@router.post("/comparisons", summary="Score samples, and store nothing")
async def compare(
    body: Annotated[ComparisonRequest, ReadInPool, examples(owner_and_stranger=COMPARISON)],
    _: KeystrokesCaller,
    pool: Pool,
    request: Request,
) -> Comparison:
    """Each probe gets the ratio that a verification against this enrolment would give."""
    async with pool.bulk.turn():
        return await score(request.state.models, await in_process(prepare, body))
