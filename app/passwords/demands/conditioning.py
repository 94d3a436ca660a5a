"""A pattern's distribution, given that every demand accepts the password.

That is what drawing until a password complies would give. The figures need the rate at which draws
comply, which is counted if possible, else found by listing, and else measured.
"""

import hashlib
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count as count_up
from typing import NamedTuple

from app.errors import Invalid
from app.passwords.budget import ANALYSIS_WORK, REQUEST_WORK, ROW, Budget, OverBudget
from app.passwords.demands.counting import Count
from app.passwords.demands.demand import Demand, accepted, unproven
from app.passwords.demands.kinds import MaxLength, MinLength
from app.passwords.demands.narrowing import narrowed
from app.passwords.demands.rules import Rules
from app.passwords.logarithms import log2_sum, round_down
from app.passwords.patterns.drawing import draw
from app.passwords.patterns.histogram import Histogram
from app.passwords.patterns.lengths import length_chances
from app.passwords.patterns.likeliest import Search
from app.passwords.patterns.listing import listable_bits, outputs
from app.passwords.patterns.pattern import Pattern
from app.passwords.patterns.proof import prove
from app.passwords.patterns.slots import Slots
from app.passwords.patterns.table import Table
from app.passwords.randomness import Randomness
from app.passwords.rows import Rows, batch_size

HOPELESS = 1e-4
"""Redrawing is refused where a smaller share of the draws is kept."""
DIRECT_BELOW = 0.1
"""Where more of the draws than this are kept, redrawing is quicker than drawing from a count."""
TRIALS = (20_000, 200_000)
"""The second round is for a rate that the first leaves uncertain by more than `CLOSE_BITS`."""
CLOSE_BITS = 0.005
FEWEST_KEPT = 20
"""With fewer, the rate is too uncertain to be of use."""
RISK = 1e-9 / len(TRIALS)
"""For each round, the chance that the true rate is below its lower bound; likewise above."""

_IMPOSSIBLE = "no password of this pipeline meets every demand"


class Rate(NamedTuple):
    """log2 of the chance that the demands accept a draw, and its bounds."""

    value: float
    low: float
    high: float


