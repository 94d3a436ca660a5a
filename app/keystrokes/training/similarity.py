"""Fits the metric that `similar` ranks by.

python -m app.keystrokes.training.similarity klicke.parquet
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from rich.progress import track

from app.keystrokes.sample import Timings
from app.keystrokes.similarity import METRIC_PATH, Floats, summarise
from app.keystrokes.training.importers import IMPORTERS
from app.keystrokes.training.table import Table

# Every fifth typist is left out, for `benchmarks/similar.py`.
HELD_OUT_EVERY = 5
MIN_TYPED_KEYS = 1000
PROFILES_EACH = 8
DIMENSIONS = 12
STEPS = 1500
TYPISTS_A_STEP = 512


def essays(table: Table, *, held_out: bool) -> Iterator[Timings]:
    """Each typist's characters as timings of shape (2, keys), with a gap after each correction."""
    for number, span in enumerate(table.spans()):
        if (number % HELD_OUT_EVERY == 0) != held_out:
            continue
        typed = ~np.isin(table.key[span], ["Backspace", "Enter", "Other"])
        down_ms = table.down_ms[span]
        interval_ms = np.where(np.roll(typed, 1), np.diff(down_ms, prepend=np.nan), np.nan)
        if typed.sum() >= MIN_TYPED_KEYS:
            yield np.array([table.up_ms[span] - down_ms, interval_ms], dtype=np.float32)[:, typed]


def profile_from(text: Timings, samples: int, keys: int, rng: np.random.Generator) -> Timings:
    """Stands in for an enrolment: separate runs of `keys` characters from a stretch of essay."""
    runs = text[:, : text.shape[1] // keys * keys].reshape(2, -1, keys).transpose(1, 0, 2)
    fewest_gaps = np.argsort(np.isnan(runs).sum(axis=(1, 2)) // 2 + rng.random(len(runs)))
    profile: Timings = runs[fewest_gaps[:samples]]
    profile[:, 1, 0] = np.nan
    return profile


def fit_metric(summaries: Floats, rng: np.random.Generator) -> Floats:
    """A linear map under which a typist's other profile is nearer than other typists' are.

    `summaries` has the shape (typists, profiles, statistics). Within-typist whitening gives the
    start, and neighbourhood components analysis refines it for the top of the ranking.
    """
    flat = summaries.reshape(-1, summaries.shape[2])
    within = (summaries - summaries.mean(axis=1, keepdims=True)).reshape(flat.shape)
    variances, axes = np.linalg.eigh(np.cov(within.T))
    whiten = axes / np.sqrt(variances + 1e-5)
    points = torch.tensor((summaries - flat.mean(axis=0)) @ whiten, dtype=torch.float32)
    _, telling = np.linalg.eigh(np.cov(points.mean(dim=1).numpy().T))
    mapping = torch.tensor(telling[:, -DIMENSIONS:] / 8, dtype=torch.float32, requires_grad=True)
    sharpness = torch.tensor(8.0, requires_grad=True)
    optimiser = torch.optim.Adam([mapping], lr=1e-3)
    optimiser.add_param_group({"params": [sharpness], "lr": 0.03})
    for _ in track(range(STEPS), "Fitting"):
        typists = rng.permutation(len(points))[:TYPISTS_A_STEP]
        first, second = (points[typists, i] @ mapping for i in rng.permutation(points.shape[1])[:2])
        logits = -sharpness * torch.log1p(torch.cdist(first, second) ** 2)
        loss = torch.nn.functional.cross_entropy(logits, torch.arange(len(typists)))
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
    return np.asarray(whiten @ mapping.detach().numpy())


def _summaries(essay: Timings, rng: np.random.Generator) -> list[Floats]:
    stretches = np.array_split(essay, PROFILES_EACH, axis=1)
    return [
        summarise(profile_from(text, int(rng.integers(5, 16)), int(rng.integers(10, 26)), rng))
        for text in stretches
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description="Fits the metric that `similar` ranks by.")
    parser.add_argument("klicke", type=Path, help="klicke.parquet, or a folder of published files")
    parser.add_argument("--out", type=Path, default=METRIC_PATH)
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    texts = list(essays(IMPORTERS["klicke"](arguments.klicke), held_out=False))
    summaries = np.array([_summaries(essay, rng) for essay in track(texts, "Summarising")])
    rows = ",\n".join(json.dumps(row) for row in fit_metric(summaries, rng).round(4).tolist())
    arguments.out.write_text(f"[\n{rows}\n]\n")


if __name__ == "__main__":
    main()
