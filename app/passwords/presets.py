"""Ready-made pipelines."""

from typing import Any

from app.passwords.design.sentences import word_step

_VOWEL_DEFECT = {"type": "alpha_defects", "n": 1}
_CAMEL_CASE = {"type": "case", "style": "camel_case"}
_TWO_SYLLABLES = {"type": "words", "list": "syllable", "n": 2, "separator": ""}
_HYPHEN = {"type": "constant", "value": "-"}

# No vowel, no digit that can stand for one, and at most one of each pair that looks alike.
_TWO_LETTERS = {"type": "random_string", "n": 2, "chars": "CDFHJKMNPRTVWX"}
_DIGIT = {"type": "random_string", "n": 1, "chars": "26789"}
_CODE_GROUP: list[dict[str, Any]] = [_TWO_LETTERS, _DIGIT, _TWO_LETTERS]


def _sentence(*words: tuple[str, int]) -> list[dict[str, Any]]:
    """From each word's list and longest length."""
    first, *rest = (word_step(kind, max_length=longest) for kind, longest in words)
    return [first | {"case": "capitalize"}, *(word | {"prefix": "-"} for word in rest)]


PRESETS: dict[str, list[dict[str, Any]]] = {
    "default": [
        {"type": "words", "list": "eff_clean", "n": 5, "separator": "-"},
        {"type": "case", "style": "capitalize"},
        _HYPHEN,
        {"type": "integers", "n": 2},
    ],
    "sentence": _sentence(
        *[("trait", 6), ("creature_plural", 7), ("verb_plural", 5), ("number", 3)],
        *[("adjective", 6), ("thing_plural", 7)],
        *[("preposition", 5), ("adjective", 6), ("place_plural", 6)],
    ),
    "school": _sentence(
        ("trait", 5), ("creature_plural", 6), ("verb_plural", 4), ("number", 3), ("thing_plural", 6)
    ),
    "syllables": [
        _TWO_SYLLABLES,
        _TWO_SYLLABLES | {"prefix": "-"},
        _TWO_SYLLABLES | {"prefix": "-"},
        {"type": "case", "style": "capitalize"},
        _HYPHEN,
        {"type": "integers", "n": 3},
    ],
    "recovery": [*[*_CODE_GROUP, _HYPHEN] * 3, *_CODE_GROUP],
    "pin": [{"type": "integers", "n": 6}, {"type": "rules", "rules": "max-consecutive: 2"}],
    "movie_phrase": [
        {"type": "corpus_phrase", "corpus": "movie_reviews", "n_min": 3, "n_max": 4},
        _CAMEL_CASE,
        {"type": "switch", "options": [[{"type": "symbol_defects", "n": 1}], [_VOWEL_DEFECT]]},
        {"type": "integers", "n": 2},
    ],
    "xkcd": [{"type": "words", "list": "basic_english", "n": 4, "separator": " "}],
    "uuid4": [
        {"type": "hexadecimal", "n": 8},
        _HYPHEN,
        {"type": "hexadecimal", "n": 4},
        {"type": "constant", "value": "-4"},
        {"type": "hexadecimal", "n": 3},
        _HYPHEN,
        {"type": "random_string", "n": 1, "chars": "89ab"},
        {"type": "hexadecimal", "n": 3},
        _HYPHEN,
        {"type": "hexadecimal", "n": 12},
    ],
    "shakespeare": [
        {"type": "corpus_phrase", "corpus": "shakespeare", "n_min": 2, "n_max": 4},
        {"type": "switch", "options": [[{"type": "case", "style": "snake_case"}], [_CAMEL_CASE]]},
        {
            "type": "switch",
            "options": [
                [{"type": "surround", "left": left, "right": right}]
                for left, right in [("(", ")"), ("*", "*"), ("__", "__"), ("^", "$")]
            ],
        },
    ],
    "alice": [
        {
            "type": "corpus_phrase",
            "corpus": "gutenberg",
            "files": ["carroll-alice.txt"],
            "n_min": 2,
            "n_max": 4,
        },
        _CAMEL_CASE,
        _VOWEL_DEFECT,
        {"type": "integers", "n": 1},
        {"type": "random_string", "n": 1, "chars": "!?."},
    ],
}

DESCRIPTIONS = {
    "default": "Five words and two digits, for any ordinary site.",
    "sentence": "A sentence that one can picture, for a password to learn by heart.",
    "school": "A short sentence for a pupil, behind a login that limits tries.",
    "syllables": "Short groups that one can say, and type on a phone.",
    "recovery": "A code to print or read aloud, with no look-alike characters.",
    "pin": "Six digits with no run, for a lock that allows only a few tries.",
    "movie_phrase": "A phrase from a film review, with one letter changed. A demonstration.",
    "xkcd": "Four simple words, as in the comic. A demonstration.",
    "uuid4": "A random UUID, for a machine to keep.",
    "shakespeare": "A phrase from a play, between two marks. A demonstration.",
    "alice": "A phrase from Alice in Wonderland, with one vowel changed. A demonstration.",
}

FOR_ACCOUNTS = frozenset({"default", "sentence", "syllables", "recovery", "uuid4"})
"""Those that hold out against someone who has stolen their hash."""
