"""The network: features in, the log-odds that the probe is the owner's out."""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from app.keystrokes.archive import read_weights, write_weights
from app.keystrokes.evidence import Scores
from app.keystrokes.password.features import KEY_FEATURES, PHRASE_FEATURES, WINDOW, compare
from app.keystrokes.sample import Timings

WIDTH = 64

# Enrolled samples times probes times keys in one pass: about 30 MB of features in the making.
_KEYS_COMPARED_AT_ONCE = 200_000


class Reading(NamedTuple):
    """For each probe: its uncalibrated score, and the share of its holds that tell of the typist.

    That share comes in tenths: 1 on a desk keyboard, 0 if the device sets every hold or sends none.
    """

    scores: Scores
    own_holds: Scores


class Network(nn.Module):
    """Weighs each key in the light of its neighbours and of the whole phrase, then pools the keys.

    No weight belongs to a position, so one network serves phrases of any length.
    """

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.embed_key = nn.Linear(KEY_FEATURES, WIDTH)
        self.embed_phrase = nn.Linear(PHRASE_FEATURES, WIDTH)
        self.blocks = nn.Sequential(*(_Block() for _ in range(layers)))
        self.head = nn.Sequential(
            nn.Linear(WIDTH + PHRASE_FEATURES, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, 1)
        )
        self.whose_hold = nn.Linear(WIDTH, 1)

    def forward(self, keys: Tensor, phrase: Tensor) -> tuple[Tensor, Tensor]:
        """Log-odds for a `Features`: that each probe is the owner's, and each hold a finger's."""
        state = self.blocks(self.embed_key(keys) + self.embed_phrase(phrase).unsqueeze(-2))
        score = self.head(torch.cat([state.mean(dim=-2), phrase], dim=-1))
        return score.squeeze(-1), self.whose_hold(state).squeeze(-1)

    @torch.inference_mode()
    def read(self, enrolled: Timings, probes: Timings) -> Reading:
        """What the network makes of each probe. Both arrays are `[sample, 2, key]`."""
        scores, own_holds = np.empty((2, len(probes)))
        step = max(1, _KEYS_COMPARED_AT_ONCE // (WINDOW * enrolled.shape[-1]))
        for start in range(0, len(probes), step):
            part = slice(start, start + step)
            features = compare(enrolled, probes[part])
            owners, fingers = self(*map(torch.from_numpy, features))
            scores[part] = owners.numpy()
            own_holds[part] = (fingers.sigmoid().numpy() * features.has_hold).mean(axis=-1)
        return Reading(scores, own_holds.round(1))

    def to_bytes(self) -> bytes:
        return write_weights(self)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """The reverse of `to_bytes`. Raises Invalid."""
        return read_weights(
            content, lambda state: cls(layers=sum(name.endswith(".output.bias") for name in state))
        )


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.from_key = nn.Linear(WIDTH, 2 * WIDTH)
        self.from_phrase = nn.Linear(WIDTH, 2 * WIDTH, bias=False)
        self.output = nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, state: Tensor) -> Tensor:
        hidden = self.from_key(state) + self.from_phrase(state.mean(dim=-2, keepdim=True))
        update: Tensor = self.output(hidden.relu_())
        return state + update
