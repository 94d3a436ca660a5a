"""Enrolling samples. The server screens a few itself, and the pool screens many."""

from typing import Annotated

from anyio import to_thread
from fastapi import Request

from app.api.bodies import ReadInPool
from app.api.dependencies import KeystrokesCaller, MaybeRetry
from app.api.examples import examples
from app.api.gate import keyed_router
from app.api.keystroke_examples import ENROLLMENT
from app.api.lanes import Pool
from app.api.problems import documented
from app.api.user_paths import UserId
from app.errors import Conflict
from app.services.typists import enrollments
from app.validation import Unread

router = keyed_router("Keystrokes")


@router.post("/users/{user}/enrollments", summary="Enrol samples", responses=documented(Conflict))
async def enroll(
    user: UserId,
    body: Annotated[enrollments.EnrollmentRequest, ReadInPool, examples(five_samples=ENROLLMENT)],
    caller: KeystrokesCaller,
    pool: Pool,
    retry: MaybeRetry,
    request: Request,
) -> enrollments.Enrollment:
    """Send only typing that you know is the owner's: a password alone does not show that."""
    run = pool.bulk.run if isinstance(body, Unread) else to_thread.run_sync
    prepared = await run(enrollments.prepare, caller, user, body)
    arguments = caller, request.state.models, user, prepared, retry, caller.arrived_at
    return await to_thread.run_sync(enrollments.enroll, *arguments)
