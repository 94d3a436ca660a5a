import math
from itertools import product

import pytest

from app.passwords.budget import Budget
from app.passwords.pipeline import Pipeline
from app.passwords.rows import to_strings
from app.passwords.structure.proof import prove
from tests.passwords.reference import entropies, random_cases

WORD_BITS = math.log2(7776)
SIX_WORDS = {"type": "words", "n": 6}


def case(style):
    return {"type": "case", "style": style}


@pytest.fixture(params=["as shipped", "as if the tables were large", "with no budget for folding"])
def conditions(request, monkeypatch):
    if "large" in request.param:
        monkeypatch.setattr("app.passwords.structure.table.SMALL", 0)
        monkeypatch.setattr("app.passwords.strings.MATRIX_CELLS", 0)
    if "budget" in request.param:
        monkeypatch.setattr("app.passwords.pipeline.SHAPE_WORK", 0)


def test_what_the_structure_proves_is_true(conditions):
    for steps, chances in random_cases(seed=5, count=300):
        form = Pipeline.parse(steps).form
        truth = count, _, _, min_entropy = entropies(chances)
        assert form.outline.log2_count >= count - 1e-9, steps
        assert set("".join(chances)) <= form.outline.alphabet, steps
        assert all(form.outline.shortest <= len(p) <= form.outline.longest for p in chances), steps
        for budget in (0, 50_000, math.inf):
            proof = prove(form, Budget(budget))
            assert -proof.log2_peak <= min_entropy + 1e-9, steps
            assert proof.levels or budget < math.inf, steps
            if levels := proof.levels and proof.levels():
                found = levels.count_bits, levels.shannon_bits, levels.collision_bits
                assert (*found, -proof.log2_peak) == pytest.approx(truth, abs=1e-9), steps


def test_listing_gives_each_output_once_with_its_probability():
    for steps, chances in random_cases(seed=6, count=100):
        rows, log2_p = Pipeline.parse(steps).outputs(1_000_000)
        assert len(rows) == len(chances), steps
        assert dict(zip(to_strings(rows), 2**log2_p, strict=True)) == pytest.approx(chances), steps


def test_listing_gives_up_on_a_large_pipeline():
    assert Pipeline.parse([SIX_WORDS]).outputs(1_000_000) is None


@pytest.mark.parametrize(
    ("steps", "bits"),
    [
        ([{"type": "words", "n": 3}], 3 * WORD_BITS),
        ([{**SIX_WORDS, "separator": ""}], 6 * WORD_BITS),
        ([SIX_WORDS, case("camel_case"), {"type": "integers", "n": 1}], 6 * WORD_BITS + 3.321928),
        ([SIX_WORDS, case("snake_case"), {"type": "surround", "left": "_"}], 6 * WORD_BITS),
        ([{"type": "words", "n_min": 5, "n_max": 8}], 5 * WORD_BITS + 2),
        ([{"type": "words", "words": ["a", "A", "a", "b"], "n": 100}], 100 * math.log2(3)),
        ([{"type": "words", "words": ["a", "A", "b", "c"], "n": 100}, case("upper")], 100),
        ([SIX_WORDS, case("random_case")], 6 * (WORD_BITS + 3)),
        ([{"type": "letters", "n": 20}, case("lower")], 20 * math.log2(26)),
        ([{"type": "letters", "n": 20, "upper": False}, case("random_case")], 20 * math.log2(52)),
        ([{"type": "letters", "n": 20}, {"type": "alpha_defects", "n": 3}], 20 * math.log2(52)),
    ],
)
def test_the_bound_is_the_true_figure_for_everyday_pipelines(steps, bits):
    assert Pipeline.parse(steps).min_entropy_bits == pytest.approx(bits, abs=1e-6)


@pytest.mark.parametrize(
    "rest",
    [
        [{"type": "symbol_defects"}],
        [{"type": "alpha_defects", "n": 2}, case("camel_case")],
        [case("random_case"), {"type": "alpha_defects"}],
    ],
)
def test_a_step_that_only_adds_variety_costs_under_a_bit_of_proof(rest):
    assert Pipeline.parse([SIX_WORDS, *rest]).min_entropy_bits > 6 * WORD_BITS - 1


def test_a_list_of_100_000_words_loses_nothing_to_camel_case():
    words = ["".join(letters) for n in (4, 5) for letters in product("abcdefghij", repeat=n)]
    pipeline = Pipeline.parse([{"type": "words", "words": words, "n": 4}, case("camel_case")])
    assert pipeline.min_entropy_bits == pytest.approx(4 * math.log2(110_000))


def test_the_bound_is_rounded_down():
    bits = Pipeline.parse([{"type": "integers", "n": 1}]).min_entropy_bits
    assert math.log2(10) - 1e-9 < bits <= math.log2(10)
