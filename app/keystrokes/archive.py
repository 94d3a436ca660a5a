"""A network's weights as an `.npz` archive: numbers only, so reading one runs no code."""

import io
from collections.abc import Callable
from typing import TypeVar
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np
import torch
from torch import Tensor, nn

from app.errors import Invalid

Network = TypeVar("Network", bound=nn.Module)


def write_weights(network: nn.Module) -> bytes:
    """The archive has no dates, so equal weights give equal bytes."""
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, weights in network.state_dict().items():
            with archive.open(ZipInfo(f"{name}.npy"), "w") as file:
                np.save(file, weights.numpy())
    return content.getvalue()


def read_weights(content: bytes, build: Callable[[dict[str, Tensor]], Network]) -> Network:
    """Fills the network that `build` makes for these weights. Raises Invalid."""
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            state = {name: torch.from_numpy(archive[name]) for name in archive}
        network = build(state)
        network.load_state_dict(state)
    except (BadZipFile, EOFError, KeyError, RuntimeError, TypeError, ValueError):
        raise Invalid(
            "damaged, or not weights for this version's network; train the model again"
        ) from None
    if not all(weights.isfinite().all() for weights in state.values()):
        raise Invalid("some weights are not finite; train the model again")
    return network
