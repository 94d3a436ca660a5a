import math
import random
from collections import Counter, defaultdict
from itertools import permutations

import pytest
from pydantic import ValidationError

from app.errors import Invalid
from app.passwords import PRESETS, Generator, Library, Recipe
from app.passwords.sources import read_wordlist

MERGING = [
    {"type": "words", "words": ["air", "airport", "able", "portable"], "n": 2, "separator": ""}
]


def build(pipeline=None, library=None, **fields):
    return Generator.build(Recipe(pipeline=pipeline, **fields), library)


def digits(n):
    return [{"type": "integers", "n": n}]


def either(weights, *options):
    return [{"type": "switch", "options": list(options), "weights": weights}]


def constant(value):
    return [{"type": "constant", "value": value}]


@pytest.mark.parametrize("fields", [{}, {"rules": "", "exclude": ""}])
def test_an_empty_recipe_is_the_default(fields):
    assert build(**fields).pipeline.to_json() == PRESETS["default"]


def test_a_recipe_has_one_source():
    with pytest.raises(ValidationError, match="not both"):
        Recipe(preset="default", pipeline=digits(2))
    with pytest.raises(Invalid, match=r"^preset: unknown; .*xkcd"):
        build(preset="xckd")


def test_a_recipe_that_cannot_prove_its_min_bits_says_what_it_proves():
    assert build(preset="uuid4", min_bits=122).min_entropy_bits == 122
    with pytest.raises(Invalid, match=r"^min_bits: the recipe proves 13\.28 bits, short of 14"):
        build(digits(4), min_bits=14)
    with pytest.raises(Invalid, match="proves 12 bits"):
        build(digits(4), exclude="01", min_bits=13)


def test_the_tree_has_a_root_line_and_a_line_for_each_step():
    root, step = build(digits(4), exclude="0").describe().splitlines()
    assert "demands" in root
    assert step.startswith("  integers")


class Uploads:
    def __init__(self, **files):
        self.files = files

    def digest(self, kind, upload_id):
        return self.files.get(upload_id)

    def content(self, kind, upload_id):
        return read_wordlist(self.files[upload_id].encode()).content


def test_a_remembered_generator_never_serves_a_deleted_upload_or_another_apps():
    steps = either([1], [{"type": "words", "list": "mine", "n": 1}])
    mine, theirs = Library(uploads=Uploads(mine="pear")), Library(uploads=Uploads(mine="plum"))
    assert build(steps, mine) is build(steps, mine)
    assert (build(steps, mine).draw(1), build(steps, theirs).draw(1)) == (["pear"], ["plum"])
    mine.uploads.files.clear()
    with pytest.raises(Invalid, match="unknown word list"):
        build(steps, mine)


@pytest.mark.parametrize(
    ("steps", "demands", "count"),
    [
        (digits(4), {}, 10_000),
        (MERGING, {}, 15),
        (digits(4), {"rules": "max-repeating: 1"}, 10 * 9**3),
        ([{"type": "alphanumeric", "n_min": 1, "n_max": 7}], {"rules": "allowed: [ab]"}, 254),
        ([{"type": "alphanumeric", "n": 8}], {"rules": "required: [a]; required: [b]"}, 254),
        (either([1, 1e-15], constant("a"), digits(2)), {}, 101),
    ],
)
def test_a_unique_batch_can_hold_every_password_and_no_more(steps, demands, count):
    generator = build(steps, **demands)
    assert len(set(generator.draw(count, unique=True))) == count
    with pytest.raises(Invalid, match=f"^count: .* at most {count:,}$"):
        generator.draw(count + 1, unique=True)


def test_a_unique_batch_is_drawn_as_if_repeats_were_redrawn():
    generator = build(either([6, 3, 1], *map(constant, "abc")))
    randbytes, trials = random.Random(0).randbytes, 1500
    counts = Counter("".join(generator.draw(2, True, randbytes)) for _ in range(trials))
    chances = {"a": 0.6, "b": 0.3, "c": 0.1}
    for first, second in ["ab", "ac", "ba", "bc", "ca", "cb"]:
        expected = trials * chances[first] * chances[second] / (1 - chances[first])
        assert abs(counts[first + second] - expected) < 4 * math.sqrt(expected)


def bits_given_the_others(chances, count):
    """The least, over every batch and every place in it, by listing them all."""
    batches = {}
    for batch in permutations(range(len(chances)), count):
        taken = [sum(chances[each] for each in batch[:at]) for at in range(count)]
        batches[batch] = math.prod(chances[i] / (1 - t) for i, t in zip(batch, taken, strict=True))
    rivals = defaultdict(list)
    for batch, chance in batches.items():
        for at in range(count):
            rivals[at, batch[:at] + batch[at + 1 :]].append(chance)
    return -math.log2(max(max(each) / sum(each) for each in rivals.values()))


