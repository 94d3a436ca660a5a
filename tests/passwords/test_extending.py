"""A step or a demand that tells the least that it may is still sound."""

import math
import random
import re
from collections import Counter
from typing import Literal

import numpy as np
import pytest

from app.errors import Invalid
from app.passwords import Generator, Library, Pipeline
from app.passwords.demands.demand import Automaton, Demand
from app.passwords.demands.kinds import Exclude, MaxLength
from app.passwords.patterns.pattern import chain
from app.passwords.patterns.table import Table
from app.passwords.rows import from_strings, to_strings
from app.passwords.sources.blocklist import is_offensive
from app.passwords.steps.base import BaseStep
from app.strength import estimate
from app.strength.measuring import measure
from tests.passwords.reference import distribution, entropies, random_cases
from tests.passwords.test_generator import Uploads


class Sort(BaseStep):
    """Sorts the characters, and adds an `x` for each `1`."""

    type: Literal["sort"] = "sort"

    def apply(self, rows, randomness):
        return from_strings([sort(text) for text in to_strings(rows)])


def sort(text):
    return "".join(sorted(text)) + "x" * text.count("1")


class Reverse(BaseStep):
    type: Literal["reverse"] = "reverse"
    one_to_one = True

    def apply(self, rows, randomness):
        return rows[:, ::-1]


class DifferentEnds(Demand):
    def refuses(self, rows):
        return np.array([text[:1] == text[-1:] for text in to_strings(rows)])


def steps(*written):
    return list(Pipeline.parse(list(written)).steps)


def digits(n):
    return {"type": "integers", "n": n}


def test_a_step_with_only_apply_gets_a_true_bound_wherever_it_stands():
    later = [[], [digits(1)], [{"type": "case", "style": "upper"}]]
    for number, (first, chances) in enumerate(random_cases(seed=9, count=30, limit=200)):
        rest, truth = later[number % 3], Counter()
        for text, chance in chances.items():
            for result, share in distribution(rest, start=sort(text)).items():
                truth[result] += chance * share
        after = steps(*rest) if rest else []
        pipeline = Pipeline([*steps(*first), Sort(), *after], Library())
        assert set(pipeline.draw(200)) <= truth.keys(), first
        assert pipeline.min_entropy_bits <= entropies(truth)[3] + 1e-9, first


def test_what_follows_a_step_with_only_apply_still_counts():
    pipeline = Pipeline([*steps(digits(4)), Sort(), *steps(digits(20))], Library())
    assert pipeline.min_entropy_bits == pytest.approx(20 * math.log2(10), abs=0.01)


def test_a_step_with_only_apply_has_no_exact_probability_and_no_exact_figure():
    generator = Generator(Pipeline([*steps(digits(3)), Sort()], Library()))
    with pytest.raises(Invalid, match="no exact probability"):
        generator.log2_probabilities(["023"])
    result = estimate(generator, 1000)
    assert result.count_bits is result.shannon_bits is None
    assert not result.min_entropy_bits.exact
    assert "no exact probability" in result.missing["count_bits"]
    assert "sort: Sorts the characters" in generator.describe()


@pytest.mark.parametrize("demand", [Exclude(frozenset("x")), MaxLength(3)])
def test_a_step_with_only_apply_neither_vanishes_under_a_demand_nor_escapes_it(demand):
    for password in Pipeline([*steps(digits(3)), Sort()], Library(), [demand]).draw(500):
        assert password == "".join(sorted(password))
        assert "1" not in password


def test_a_step_that_is_one_to_one_keeps_its_bits_and_never_sees_padding():
    for first, chances in random_cases(seed=11, count=30, limit=200):
        pipeline = Pipeline([*steps(*first), Reverse(), *steps(digits(1))], Library())
        assert {each[-2::-1] for each in pipeline.draw(200)} <= chances.keys(), first
        bits = entropies(chances)[3] + math.log2(10)
        assert bits - 0.01 < pipeline.min_entropy_bits <= bits + 1e-9, first


