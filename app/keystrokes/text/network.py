"""The network: each key votes on its typist's traits, and two sets of votes give a score.

A summary is `[2, TRAITS]`: each trait's weighted votes, and their weights. So summaries add up to
a person's template, and a trait that nobody typed says nothing.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, softplus

from app.keystrokes.text import features
from app.keystrokes.text.features import CODES, EDGE, NUMBERS, Usual

WIDTH = 128
_LAYERS = 2
COMMON_PAIRS = 120
# Every key votes on the shared traits. Each key, and each common pair, also has two of its own.
_SHARED = 96
TRAITS = _SHARED + 2 * EDGE + 2 * COMMON_PAIRS
# Each group of traits gives a score, and a small head joins those.
_GROUPS = (_SHARED // 3, _SHARED // 3, _SHARED // 3, 2 * EDGE, 2 * COMMON_PAIRS)
_HEAD = 16
_ROW = [*(3 * traits for traits in _GROUPS), _HEAD]
# For a key's two traits and its pair's two: the number that a vote needs, and that it starts from.
_NEEDS = torch.tensor([features.HAS_HOLD, features.HAS_INTERVAL]).repeat_interleave(2)
_STARTS = torch.tensor(
    [features.OWN_HOLD, features.NEXT_FLIGHT, features.OWN_INTERVAL, features.FLIGHT]
)
_START_SIZES = torch.tensor([1.5, 0.3, 1.5, 0.3])


class Votes(NamedTuple):
    """`summaries` is `[text, 2, TRAITS]`. `fingers` is the log-odds that a finger set each hold."""

    summaries: Tensor
    fingers: Tensor


class Network(nn.Module):
    """A score is nearly a dot product of two rows, so one answer meets 500 people in one pass."""

    usual_holds: Tensor
    usual_intervals: Tensor
    pair_places: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("usual_holds", torch.zeros(CODES))
        self.register_buffer("usual_intervals", torch.zeros(CODES**2))
        # Each pair's place among the common ones, or COMMON_PAIRS.
        self.register_buffer("pair_places", torch.zeros(CODES**2, dtype=torch.int64))
        self.embed_numbers = nn.Linear(NUMBERS, WIDTH)
        self.embed_pairs = nn.Parameter(torch.zeros(CODES**2, WIDTH + 2 * _SHARED))
        self.blocks = nn.Sequential(*(_Block() for _ in range(_LAYERS)))
        self.shared_votes = nn.Linear(WIDTH, 2 * _SHARED)
        self.own_votes = nn.Linear(WIDTH, 9)
        self.of_template, self.of_answer = _Estimate(fills_in=True), _Estimate(fills_in=False)
        self.trait_scales = nn.Parameter(torch.zeros(TRAITS))
        self.trait_offsets = nn.Parameter(torch.zeros(TRAITS))
        self.head_in = nn.Linear(len(_GROUPS), _HEAD)
        self.head_out = nn.Linear(_HEAD, 1)
        nn.init.normal_(self.embed_numbers.weight, std=0.13)
        for votes in (self.shared_votes, self.own_votes):
            votes.weight.data *= 0.3

    @property
    def usual(self) -> Usual:
        return Usual(self.usual_holds.numpy(), self.usual_intervals.numpy())

    def forward(self, numbers: Tensor, pairs: Tensor) -> Votes:
        """The votes of texts of one length, from their `Features`."""
        state = self.embed_numbers(numbers)
        of_pair = embedding(pairs, self.embed_pairs.to(state.dtype))
        context, more_weight, more_vote = of_pair.split([WIDTH, _SHARED, _SHARED], dim=-1)
        state = self.blocks(state + context).relu()

        weights, votes = self.shared_votes(state).chunk(2, dim=-1)
        weights = (weights + more_weight - 3).sigmoid()
        votes = weights * votes * (1 + more_vote)
        shared = torch.stack([3 * votes.sum(dim=1), weights.sum(dim=1)], dim=1).float()

        # These votes start from the timing itself, which the network need only correct.
        own = self.own_votes(state).float()
        weights = softplus(own[..., :4] - 1) * numbers.index_select(-1, _NEEDS)
        votes = own[..., 4:8] + numbers.index_select(-1, _STARTS) * _START_SIZES
        of_keys, of_pairs = torch.stack([weights * votes, weights], dim=1).chunk(2, dim=-1)
        parts = [
            shared,
            _sums_by_place(of_keys, pairs % CODES, EDGE),
            _sums_by_place(of_pairs, self.pair_places[pairs], COMMON_PAIRS),
        ]
        return Votes(torch.cat(parts, dim=-1), own[..., 8])

    def template_rows(self, templates: Tensor) -> Tensor:
        """`[person, 2, TRAITS]` as the first argument of `score`."""
        means, known, sharpness, head = self.of_template(templates)
        terms = torch.stack([means, means * means, known], dim=-1) * sharpness[..., None]
        return torch.cat([terms.flatten(1), head], dim=1)

    def answer_rows(self, summaries: Tensor) -> Tensor:
        """`[text, 2, TRAITS]` as the second argument of `score`."""
        means, known, sharpness, head = self.of_answer(summaries)
        rest = 0.35 * known * (1 + self.trait_offsets) - means * means / 2
        sharpness = 0.36 * sharpness * self.trait_scales.exp()
        terms = torch.stack([means, -known / 2, rest], dim=-1) * sharpness[..., None]
        return torch.cat([terms.flatten(1), head], dim=1)

    def score(self, template_rows: Tensor, answer_rows: Tensor) -> Tensor:
        """`[person, text]`: the log-odds that the person typed the text.

        For a normal trait with estimates m and n, known to shares p and q, the log-odds are about
        (m n - q m² / 2 - p n² / 2 + p q / 2) / (1 - p q). The rows hold each side's factors.
        """
        *people, of_person = template_rows.split(_ROW, dim=1)
        *texts, of_text = answer_rows.split(_ROW, dim=1)
        groups = torch.stack([a @ b.T for a, b in zip(people, texts, strict=True)], dim=-1)
        hidden = self.head_in(groups / 2) + of_person[:, None] + of_text
        scores: Tensor = groups.sum(dim=-1) + 3 * self.head_out(hidden.relu())[..., 0]
        return scores


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.from_key = nn.Linear(WIDTH, WIDTH)
        self.from_text = nn.Linear(WIDTH, WIDTH, bias=False)
        self.output = nn.Linear(WIDTH, WIDTH)

    def forward(self, state: Tensor) -> Tensor:
        hidden = self.from_key(state) + self.from_text(state.mean(dim=1, keepdim=True))
        update: Tensor = self.output(hidden.relu_())
        return state + update


class _Estimate(nn.Module):
    """From sums of votes to each trait's estimate, and to how well it is known, from 0 to 1.

    With `fills_in` it also guesses at the traits that have no votes.
    """

    def __init__(self, fills_in: bool) -> None:
        super().__init__()
        self.fills_in = fills_in
        self.log_drifts = nn.Parameter(torch.full((TRAITS,), -1.0))
        self.sharpening = nn.Parameter(torch.zeros(TRAITS))
        self.from_means = nn.Linear(TRAITS, WIDTH)
        self.from_known = nn.Linear(TRAITS, WIDTH, bias=False)
        self.output = nn.Linear(WIDTH, TRAITS + _HEAD)
        self.output.weight.data *= 0.1

    def forward(self, sums: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        # However much was typed, a trait is known only as well as it holds from day to day.
        means, known = (sums / (1 + sums[:, 1:] * (1 + self.log_drifts.exp()))).unbind(dim=1)
        # Traits go together, so each estimate gains from the others.
        hidden = self.from_means(means) + self.from_known(known / 8)
        change, head = self.output(hidden.relu()).split([TRAITS, _HEAD], dim=1)
        means = means + (change if self.fills_in else change * known)
        return means, known, 1 / (1 - known * self.sharpening.sigmoid()), head


def _sums_by_place(values: Tensor, places: Tensor, count: int) -> Tensor:
    """Adds `[text, 2, key, trait]` up by each key's place. Place `count` is dropped."""
    sums = values.new_zeros(len(values), 2, count + 1, values.shape[-1])
    sums = sums.scatter_add(2, places[:, None, :, None].expand_as(values), values)
    return sums[:, :, :count].flatten(2)
