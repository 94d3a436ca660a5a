"""Has the pool prove the presets of phrases, so that listing them never waits for that."""

import asyncio
from contextlib import suppress

from app.errors import Unavailable
from app.jobs.pool import in_process
from app.services.presets import Figures, measure_phrases
from app.settings import Settings

figures: Figures = {}
"""What this server has had proven, in case the cache folder could not keep it."""
wanted = asyncio.Event()
"""Set it when a corpus has come since the start."""


async def keep_measured(settings: Settings) -> None:
    while True:
        with suppress(Unavailable):
            figures.update(await in_process(measure_phrases, settings))
        wanted.clear()
        await wanted.wait()
