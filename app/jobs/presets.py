"""Has the pool prove the presets of phrases, so that listing them never waits for that."""

import asyncio

import structlog

from app.jobs.pool import in_process
from app.services.presets import Figures, measure_phrases
from app.settings import Settings

log = structlog.get_logger()

figures: Figures = {}
"""What this server has had proven, in case the cache folder could not keep it."""
wanted = asyncio.Event()
"""Set it when a corpus has come since the start."""


async def keep_measured(settings: Settings) -> None:
    while True:
        try:
            figures.update(await in_process(measure_phrases, settings))
        except Exception:  # No corpus may stop the server. The next listing tries again.
            log.exception("presets_not_measured")
        wanted.clear()
        await wanted.wait()
