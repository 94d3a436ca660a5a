"""The exact condition of a pipeline whose allowed passwords are few enough to list."""

import math

from app.passwords.logarithms import log2_sum
from app.passwords.randomness import RandBytes, Randomness
from app.passwords.rows import Floats, Rows
from app.passwords.rules.condition import REDRAW_WORK, Condition, Rate
from app.passwords.rules.rules import Rules
from app.passwords.rules.urn import Urn
from app.passwords.structure.levels import Levels


class Listed(Condition):
    """`rows` are all the allowed passwords, and `log2_p` the pipeline's chance of each."""

    def __init__(self, rules: Rules, rows: Rows, log2_p: Floats) -> None:
        self.rules = rules
        self._rows, self._log2_p = rows, log2_p
        log2_rate = min(0.0, log2_sum(log2_p))
        self.log2_rate = Rate(log2_rate, log2_rate, log2_rate)
        self.log2_peak = float(log2_p.max())
        self.log2_count = math.log2(len(rows))
        self.max_count = REDRAW_WORK // max(rows.shape[1], 32)
        self.levels = Levels.of(log2_p - log2_rate)
        self.nbytes = rows.nbytes + 2 * log2_p.nbytes
        self._urn = Urn(log2_p)

    def draw_rows(self, count: int, randbytes: RandBytes) -> Rows:
        return self._rows[self._urn.draw(count, Randomness(randbytes))]

    def outputs(self, limit: int) -> tuple[Rows, Floats]:
        return self._rows, self._log2_p
