"""A network, its calibration and a similarity metric, kept as three files of numbers."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from pydantic import ValidationError

from app.errors import Invalid
from app.keystrokes.calibration import Calibration, Kind
from app.keystrokes.evidence import Evidence, Field, Scores
from app.keystrokes.password.leaning import samples_for_device
from app.keystrokes.password.network import Network, Reading
from app.keystrokes.password.similarity import METRIC_FILE, SHIPPED, Floats, load_metric
from app.keystrokes.sample import INTERVAL, Input, Timings
from app.keystrokes.scale import Scale

WEIGHTS_FILE = "network.npz"
CALIBRATION_FILE = "calibration.json"


class Probes(NamedTuple):
    """One field of many logins. Both arrays are `[sample, 2, key]`, oldest sample first."""

    input: Input
    enrolled: Timings
    timings: Timings


@dataclass(frozen=True)
class Model:
    """Says how much likelier a typing is from a profile's owner than from someone else."""

    network: Network
    calibration: Calibration
    metric: Floats

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """Reads a folder that `save` wrote, by default the shipped one. Raises Invalid."""
        # A login's matrices are too small to gain from threads, which would only slow other logins.
        torch.set_num_threads(1)
        folder = path or SHIPPED
        try:
            weights = (folder / WEIGHTS_FILE).read_bytes()
            measured = (folder / CALIBRATION_FILE).read_bytes()
        except OSError as error:
            raise Invalid(
                f"{error.filename}: {error.strerror}; "
                "a model is the folder that `watchword model train` writes"
            ) from None
        try:
            network = Network.from_bytes(weights)
            calibration = Calibration.model_validate_json(measured)
        except Invalid as error:
            raise Invalid(f"{folder / WEIGHTS_FILE}: {error}") from None
        except ValidationError as error:
            first = error.errors()[0]
            place = "".join(f"{part}: " for part in first["loc"])
            raise Invalid(f"{folder / CALIBRATION_FILE}: {place}{first['msg']}") from None
        if hashlib.sha256(weights).hexdigest() != calibration.weights_sha256:
            raise Invalid(
                f"{folder / WEIGHTS_FILE} is damaged, or {CALIBRATION_FILE} is for other weights"
            )
        return cls(network, calibration, load_metric(folder))

    def save(self, folder: Path) -> None:
        """Writes every file in full before any replaces an earlier one. Raises Invalid."""
        rows = ",\n".join(json.dumps(row) for row in self.metric.round(4).tolist())
        files = {
            WEIGHTS_FILE: self.network.to_bytes(),
            CALIBRATION_FILE: f"{self.calibration.model_dump_json(indent=1)}\n".encode(),
            METRIC_FILE: f"[\n{rows}\n]\n".encode(),
        }
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for name, content in files.items():
                (folder / f"{name}.partial").write_bytes(content)
            for name in files:
                (folder / f"{name}.partial").replace(folder / name)
        except OSError as error:
            raise Invalid(f"{error.filename or folder}: {error.strerror}") from None

    def weigh_probes(self, enrolled: Timings, probes: Timings, input: Input) -> list[Evidence]:
        """The evidence of each probe on its own.

        Both arrays are `[sample, 2, key]`, stacked from `timings_of`, oldest sample first.
        """
        return self.weigh_many([Probes(input, enrolled, probes)])

    def weigh(self, fields: Sequence[Field]) -> Evidence:
        """The joint evidence of one login's fields, each scored mainly against its own device."""
        [evidence] = self.weigh_many(
            [
                Probes(it.input, samples_for_device(it.enrolled, it.same_device), it.probe[None])
                for it in fields
            ]
        )
        return evidence

    def weigh_many(self, fields: Sequence[Probes]) -> list[Evidence]:
        """The evidence of each login. Its fields' scores add up, on a scale that fits the sum."""
        readings = [self.network.read(field.enrolled, field.timings) for field in fields]
        scored = zip(*(reading.scores.tolist() for reading in readings), strict=True)
        logins = zip(*map(_kinds, fields, readings), strict=True)
        return [
            Evidence(scale.log_ratio(sum(scores)), quantiles)
            for scores, (scale, quantiles) in zip(scored, map(self._scale_of, logins), strict=True)
        ]

    @cached_property
    def _scale_of(self) -> Callable[[tuple[Kind, ...]], tuple[Scale, Scores]]:
        """Logins come in few kinds, and finding a kind's scale takes as long as scoring."""

        @lru_cache(maxsize=20_000)
        def find(kinds: tuple[Kind, ...]) -> tuple[Scale, Scores]:
            scale = self.calibration.scale(kinds)
            return scale, scale.impostor_quantiles()

        return find


def _kinds(field: Probes, reading: Reading) -> list[Kind]:
    """Each probe's kind, rounded so that there are few."""
    size, spread = len(field.enrolled), round(reading.spread * 50) / 50
    # A key whose interval is usually missing makes the phrase that much shorter.
    keys = 1 + round(np.count_nonzero(np.isfinite(field.enrolled[:, INTERVAL])) / size)
    shares = reading.own_holds.tolist()
    return [Kind(field.input, keys, size, round(share, 1), spread) for share in shares]