@pytest.mark.parametrize("seed", range(12))
def test_a_unique_batch_proves_no_more_than_is_left_given_the_other_passwords(seed):
    rng = random.Random(seed)
    weights = [rng.uniform(1, 1 + seed / 4) if seed else 1 for _ in range(7)]
    generator = build(either(weights, *map(constant, "abcdefg")))
    for count in range(1, 8 if seed < 2 else 5):
        truth = bits_given_the_others([each / sum(weights) for each in weights], count)
        claimed = generator.report(count, unique=True)["min_entropy_bits"]
        assert claimed <= truth + 1e-9
        assert seed or claimed == pytest.approx(truth, abs=1e-7)


def test_min_bits_holds_for_each_password_of_a_unique_batch():
    recipe = Recipe(pipeline=digits(4), min_bits=13)
    assert Generator.build(recipe, unique_count=1808).unique_bits(1808) >= 13
    with pytest.raises(Invalid, match=r"^min_bits: among 5,000 unique .* 12\.28 bits"):
        Generator.build(recipe, unique_count=5000)
    designed = Generator.build(Recipe(rules="allowed: digit", min_bits=13), unique_count=5000)
    report = designed.report(5000, unique=True)
    assert report["min_entropy_bits"] == pytest.approx(math.log2(10**5 - 4999))
    assert "only 16.53 bits" in report["warnings"][0]


def test_a_large_unique_batch_has_no_repeats():
    assert len(set(build(digits(6)).draw(10_000, unique=True))) == 10_000


def test_a_unique_batch_gives_up_when_new_passwords_stop_coming():
    generator = build(either([1, 1e-15], constant("a"), digits(12)))
    with pytest.raises(Invalid, match="gave only 1 unique"):
        generator.draw(2, unique=True)


def kinds(generator, count):
    return [warning.split(":")[0] for warning in generator.warnings(generator.draw(count))]


def test_warnings_name_weakness_duplicates_and_digits():
    assert kinds(build(), 10_000) == []
    assert kinds(build([{"type": "words", "n": 3}]), 1) == ["weak"]
    assert kinds(build(MERGING), 16) == ["weak", "duplicates"]
    assert kinds(build(digits(30)), 5) == ["digits only"]
    assert kinds(build(rules="allowed: [a-z], upper"), 1) == ["rules"]


@pytest.mark.parametrize(
    "password",
    [
        "+hisFilmManages03",
        "212254e9",
        "=a",
        "@a",
        "-a",
        "'a",
        "1.5",
        "$5",
        "7%",
        "3-4",
        "1:30",
        "Mar-3",
        "1jan20",
        "TRUE",
        "1" * 20 + "E5",
    ],
)
def test_a_password_that_a_spreadsheet_would_run_or_alter_gets_a_warning(password):
    assert kinds(build(constant(password)), 1) == ["weak", "spreadsheet"]


@pytest.mark.parametrize(
    "password", ["a=1", "212254f9", "12-otters-juggle", "Maybe", "e9", "trued"]
)
def test_a_password_that_a_spreadsheet_keeps_gets_none(password):
    assert kinds(build(constant(password)), 1) == ["weak"]


@pytest.mark.parametrize(
    ("steps", "exclude", "field"),
    [
        ([{"type": "random_string", "n": 1, "chars": "a-z0-9"}], None, "pipeline[0].chars"),
        ([{"type": "words", "separators": "0-9"}], None, "pipeline[0].separators"),
        ([*MERGING, {"type": "defects", "mapping": {"a-e": "x"}}], None, "pipeline[1].mapping"),
        (digits(1), "1-3", "exclude"),
    ],
)
def test_characters_that_look_like_a_range_get_a_warning(steps, exclude, field):
    note = build(steps, exclude=exclude).warnings([])[0]
    assert note.startswith(f"{field}: ") and "no ranges" in note


def test_a_hyphen_among_symbols_or_in_front_is_no_range():
    for chars in ("-az", "!-_", "az-"):
        assert kinds(build([{"type": "random_string", "n": 1, "chars": chars}]), 0) == ["weak"]


def test_camel_case_says_when_it_finds_no_spaces_to_join():
    camel = {"type": "case", "style": "camel_case"}
    assert kinds(build([{"type": "words", "n": 6}, camel]), 1) == []
    dotted = build([{"type": "words", "n": 6, "separator": "."}, camel])
    assert kinds(dotted, 1) == ["pipeline[1].style"]
