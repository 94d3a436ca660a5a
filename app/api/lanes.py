"""Which share of the process pool a request's work takes."""

import contextlib
from typing import Annotated

from fastapi import Depends, Request

from app.errors import WatchwordError
from app.jobs.pool import Lane
from app.passwords import PRESETS, Recipe
from app.services import passwords
from app.services.caller import Caller
from app.store import Store


class Lanes:
    """Built-in presets have a lane of their own, so slow recipes cannot queue ahead of them."""

    def __init__(self) -> None:
        self.quick, self.open = Lane(2), Lane(6)

    async def warm_up(self, store: Store) -> None:
        """Starts a process now, so that the first request does not wait for its imports."""
        with contextlib.suppress(WatchwordError):
            await self.quick.run(passwords.describe, Caller(store, app_id=0), Recipe())

    def of(self, recipe: Recipe) -> Lane:
        custom = recipe.pipeline or recipe.rules or recipe.exclude or recipe.min_bits
        return self.open if custom or recipe.preset not in (None, *PRESETS) else self.quick


async def _lanes(request: Request) -> Lanes:
    lanes: Lanes = request.state.lanes
    return lanes


Pool = Annotated[Lanes, Depends(_lanes)]
