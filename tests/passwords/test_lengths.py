import math
from collections import Counter

import pytest

from app.passwords import Generator, Library, Pipeline, Recipe
from app.passwords.patterns.lengths import length_chances
from tests.passwords.reference import random_cases


def test_the_chance_of_each_length_is_that_of_brute_force():
    checked = 0
    for steps, chances in random_cases(seed=12, count=80):
        if (found := length_chances(Pipeline.parse(steps).pattern)) is not None:
            truth = Counter()
            for text, chance in chances.items():
                truth[len(text)] += chance
            assert list(found) == pytest.approx([truth[n] for n in range(len(found))]), steps
            checked += 1
    assert checked > 30


def test_uneven_passwords_under_a_limit_on_length_have_exact_probabilities():
    steps = [{"type": "words", "list": "friendly", "n_min": 2, "n_max": 3, "separator": "-"}]
    generator = Generator.build(Recipe(pipeline=steps, rules="minlength: 12; maxlength: 20"))
    words = Library().words("friendly")
    sizes, kept = Counter(map(len, words)), 0.0
    for a in sizes:
        for b in sizes:
            pair = sizes[a] * sizes[b] / len(words) ** 2 / 2
            thirds = sum(n for c, n in sizes.items() if 12 <= a + b + c + 2 <= 20) / len(words)
            kept += pair * ((12 <= a + b + 1 <= 20) + thirds)
    assert generator.min_entropy_bits == pytest.approx(math.log2(2 * len(words) ** 2 * kept))
