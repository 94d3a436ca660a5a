"""A plain checker of site rules that shares no code with the product.

A site is a dictionary in the form of the reference parser's `parsed.json`.
"""

import json
import string
from itertools import groupby

PRINTABLE = string.ascii_letters + string.digits + string.punctuation + " "
SEQUENCES = [string.ascii_lowercase, string.ascii_uppercase, string.digits]
SEQUENCES += [sequence[::-1] for sequence in SEQUENCES]


def read_sites(data):
    return json.loads((data / "password-rules" / "parsed.json").read_text(encoding="utf-8"))


def complies(password, site):
    max_repeating = site.get("max-repeating") or site.get("max-consecutive") or len(password)
    max_sequential = site.get("max-sequential") or site.get("max-consecutive") or len(password)
    windows = (password[i : i + max_sequential + 1] for i in range(len(password) - max_sequential))
    return (
        (site.get("minlength") or 0) <= len(password) <= (site.get("maxlength") or len(password))
        and (site.get("unicode") or set(password) <= set(site.get("allowed", PRINTABLE)))
        and all(len(list(run)) <= max_repeating for _, run in groupby(password))
        and not any(window in sequence for window in windows for sequence in SEQUENCES)
        and each_has_a_character(site.get("required", []), password)
    )


def each_has_a_character(required, password):
    """Bipartite matching by augmenting paths."""
    owners = {}

    def place(demand, tried):
        for position, character in enumerate(password):
            if character in required[demand] and position not in tried:
                tried.add(position)
                if position not in owners or place(owners[position], tried):
                    owners[position] = demand
                    return True
        return False

    return all(place(demand, set()) for demand in range(len(required)))


def as_text(site):
    """The rules of a made-up site, whose classes hold no `]`."""

    def custom(characters):
        return "[" + "".join(sorted(characters, key=lambda character: character != "-")) + "]"

    limits = ("minlength", "maxlength", "max-consecutive", "max-repeating", "max-sequential")
    rules = [f"{name}: {site[name]}" for name in limits if site.get(name)]
    rules += [f"required: {custom(characters)}" for characters in site.get("required", [])]
    rules += [f"allowed: {custom(site['allowed'])}"]
    return "; ".join(rules)


def random_site(rng, alphabet, longest):
    """Small rules whose required sets overlap and repeat."""
    allowed = rng.sample(alphabet, rng.randint(len(alphabet) - 1, len(alphabet)))
    sets = [rng.sample(allowed, rng.randint(1, len(allowed) - 1)) for _ in range(3)]
    return {
        "allowed": allowed,
        "required": rng.choices(sets, k=rng.randint(0, 3)),
        "minlength": rng.choice([None, rng.randint(1, longest // 2 + 1)]),
        "maxlength": rng.choice([None, rng.randint(longest // 2 + 1, longest)]),
        "max-repeating": rng.choice([None, 1, 2, 3]),
        "max-sequential": rng.choice([None, 1, 2, 3]),
    }
