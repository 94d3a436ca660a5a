"""Drawing and measuring passwords in process, beside other generators in the same run.

    python -m benchmarks.passwords

Rates are per second of processor time, the best of several rounds. Presets whose corpus is not
installed are left out.
"""

import secrets
import time
from collections.abc import Callable
from functools import partial

from passlib.pwd import genphrase
from xkcdpass.xkcd_password import generate_xkcdpassword

from app.passwords import PRESETS, Generator, Library, Pipeline, Recipe
from app.passwords.sources import MissingCorpus
from app.settings import Settings
from app.strength.measuring import measure

COUNT = 10_000
ROUNDS = 15
SCORED = 2_000
DESIGNS = {
    **{f"sentence, {n} bits": Recipe(style="sentence", min_bits=n) for n in (40, 50, 60, 70, 128)},
    "words": Recipe(style="words"),
    "syllables": Recipe(style="syllables"),
    "characters": Recipe(style="characters"),
    "de": Recipe(language="de"),
    "es": Recipe(language="es"),
    "fr": Recipe(language="fr"),
}


def seconds(run: Callable[[], object]) -> float:
    start = time.process_time()
    run()
    return time.process_time() - start


def rates(draws: dict[str, Callable[[], object]]) -> dict[str, float]:
    """The contenders take turns, so that a busy moment slows them all alike."""
    rounds = [[seconds(draw) for draw in draws.values()] for _ in range(ROUNDS)]
    return {name: COUNT / min(row[i] for row in rounds) for i, name in enumerate(draws)}


def installed_presets(library: Library) -> dict[str, Pipeline]:
    pipelines = {}
    for name, steps in PRESETS.items():
        try:
            pipelines[name] = Pipeline.parse(steps, library)
        except MissingCorpus as error:
            print(f"{name} is left out: {error}")
    return pipelines


def designs(library: Library) -> dict[str, Pipeline]:
    print(f"{'':34}{'design, ms':>12}{'bits':>8}{'characters':>12}")
    pipelines = {}
    for name, recipe in DESIGNS.items():
        design_s = seconds(partial(Generator.build, recipe, library))
        pipeline = pipelines[f"design: {name}"] = Generator.build(recipe, library).pipeline
        length = sum(map(len, pipeline.draw(COUNT))) / COUNT
        print(f"{name:34}{1000 * design_s:12.0f}{pipeline.min_entropy_bits:8.1f}{length:12.1f}")
    return pipelines


def compare_drawing(library: Library, presets: dict[str, Pipeline]) -> None:
    words = list(library.words("eff_long"))
    six_words = Pipeline.parse([{"type": "words", "n": 6}], library)
    loop = "six words, a secrets.choice loop"
    measured = rates(
        {
            loop: lambda: [" ".join(secrets.choice(words) for _ in range(6)) for _ in range(COUNT)],
            "six words, xkcdpass": lambda: [generate_xkcdpassword(words, 6) for _ in range(COUNT)],
            "six words, passlib": lambda: genphrase(length=6, wordset="eff_long", returns=COUNT),
            "six words, Watchword": partial(six_words.draw, COUNT),
            **{name: partial(pipeline.draw, COUNT) for name, pipeline in presets.items()},
        }
    )
    print(f"\n{'':34}{'passwords/s':>12}{'x the loop':>12}")
    for name, rate in measured.items():
        print(f"{name:34}{rate:12,.0f}{rate / measured[loop]:12.1f}")


def time_analysis(presets: dict[str, Pipeline]) -> None:
    print(f"\n{'':14}{'bound, ms':>12}{'figures, ms':>14}{'probabilities/s':>18}")
    for name, pipeline in presets.items():
        bound = seconds(partial(getattr, pipeline, "min_entropy_bits"))
        figures = seconds(partial(measure, pipeline))
        scoring = seconds(partial(pipeline.log2_probabilities, pipeline.draw(SCORED)))
        print(f"{name:14}{1000 * bound:12.0f}{1000 * figures:14.0f}{SCORED / scoring:18,.0f}")


def main() -> None:
    settings = Settings()
    library = Library(settings.cache_dir, corpora_dir=settings.corpora_dir)
    presets = installed_presets(library)
    compare_drawing(library, presets | designs(library))
    time_analysis(installed_presets(library))  # Anew, since drawing has proven those above.


if __name__ == "__main__":
    main()
