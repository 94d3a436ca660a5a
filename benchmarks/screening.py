"""How often screening takes real typing for a bot or a replay, and how often it misses a replay.

python -m benchmarks.screening DATA/keystrokes
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from app.keystrokes.sample import Key, Sample, timings_of
from app.keystrokes.screening import is_synthetic, repeats, unusable
from app.keystrokes.training.importers import IMPORTERS

CLOCKS_MS = [0, 50 / 3, 100 / 3, 100]
EARLIER = 300


def typings(table, keys):
    """Each typist's samples as (down, up) arrays, cut to their first `keys` keys."""
    by_typist = defaultdict(list)
    for span in table.spans():
        by_typist[table.typist[span.start]].append(
            (table.down_ms[span][:keys], table.up_ms[span][:keys])
        )
    return list(by_typist.values())


def essay_runs(table, keys, typists=1500, runs=10):
    """Runs of plain characters from each essay."""
    for span in table.spans()[:typists]:
        plain = ~np.isin(table.key[span], ["Backspace", "Other"])
        down, up = table.down_ms[span], table.up_ms[span]
        starts = [at for at in range(0, len(down) - keys, keys) if plain[at : at + keys].all()]
        yield [(down[at : at + keys], up[at : at + keys]) for at in starts[:runs]]


def as_sample(times, input, clock_ms, rng):
    times = np.array(times) + rng.uniform(0, 1000)
    if clock_ms:
        times = (times // clock_ms * clock_ms).round(2)
    return Sample(input=input, keys=[Key(down=down, up=up) for down, up in times.T.tolist()])


def screen(typists, input, clock_ms, rng):
    """The share of real samples that each check stops."""
    counts = Counter()
    for own in typists:
        samples = [as_sample(times, input, clock_ms, rng) for times in own]
        timings = np.array([timings_of(sample) for sample in samples])
        for at, sample in enumerate(samples):
            if unusable(sample):
                counts["unusable"] += 1
            elif is_synthetic(sample):
                counts["synthetic"] += 1
            elif repeats(timings[at], timings[max(0, at - EARLIER) : at]):
                counts["replayed"] += 1
    total = sum(map(len, typists))
    return [counts[check] / total for check in ("unusable", "synthetic", "replayed")]


def replays_caught(typists, jitter_ms, rng):
    """The share of copies that are caught, with each time moved by up to `jitter_ms`."""
    caught = []
    for down, up in (times for own in typists for times in own[:40]):
        copy = np.array([down, up]) + rng.uniform(-jitter_ms, jitter_ms, (2, len(down)))
        copy[0] = np.maximum.accumulate(copy[0])
        copy[1] = copy.max(axis=0)
        first, second = (timings_of(as_sample(t, "keyboard", 0, rng)) for t in ((down, up), copy))
        caught.append(repeats(second, first[None]))
    return np.mean(caught)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    rng = np.random.default_rng(0)
    cmu = IMPORTERS["cmu"](data / "DSL-StrongPasswordData.csv")
    sets = [
        ("CMU, 10 keys", "keyboard", typings(cmu, 10)),
        ("CMU, 6 keys", "keyboard", typings(cmu, 6)),
        ("Monaco keypad", "keypad", typings(IMPORTERS["monaco"](data / "monaco-keypad.csv"), 10)),
        ("Monaco touch", "touch", typings(IMPORTERS["monaco"](data / "monaco-mobile.csv"), 10)),
        (
            "KLiCKe, 10 keys",
            "keyboard",
            list(essay_runs(IMPORTERS["klicke"](data / "klicke.parquet"), 10)),
        ),
    ]
    print(f"{'':16} {'clock':>8} {'unusable':>9} {'synthetic':>9} {'replayed':>9}")
    for name, input, typists in sets:
        for clock_ms in CLOCKS_MS:
            shares = " ".join(f"{share:9.3%}" for share in screen(typists, input, clock_ms, rng))
            print(f"{name:16} {f'{clock_ms:.1f} ms' if clock_ms else 'as is':>8} {shares}")
    for jitter_ms in (0, 1, 3, 4, 5):
        caught = replays_caught(sets[0][2], jitter_ms, rng)
        print(f"replays within ±{jitter_ms} ms caught: {caught:.1%}")


if __name__ == "__main__":
    main()
