"""A summary as one flat array: the network's sums of votes, and then counts of what was typed.

Every number in it adds up, so a template is a weighted sum of summaries, laid out the same way.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from app.keystrokes.sample import Floats
from app.keystrokes.text.features import HAS_HOLD, HAS_INTERVAL, codes_of, features_of
from app.keystrokes.text.network import TRAITS, Network
from app.keystrokes.text.scorer import TypedText

# Where the counts are: of all keys, of known intervals, and of holds that a finger set.
KEYS, INTERVALS, OWN_HOLDS = range(2 * TRAITS, 2 * TRAITS + 3)
SIZE = OWN_HOLDS + 1

# Keys in one pass: about 20 MB.
_KEYS_AT_ONCE = 5_000


@torch.inference_mode()
def summarise(network: Network, typed: Sequence[TypedText]) -> Floats:
    """`[text, SIZE]`. Texts of one length go through the network together."""
    by_length = defaultdict(list)
    for place, each in enumerate(typed):
        by_length[len(each.text)].append(place)
    summaries = np.empty((len(typed), SIZE), np.float32)
    for keys, places in by_length.items():
        step = _KEYS_AT_ONCE // keys + 1
        for start in range(0, len(places), step):
            part = places[start : start + step]
            codes = codes_of("".join(typed[at].text for at in part)).reshape(-1, keys)
            timings = np.array([typed[at].timings for at in part], np.float32)
            features = features_of(codes, timings, network.usual)
            votes, fingers = network(*map(torch.from_numpy, features))
            own_holds = fingers.sigmoid().numpy() * features.numbers[..., HAS_HOLD]
            summaries[part, :KEYS] = votes.flatten(1).numpy()
            summaries[part, KEYS] = keys
            summaries[part, INTERVALS] = features.numbers[..., HAS_INTERVAL].sum(axis=1)
            summaries[part, OWN_HOLDS] = own_holds.sum(axis=1)
    return as_stored(summaries)


def votes_of(summaries: Floats) -> Tensor:
    """`[text, 2, TRAITS]`, as the network takes them."""
    return torch.from_numpy(summaries[:, :KEYS].astype(np.float32)).view(-1, 2, TRAITS)


def as_stored(summaries: Floats) -> Floats:
    """Rounded to float16, so that a score is the same before and after storing."""
    most = np.finfo(np.float16).max
    return summaries.clip(-most, most).astype(np.float16).astype(np.float32)
