"""Fits the metric that `similar` ranks by."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from app.errors import Invalid
from app.keystrokes.password.similarity import Floats, summarise
from app.keystrokes.sample import Timings
from app.keystrokes.training.checks import check_rows
from app.keystrokes.training.pairs import as_timings
from app.keystrokes.training.progress import Track, untracked
from app.keystrokes.training.table import Table

# Every fifth typist is left out, for `benchmarks/similar.py`.
HELD_OUT_EVERY = 5
MIN_TYPED_KEYS = 1000
MIN_TEXTS = 20
COMMON_PAIRS = 50
DIMENSIONS = 12
STEPS = 1500
TYPISTS_A_STEP = 512


@dataclass(frozen=True)
class Text:
    """A stretch of one typist's characters: their code points, and timings of shape (2, keys)."""

    characters: NDArray[np.int64]
    timings: Timings

    def halves(self) -> list["Text"]:
        parts = np.array_split(self.characters, 2), np.array_split(self.timings, 2, axis=1)
        return [Text(*part) for part in zip(*parts, strict=True)]

    def runs(self, samples: int, keys: int, rng: np.random.Generator) -> Timings:
        """A profile whose samples are separate runs of characters, with the fewest corrections."""
        whole = self.timings[:, : len(self.characters) // keys * keys]
        runs = whole.reshape(2, -1, keys).transpose(1, 0, 2)
        order = np.argsort(np.isnan(runs).sum(axis=(1, 2)) // 2 + rng.random(len(runs)))
        profile: Timings = runs[order[:samples]]
        profile[:, 1, 0] = np.nan
        return profile

    def phrase(self, samples: int, keys: int, rng: np.random.Generator) -> Timings:
        """A profile that repeats one made-up phrase, as a real one does.

        Each position is a pair of letters that the text has often, and each sample takes another
        of the times it was typed, as far as they go round.
        """
        starts = np.flatnonzero(np.isfinite(self.timings[0, :-1] + self.timings[1, 1:]))
        pairs = self.characters[starts] << 21 | self.characters[starts + 1]
        distinct, counts = np.unique(pairs, return_counts=True)
        chosen = rng.permutation(distinct[np.argsort(-counts, kind="stable")[:COMMON_PAIRS]])
        typed_at = np.column_stack(
            [
                np.resize(rng.permutation(starts[pairs == p]), samples)
                for p in np.resize(chosen, keys)
            ]
        )
        holds, intervals = self.timings[0, typed_at], self.timings[1, typed_at + 1]
        return as_timings(np.stack([holds, intervals], axis=-1))


def essays(table: Table, *, held_out: bool) -> Iterator[Text]:
    """Each typist's characters, with a gap after each correction."""
    for number, span in enumerate(table.spans()):
        if (number % HELD_OUT_EVERY == 0) != held_out:
            continue
        typed = ~np.isin(table.key[span], ["Backspace", "Enter", "Other"])
        down_ms = table.down_ms[span]
        interval_ms = np.where(np.roll(typed, 1), np.diff(down_ms, prepend=np.nan), np.nan)
        timings = np.array([table.up_ms[span] - down_ms, interval_ms], dtype=np.float32)
        if typed.sum() >= MIN_TYPED_KEYS:
            yield Text(np.array([ord(key[0]) for key in table.key[span][typed]]), timings[:, typed])


def learn_metric(table: Table, track: Track = untracked) -> Floats:
    """From a table of free text. Raises Invalid if it has too little."""
    check_rows(table)
    rng, texts = np.random.default_rng(0), list(essays(table, held_out=False))
    if len(texts) < MIN_TEXTS:
        raise Invalid(
            f"the similarity metric needs {MIN_TEXTS} free texts of {MIN_TYPED_KEYS} keys or more,"
            f" besides every fifth, which is held out; the table has {len(texts)}"
        )
    summaries = np.array([_summaries(essay, rng) for essay in track(texts, "Summarising")])
    return fit_metric(summaries, rng, track)


def fit_metric(summaries: Floats, rng: np.random.Generator, track: Track = untracked) -> Floats:
    """A linear map under which a typist's other text is nearer than other typists' texts are.

    `summaries` has the shape (typists, 2 texts, profiles, statistics). Within-typist whitening
    gives the start, and neighbourhood components analysis refines it for the top of the ranking.
    """
    flat = summaries.reshape(-1, summaries.shape[-1])
    within = (summaries - summaries.mean(axis=(1, 2), keepdims=True)).reshape(flat.shape)
    variances, axes = np.linalg.eigh(np.cov(within.T))
    whiten = axes / np.sqrt(variances + 1e-5)
    points = torch.tensor((summaries - flat.mean(axis=0)) @ whiten, dtype=torch.float32)
    _, telling = np.linalg.eigh(np.cov(points.mean(dim=(1, 2)).numpy().T))
    mapping = torch.tensor(telling[:, -DIMENSIONS:] / 8, dtype=torch.float32, requires_grad=True)
    sharpness = torch.tensor(8.0, requires_grad=True)
    optimiser = torch.optim.Adam([mapping], lr=1e-3)
    optimiser.add_param_group({"params": [sharpness], "lr": 0.03})
    for _ in track(range(STEPS), "Fitting"):
        typists = rng.permutation(len(points))[:TYPISTS_A_STEP]
        profile = rng.integers(points.shape[2])
        first, second = (points[typists, :, profile] @ mapping).unbind(dim=1)
        logits = -sharpness * torch.log1p(torch.cdist(first, second) ** 2)
        loss = torch.nn.functional.cross_entropy(logits, torch.arange(len(typists)))
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
    return np.asarray(whiten @ mapping.detach().numpy())


def _summaries(essay: Text, rng: np.random.Generator) -> Floats:
    """Of shape (halves, profiles, statistics): both kinds of profile, in several sizes."""

    def summary(half: Text, draw: Callable[..., Timings]) -> Floats:
        return summarise(draw(half, int(rng.integers(5, 16)), int(rng.integers(10, 26)), rng))

    draws = [Text.runs, Text.phrase] * 2
    return np.array([[summary(half, draw) for draw in draws] for half in essay.halves()])
