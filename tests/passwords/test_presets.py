import math
import random
import re
import uuid
from collections import Counter

import pytest

from app.passwords.pipeline import Pipeline
from app.passwords.presets import PRESETS
from app.passwords.sources import Library
from app.passwords.sources.blocklist import is_offensive
from app.strength.measuring import measure
from tests.passwords.reference import capitalized, distribution, entropies


@pytest.fixture(scope="module")
def library(corpora, shared_cache):
    return Library(cache_dir=shared_cache)


def test_default_suits_any_ordinary_site_and_proves_70_bits():
    pipeline = Pipeline.parse(PRESETS["default"])
    words = Library().words("eff_clean")
    assert pipeline.min_entropy_bits == pytest.approx(math.log2(len(words) ** 5 * 100))
    assert pipeline.min_entropy_bits > 70
    assert pipeline.pattern.extent.shortest >= 20
    for password in pipeline.draw(2000):
        assert re.fullmatch(r"[A-Z][a-z-]+-\d\d", password)


def test_uuid4_is_a_version_4_uuid_of_exactly_122_bits():
    pipeline = Pipeline.parse(PRESETS["uuid4"])
    for password in pipeline.draw(500):
        assert str(uuid.UUID(password, version=4)) == password
    figures = measure(pipeline)
    assert pipeline.min_entropy_bits == figures.count.value == figures.shannon.value == 122


def test_xkcd_is_four_of_850_words(library):
    figures = measure(Pipeline.parse(PRESETS["xkcd"], library))
    assert figures.shannon.exact
    assert figures.shannon.value == pytest.approx(4 * math.log2(850), abs=1e-9)


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("movie_phrase", r"\S+\d\d"),
        ("shakespeare", r"\(\w+\)|\*\w+\*|__\w+__|\^\w+\$"),
        ("alice", r"[A-Z]\w+\d[!?.]"),
    ],
)
def test_phrase_presets_are_exact_and_agree_with_their_own_draws(name, pattern, library):
    pipeline = Pipeline.parse(PRESETS[name], library)
    passwords = pipeline.draw(400, random.Random(7).randbytes)
    assert all(re.fullmatch(pattern, password) for password in passwords)
    figures = measure(pipeline)
    assert figures.shannon.exact and figures.min_entropy.exact
    assert pipeline.min_entropy_bits == figures.min_entropy.value
    surprises = [-log2_p for log2_p in pipeline.log2_probabilities(passwords)]
    assert min(surprises) >= figures.min_entropy.low
    assert sum(surprises) / 400 == pytest.approx(figures.shannon.value, abs=0.1)


def test_alice_matches_brute_force(library):
    phrase, *rest = PRESETS["alice"]
    phrases = library.corpus_phrases("gutenberg", phrase["files"], 2, 4, "sentence", True)
    chances = Counter()
    for phrase in phrases:
        # The defect on the spaced phrase, so that its words can be told apart.
        for text, chance in distribution(rest[1:2], start=phrase).items():
            if not any(map(is_offensive, text.split())):
                chances["".join(map(capitalized, text.split()))] += chance
    total = math.fsum(chances.values())
    assert 0.998 < total / len(phrases) < 0.9999
    chances = {text: chance / total for text, chance in chances.items()}
    figures = measure(Pipeline.parse(PRESETS["alice"], library))
    found = [figures.count, figures.shannon, figures.collision, figures.min_entropy]
    expected = [bits + math.log2(10 * 3) for bits in entropies(chances)]
    assert [bits.value for bits in found] == pytest.approx(expected, abs=1e-8)
