"""`watchword generate --csv` on 50,000 rows, beside one row. Each is a whole process.

python -m benchmarks.roster
"""

import os
import random
import string
import subprocess
import sys
from pathlib import Path

ROWS = 50_000
ROUNDS = 3
RECIPES = [[], ["--preset", "default", "--min-bits", "65"], ["--preset", "sentence"]]


def table(rows: int) -> bytes:
    source = random.Random(0)
    names = ("".join(source.choices(string.ascii_lowercase, k=3 + n % 6)) for n in range(2 * rows))
    pairs = zip(names, names, strict=True)
    lines = [f"{first},{last},{first}.{last}@example.org" for first, last in pairs]
    return "\n".join(["first,last,email", *lines]).encode()


def processor_seconds(rows: int, recipe: list[str]) -> float:
    command = [Path(sys.executable).with_name("watchword"), "generate", "--csv", "-", *recipe]
    before = sum(os.times()[2:4])
    done = subprocess.run(command, input=table(rows), capture_output=True, check=True)
    assert done.stdout.count(b"\n") == rows + 1
    return sum(os.times()[2:4]) - before


def main() -> None:
    print(f"{'':40}{'1 row, s':>10}{f'{ROWS:,} rows, s':>15}{'ratio':>8}")
    for recipe in RECIPES:
        one, many = (min(processor_seconds(n, recipe) for _ in range(ROUNDS)) for n in (1, ROWS))
        print(f"{' '.join(recipe) or 'default':40}{one:10.2f}{many:15.2f}{many / one:8.1f}")


if __name__ == "__main__":
    main()
