"""Designs a pipeline for every real site: python -m benchmarks.sites DATA_FOLDER [--each].

Also counts the sites that a sentence fits, and compares the speed of drawing under strict rules
with that of the same pipeline under none.
"""

import argparse
import statistics
import time
from pathlib import Path

from app.errors import Invalid
from app.passwords import Generator, Recipe
from tests.support.site_rules import complies, read_sites

DRAWS_CHECKED = 200
BATCH = 10_000
CHARACTERS = [{"type": "alphanumeric", "n": 35}]
WORDS = [{"type": "words", "n": 6, "separator": "-"}]
CONDITIONS = [
    ("35 characters, no look-alikes", CHARACTERS, {"exclude": "Il1O0o"}),
    (
        "35 characters, three classes",
        CHARACTERS,
        {"rules": "required: upper; required: lower; required: digit"},
    ),
    (
        "35 characters, 25 digits",
        CHARACTERS,
        {"rules": "required: digit;" * 25 + "allowed: upper, lower"},
    ),
    ("6 words, no e", WORDS, {"exclude": "e"}),
    ("6 words, maxlength 44", WORDS, {"rules": "maxlength: 44"}),
]


def design_sites(data: Path, show_each: bool) -> None:
    sites = read_sites(data)
    first_ms: dict[str, float] = {}
    results = []
    for name, site in sites.items():
        started_s = time.process_time()
        generator = Generator.build(Recipe(rules=site["rule"]))
        generator.draw(1)
        first_ms.setdefault(site["rule"], 1000 * (time.process_time() - started_s))
        passwords = generator.draw(DRAWS_CHECKED)
        words = generator.pipeline.steps[0].type == "words"
        bits = generator.min_entropy_bits
        results.append((all(complies(each, site) for each in passwords), words, bits))
        if show_each:
            print(f"{name:36} {first_ms[site['rule']]:5.1f} ms {bits:6.1f} bits  {passwords[0]}")
    compliant, with_words, bits_each = zip(*results, strict=True)
    print(f"{len(sites)} sites: {sum(compliant)} compliant, {sum(with_words)} with words")
    print(f"70 bits or more: {sum(bits >= 70 for bits in bits_each)}")
    print(f"under 64 bits, with a warning: {sum(bits < 64 for bits in bits_each)}")
    times_ms = first_ms.values()
    print(
        f"to the first password, loading word lists included: median"
        f" {statistics.median(times_ms):.0f} ms, slowest {max(times_ms):.0f} ms"
    )


def design_sentences(data: Path) -> None:
    sites, times_ms, fitting, compliant = read_sites(data), [], [], 0
    for name, site in sites.items():
        started_s = time.process_time()
        try:
            generator = Generator.build(Recipe(rules=site["rule"], style="sentence", min_bits=50))
        except Invalid:
            continue
        finally:
            times_ms.append(1000 * (time.process_time() - started_s))
        fitting.append(name)
        compliant += all(complies(each, site) for each in generator.draw(DRAWS_CHECKED))
    limits = [site["maxlength"] or 1024 for name, site in sites.items() if name not in fitting]
    print(f"a sentence of 50 bits fits {len(fitting)} sites, {compliant} compliant")
    print(f"the others allow at most {max(limits)} characters; slowest {max(times_ms):.0f} ms")


def best_time_s(generator: Generator) -> float:
    times_s = []
    for _ in range(15):
        started_s = time.process_time()
        generator.draw(BATCH)
        times_s.append(time.process_time() - started_s)
    return min(times_s)


def compare_speeds() -> None:
    for label, pipeline, demands in CONDITIONS:
        free_s = best_time_s(Generator.build(Recipe(pipeline=pipeline)))
        bound_s = best_time_s(Generator.build(Recipe(pipeline=pipeline, **demands)))
        print(
            f"{label:32} {BATCH / bound_s:10,.0f} a second, {bound_s / free_s:4.1f} times the time"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds password-rules/")
    parser.add_argument("--each", action="store_true", help="print a line for each site")
    arguments = parser.parse_args()
    design_sites(arguments.data, arguments.each)
    design_sentences(arguments.data)
    compare_speeds()
