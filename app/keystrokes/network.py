"""The network: features in, the log-odds that the probe is the owner's out."""

import io
from typing import Self
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np
import torch
from torch import Tensor, nn

from app.errors import Invalid
from app.keystrokes.calibration import Scores
from app.keystrokes.features import KEY_FEATURES, PHRASE_FEATURES, WINDOW, Floats, compare
from app.keystrokes.sample import Timings

WIDTH = 64

# Enrolled samples times probes times keys in one pass: about 30 MB of features in the making.
_KEYS_COMPARED_AT_ONCE = 200_000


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
        # Views, in order of use, which follow the weights as they are loaded or trained.
        self._linears = [
            (it.weight.detach().numpy().T, 0 if it.bias is None else it.bias.detach().numpy())
            for it in self.modules()
            if isinstance(it, nn.Linear)
        ]

    def forward(self, keys: Tensor, phrase: Tensor) -> Tensor:
        """One score for each probe of a `Features`."""
        state = self.embed_key(keys) + self.embed_phrase(phrase).unsqueeze(-2)
        pooled = self.blocks(state).mean(dim=-2)
        score: Tensor = self.head(torch.cat([pooled, phrase], dim=-1))
        return score.squeeze(-1)

    def score(self, enrolled: Timings, probes: Timings) -> Scores:
        """The uncalibrated score of each probe. Both arrays are `[sample, 2, key]`."""
        scores = np.empty(len(probes))
        step = max(1, _KEYS_COMPARED_AT_ONCE // (WINDOW * enrolled.shape[-1]))
        for start in range(0, len(probes), step):
            features = compare(enrolled, probes[start : start + step])
            scores[start : start + step] = self._infer(*features)
        return scores

    def _infer(self, keys: Floats, phrase: Floats) -> Floats:
        """`forward` in numpy. On one login, torch's dispatch takes longer than its arithmetic."""
        linears = iter(self._linears)

        def next_linear(inputs: Floats) -> Floats:
            weights, bias = next(linears)
            outputs: Floats = inputs @ weights
            outputs += bias
            return outputs

        def mean_over_keys(state: Floats) -> Floats:
            mean: Floats = state.sum(axis=-2, keepdims=True) / state.shape[-2]
            return mean

        phrase = phrase[..., None, :]
        state = next_linear(keys) + next_linear(phrase)
        for _ in self.blocks:
            hidden = next_linear(state) + next_linear(mean_over_keys(state))
            state += next_linear(np.maximum(hidden, 0))
        hidden = next_linear(np.concatenate([mean_over_keys(state), phrase], axis=-1))
        return next_linear(np.maximum(hidden, 0))[..., 0, 0]

    def to_bytes(self) -> bytes:
        """The weights as an `.npz` archive. It has no dates, so equal weights give equal bytes."""
        content = io.BytesIO()
        with ZipFile(content, "w") as archive:
            for name, weights in self.state_dict().items():
                with archive.open(ZipInfo(f"{name}.npy"), "w") as file:
                    np.save(file, weights.numpy())
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """The reverse of `to_bytes`. It unpickles nothing. Raises Invalid."""
        try:
            with np.load(io.BytesIO(content), allow_pickle=False) as archive:
                state = {name: torch.from_numpy(archive[name]) for name in archive}
            network = cls(layers=sum(name.endswith(".output.bias") for name in state))
            network.load_state_dict(state)
        except (BadZipFile, EOFError, RuntimeError, TypeError, ValueError):
            raise Invalid("not weights for this version's network; train the model again") from None
        if not all(weights.isfinite().all() for weights in state.values()):
            raise Invalid("some weights are not finite; train the model again")
        return network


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
