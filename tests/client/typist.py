"""Made-up typists: a habit for each key, and some noise each time."""

import random


class Typist:
    def __init__(self, seed, keys=12, interval_ms=170, hold_ms=90):
        self._random = random.Random(seed)
        vary = self._random.uniform
        self._habits = [
            (interval_ms * vary(0.6, 1.6), hold_ms * vary(0.8, 1.2)) for _ in range(keys)
        ]

    def timings_ms(self):
        timings, down_ms = [], 0
        for interval_ms, hold_ms in self._habits:
            down_ms += interval_ms * self._random.gauss(1, 0.1)
            timings.append((down_ms, down_ms + hold_ms * self._random.gauss(1, 0.08)))
        return timings

    def sample(self):
        return {"keys": [{"down": down, "up": up} for down, up in self.timings_ms()]}