def test_demands_hold_after_a_step_that_moves_characters():
    rules = {"type": "rules", "rules": "minlength: 3; maxlength: 4; first: [7]"}
    pipeline = [*steps({"type": "integers", "n_min": 1, "n_max": 6}), Reverse(), *steps(rules)]
    assert all(re.fullmatch(r"7\d{2,3}", each) for each in Pipeline(pipeline, Library()).draw(500))


def test_a_step_cannot_save_a_word_that_a_defect_made_coarse():
    class Shift(BaseStep):
        def apply(self, rows, randomness):
            return rows + 1000

    word = {"type": "words", "list": "creature_singular", "n": 1, "max_length": 4}
    damaged = steps(word, {"type": "alpha_defects"})
    drawn = Pipeline([*damaged, Shift(type="shift")], Library()).draw(5000)
    words = {"".join(chr(ord(character) - 1000) for character in each) for each in drawn}
    assert "deck" in words
    assert all(word.isalpha() and not is_offensive(word) for word in words)


def test_a_step_cannot_grow_a_password_past_the_limit():
    class Grow(BaseStep):
        def apply(self, rows, randomness):
            return np.tile(rows, 40)

    with pytest.raises(Invalid, match=r"^pipeline\[2\]: .* 1,600 characters; the limit is 1,024"):
        Pipeline([*steps(digits(1)), *[Grow(type="grow")] * 5], Library()).draw(1)


def test_a_step_has_an_example_for_the_playground_without_giving_one():
    assert Reverse.model_json_schema()["examples"] == [{"type": "reverse"}]


def test_a_step_reads_only_the_uploads_that_it_declares():
    class Secretive(BaseStep):
        def build(self, before, place):
            return chain([before, Table.uniform(place.library.words("mine"))])

    class Open(Secretive):
        def uploads(self):
            return [("wordlist", "mine")]

    library = Library(uploads=Uploads(mine="pear"))
    assert Pipeline([Open(type="open")], library).draw(1) == ["pear"]
    with pytest.raises(Invalid, match="unknown word list"):
        Pipeline([Secretive(type="secretive")], library)


def test_a_demand_with_only_refuses_gives_the_figures_of_brute_force():
    for written, chances in random_cases(seed=10, count=30, limit=300):
        kept = {text: chance for text, chance in chances.items() if text[:1] != text[-1:]}
        pipeline = Pipeline.parse(written, demands=[DifferentEnds()])
        if not kept:
            with pytest.raises(Invalid, match="DifferentEnds refuses"):
                pipeline.draw(1)
            continue
        truth = {text: chance / sum(kept.values()) for text, chance in kept.items()}
        assert set(pipeline.draw(200)) <= truth.keys(), written
        assert pipeline.min_entropy_bits == pytest.approx(entropies(truth)[3], abs=1e-8), written


def test_a_demand_with_only_refuses_is_measured_on_a_large_pipeline():
    pipeline = Pipeline.parse([digits(20)], demands=[DifferentEnds()])
    bits = math.log2(9 * 10**19)
    assert all(each[0] != each[-1] for each in pipeline.draw(2000))
    assert bits - 0.02 < pipeline.min_entropy_bits < bits
    assert pipeline.log2_probabilities(["1" * 20]) == [None]
    assert not measure(pipeline).min_entropy.exact


def test_every_password_is_checked_even_if_a_demand_misjudges_itself():
    class Careless(DifferentEnds):
        def automaton(self):
            return Automaton(0, lambda state, character: state)

    class Boastful(DifferentEnds):
        def always_met(self, pattern):
            return True

    for demand in (Careless(), Boastful()):
        drawn = Pipeline.parse([digits(20)], demands=[demand]).draw(500, random.Random(0).randbytes)
        assert len(drawn) == 500
        assert all(each[0] != each[-1] for each in drawn)
