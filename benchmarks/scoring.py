"""The time of one score, beside robust Manhattan on the same arrays.

python -m benchmarks.scoring
"""

import statistics
import time
from functools import partial

import numpy as np

from app.keystrokes.password.model import Model
from app.keystrokes.password.training.baselines import robust_manhattan
from app.keystrokes.password.training.forgeries import random_timings

# Keys, enrolled samples, probes.
CASES = [(11, 10, 1), (11, 50, 1), (25, 50, 1), (25, 100, 1), (256, 500, 1), (11, 10, 500)]


def median_ms(work, repeats=200):
    times_ms = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times_ms.append(1000 * (time.process_time() - start))
    return statistics.median(times_ms)


def main():
    model, rng = Model.load(), np.random.default_rng(0)
    print("keys  enrolled  probes  ms a score  times robust Manhattan")
    for keys, size, count in CASES:
        enrolled, probes = random_timings(size, keys, rng), random_timings(count, keys, rng)
        network_ms = median_ms(partial(model.weigh_probes, enrolled, probes, "keyboard"))
        ratio = network_ms / median_ms(partial(robust_manhattan, enrolled, probes))
        print(f"{keys:4} {size:9} {count:7} {network_ms / count:11.3f} {ratio:23.1f}")


if __name__ == "__main__":
    main()