class Conditioned:
    """Raises Invalid if the demands refuse all passwords, or nearly all."""

    def __init__(self, pattern: Pattern, demands: Sequence[Demand]) -> None:
        self.demands = demands
        self.pattern = pattern
        """What is drawn from. It holds every allowed password, in the right proportions."""
        self.log2_rate = Rate(0.0, 0.0, 0.0)
        self.histogram: Histogram | None = None
        """The whole conditioned distribution, where it is known exactly."""
        self.count: Count | None = None
        """Only where drawing from it is quicker than redrawing."""
        self._narrow()
        proof = prove(self.pattern, Budget())
        self.log2_count = self.pattern.extent.log2_most
        """There are no more allowed passwords than this."""
        unsure = unproven(demands, self.pattern)
        if all(demand.seen_by_proofs and proof.histogram for demand in unsure):
            self._know(proof.histogram)
        else:
            counted = self._count(unsure)
            listable = not self.histogram and -proof.log2_peak <= listable_bits(_listing_budget())
            if listable and (table := self.listed()):
                self.pattern, self.count, self.log2_rate = table, None, Rate(0.0, 0.0, 0.0)
                self._know(Histogram.of(table.log2_p))
            elif not counted and not self._count_lengths(unsure, proof.histogram):
                self._measure()
        bits = self.log2_rate.low - proof.log2_peak
        self.min_entropy_bits = round_down(
            self.histogram.min_entropy_bits if self.histogram else bits
        )
        """A proven lower bound: no password has a chance above 2**-min_entropy_bits."""

    @property
    def share(self) -> float:
        """Of the draws that are made, how many are kept."""
        return 1.0 if self.count else 2**self.log2_rate.value

    @property
    def work(self) -> float:
        """To draw and check one string."""
        extent, passes = self.pattern.extent, sum(demand.passes for demand in self.demands)
        checking = max(extent.longest, ROW) * (passes if self.share == 1 else max(passes, 16))
        return 1 + checking + (100 * extent.longest if self.count else extent.work)

    @property
    def max_count(self) -> int:
        """The most passwords to draw at a time."""
        return max(1, int(self.share * REQUEST_WORK / self.work))

    def batches(self, count: int, randomness: Randomness) -> Iterator[Rows]:
        """Independent passwords. Each one is checked against every demand, whatever was proven."""
        propose = self.count.draw if self.count else partial(draw, self.pattern)
        most = batch_size(self.pattern.extent.longest)
        while count:
            spare = 3 * math.sqrt(count * (1 - self.share))
            rows = propose(min(math.ceil((count + spare) / self.share), most), randomness)
            for demand in self.demands:
                if (refused := demand.refuses(rows)).any():
                    rows = rows[~refused]
            yield rows[:count]
            count -= min(len(rows), count)

    def listed(self) -> Table | None:
        """Every allowed password with its probability, if there are few enough."""
        batches = []
        try:
            for rows, log2_p in outputs(self.pattern, _listing_budget()):
                if (allowed := accepted(self.demands, rows)).any():
                    batches.append((rows[allowed], log2_p[allowed]))
        except OverBudget:
            return None
        if not batches:
            raise self._refusal(_IMPOSSIBLE)
        table = Table.of(batches)
        return Table(table.strings, table.log2_p - log2_sum(table.log2_p))

    def _narrow(self) -> None:
        unsure, extent = unproven(self.demands, self.pattern), self.pattern.extent
        for demand in unsure if extent.known else []:
            if cause := demand.never_met(extent):
                raise Invalid(f"{demand.field}: {demand.name} fails, as {cause}")
        if unsure:
            if (pattern := narrowed(self.pattern, unsure)) is None:
                raise self._refusal(_IMPOSSIBLE)
            self.pattern = pattern

    def _know(self, histogram: Histogram | None) -> None:
        if histogram:
            self.histogram, self.log2_count = histogram, histogram.count_bits
            # Rounding must not pass for a refusal.
            rate = histogram.log2_mass if histogram.log2_mass < -1e-11 else 0.0
            self.log2_rate = Rate(rate, rate, rate)

    def _count(self, demands: Sequence[Demand]) -> bool:
        try:
            count = Count(self.pattern, demands)
        except OverBudget:
            return False
        if count.histogram is None:
            raise self._refusal(_IMPOSSIBLE)
        self._know(count.histogram)
        self.count = count if self.share < DIRECT_BELOW else None
        # It counted ways to make a password. Those are passwords only if none has two.
        self.histogram = None
        with suppress(OverBudget):
            if (
                Search(Budget()).log2_peak(Slots(self.pattern, Budget(), count_ways=True), 0.5)
                < 0.5
            ):
                self.histogram = count.histogram
        return True

    def _count_lengths(self, demands: Sequence[Demand], before: Histogram | None) -> bool:
        """Where only its length can fail a password, even words have an exact rate."""
        only_lengths = all(isinstance(demand, MinLength | MaxLength) for demand in demands)
        if not only_lengths or (chances := length_chances(self.pattern)) is None:
            return False
        limits = Rules(tuple(demands))
        if (share := chances[limits.min_length : limits.max_length + 1].sum()) < HOPELESS:
            raise self._refusal(f"almost {_IMPOSSIBLE}")
        rate = min(math.log2(share), 0.0)
        self.log2_rate = Rate(rate, rate, rate)
        if before and before.is_uniform:
            self._know(Histogram.counted(before.log2_p, before.log2_count + rate))
        return True

    def _measure(self) -> None:
        randomness, size = _fixed_randomness(), batch_size(self.pattern.extent.longest)
        kept = done = 0
        for trials in map(self._affordable, TRIALS):
            while done < trials:
                rows = draw(self.pattern, min(size, trials - done), randomness)
                kept, done = kept + int(accepted(self.demands, rows).sum()), done + len(rows)
            rate = rate_of(max(kept, 1), done)
            if rate.value - rate.low < CLOSE_BITS:
                break
        if kept < max(FEWEST_KEPT, HOPELESS * done):
            raise self._refusal(f"almost {_IMPOSSIBLE}")
        self.log2_rate = rate

    def _affordable(self, trials: int) -> int:
        return max(2 * FEWEST_KEPT, min(trials, int(ANALYSIS_WORK / self.work)))

    def _refusal(self, verdict: str) -> Invalid:
        """Names the demands that the most draws fail."""
        rows = draw(self.pattern, self._affordable(1000), _fixed_randomness())
        counts = [(int(demand.refuses(rows).sum()), demand) for demand in self.demands]
        worst = sorted(counts, key=lambda pair: -pair[0])[:3]
        causes = ", ".join(f"{demand.name} refuses {n:,}" for n, demand in worst if n)
        return Invalid(f"{worst[0][1].field}: {verdict}; of {len(rows):,} draws, {causes}")


def rate_of(kept: int, trials: int) -> Rate:
    """Chernoff's bounds: the rates at which so lopsided a count has a chance of at most `RISK`."""
    share = kept / trials

    def surprise(rate: float) -> float:
        refused = (trials - kept) * math.log((1 - share) / (1 - rate)) if kept < trials else 0.0
        return kept * math.log(share / rate) + refused

    def bound(far: float) -> float:
        near = share
        while near != (middle := (near + far) / 2) != far:
            near, far = (middle, far) if surprise(middle) < -math.log(RISK) else (near, middle)
        return far

    return Rate(math.log2(share), math.log2(bound(0.0)), math.log2(bound(1.0)))


def _listing_budget() -> Budget:
    """Enough for half a million passwords. Unlike a proof's listing, this one keeps them all."""
    return Budget(ANALYSIS_WORK / 10)


def _fixed_randomness() -> Randomness:
    """A fixed stream, so that every process reports the same figures. Never for a password."""
    blocks = count_up()
    return Randomness(lambda size: hashlib.shake_128(b"trial %d" % next(blocks)).digest(size))
