"""Estimates of a recipe's strength, as jobs."""

from contextlib import suppress
from typing import Annotated

from fastapi import Query, Response

from app.api.bodies import ReadInPool
from app.api.dependencies import MaybeRetry, PasswordsCaller, id_from
from app.api.examples import examples
from app.api.gate import keyed_router
from app.api.lanes import Pool
from app.api.problems import documented
from app.errors import Conflict, Unavailable
from app.jobs import engine
from app.services import estimates
from app.services.estimates import EstimateRequest, Job

router = keyed_router("Strength")

_SVG = "image/svg+xml"
# So that its plot is ready when a reader of the docs page comes to that route.
_QUICK_TO_MEASURE = [{"type": "words", "n": 4, "list": "eff_short"}, {"type": "integers", "n": 2}]

Id = Annotated[str, id_from("estimates")]


@router.post("/estimates", status_code=202)
async def start_estimate(
    caller: PasswordsCaller,
    pool: Pool,
    retry: MaybeRetry,
    response: Response,
    body: Annotated[
        EstimateRequest,
        ReadInPool,
        examples(
            a_pipeline={"pipeline": _QUICK_TO_MEASURE},
            a_preset={"preset": "default", "samples": 100_000},
        ),
    ],
) -> Job:
    """Queues the work and answers at once. Follow `Location` until the job has ended."""
    job = await pool.of(body).run(estimates.submit, caller, body, retry)
    if not caller.store.settings.embedded:
        with suppress(Unavailable):  # It is stored, so a worker will find it all the same.
            await engine.announce(caller.store, [caller.app_id])
    response.headers["Location"] = f"{caller.store.settings.root_path}/v1/estimates/{job.id}"
    return job


@router.get("/estimates/{id}")
def read_estimate(caller: PasswordsCaller, id: Id) -> Job:
    """The job's progress and, once it has succeeded, its result."""
    return estimates.read(caller, id)


@router.delete("/estimates/{id}")
def cancel_estimate(caller: PasswordsCaller, id: Id) -> Job:
    """Stops the job. One that has already ended keeps its figures, and its recipe is dropped."""
    return estimates.cancel(caller, id)


@router.get(
    "/estimates/{id}/plot.svg",
    response_class=Response,
    responses={200: {"content": {_SVG: {"schema": {"type": "string"}}}}} | documented(Conflict),
)
async def plot_estimate(
    caller: PasswordsCaller,
    pool: Pool,
    id: Id,
    summary: Annotated[bool, Query(description="Print the figures below the plot.")] = True,
) -> Response:
    """The posterior over the number of passwords, and the guessing curve."""
    svg = await pool.open.run(estimates.plot, caller, id, summary)
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    return Response(svg, headers=policy, media_type=_SVG)
