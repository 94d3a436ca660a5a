"""Where a profile's samples came from, and which of them a full profile drops."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# A profile of either model is ready at this many samples.
REQUIRED_SAMPLES = 5


class Source(NamedTuple):
    """Where a sample was typed, and whether another factor vouched for it."""

    device_id: str | None
    confirmed: bool


NO_DEVICE = Source(None, confirmed=True)


def typed_on(sources: Sequence[Source], device_id: str | None) -> NDArray[np.bool_]:
    """Which samples came from this device. Those that named none match no device."""
    if device_id is None:
        return np.zeros(len(sources), bool)
    return np.array([source.device_id == device_id for source in sources], bool)


def dispensable(
    sources: Sequence[Source], spared_samples: int, spared_sources: int
) -> Iterator[int]:
    """The samples that a full profile may drop, oldest first.

    Sparing the latest few of its latest sources keeps a busy laptop from pushing out the desk's
    keyboard, and accepts from pushing out all that a factor confirmed.
    """
    room = dict.fromkeys(list(dict.fromkeys(reversed(sources)))[:spared_sources], spared_samples)
    left = Counter(sources)
    for index, source in enumerate(sources):
        if left[source] > room.get(source, 0):
            left[source] -= 1
            yield index
