"""What each step means, in plain Python and by brute force, and random pipelines to try it on.

It shares no code with the product.
"""

import math
import random
import string
from collections import defaultdict
from itertools import combinations, product

LOOK_ALIKES = {
    "aA": "@4",
    "bB": "8",
    "eE": "3",
    "gG": "9",
    "iI": "!1",
    "lL": "1",
    "oO": "0",
    "sS": "$5",
    "tT": "+7",
    "zZ": "2",
}


class TooBig(Exception):
    pass


def distribution(steps, limit=math.inf, start=""):
    """Every output with its probability."""
    current = {start: 1.0}
    for step in steps:
        following, work = defaultdict(float), 0
        for text, chance in current.items():
            for result, share in outcomes(step, text, limit):
                following[result] += chance * share
                if (work := work + 1) > limit:
                    raise TooBig
        current = dict(following)
    return current


def entropies(chances):
    """Count, Shannon, collision and min-entropy, in bits."""
    values = list(chances.values())
    return (
        math.log2(len(values)),
        -math.fsum(p * math.log2(p) for p in values),
        -math.log2(math.fsum(p * p for p in values)),
        -math.log2(max(values)),
    )


def outcomes(step, text, limit):
    match step["type"]:
        case "constant":
            yield text + step["value"], 1
        case "surround":
            yield step["left"] + text + step.get("right", step["left"]), 1
        case "random_string" | "integers" | "words":
            items = sorted(set(step.get("words") or step.get("chars") or string.digits))
            separator = step.get("separator", " ") if "words" in step else ""
            for n in counts(step):
                for chosen in product(items, repeat=n):
                    yield text + separator.join(chosen), 1 / len(counts(step)) / len(items) ** n
        case "case":
            yield from recased(step["style"], text)
        case "switch":
            weights = step.get("weights") or [1] * len(step["options"])
            for option, weight in zip(step["options"], weights, strict=True):
                for result, share in distribution(option, limit, text).items():
                    if weight:
                        yield result, share * weight / sum(weights)
        case _:
            yield from damaged(step, text)


def counts(step):
    return range(step["n_min"], step["n_max"] + 1) if "n_min" in step else [step.get("n", 1)]


def up(text):
    return "".join(c.upper() if len(c.upper()) == 1 else c for c in text)


def down(text):
    return "".join(c.lower() if len(c.lower()) == 1 else c for c in text)


def capitalized(text):
    return up(text[:1]) + down(text[1:])


def recased(style, text):
    if style == "random_case":
        choices = [sorted({up(c), down(c)}) for c in text]
        share = 1 / math.prod(map(len, choices))
        return (("".join(chosen), share) for chosen in product(*choices))
    results = {
        "upper": up(text),
        "lower": down(text),
        "capitalize": capitalized(text),
        "camel_case": "".join(map(capitalized, text.split())),
        "snake_case": "_".join(map(down, text.split())),
    }
    return [(results[style], 1)]


def targets(step, character):
    if step["type"] == "alpha_defects":
        found = letter_targets(step, character)
    else:
        mapping = step.get("mapping", LOOK_ALIKES)
        found = {c for key, value in mapping.items() if character in key for c in value}
    return sorted(found - {character} if step.get("force_change", True) else found)


def letter_targets(step, character):
    if character not in string.ascii_letters:
        return set()
    is_vowel = character in "aeiouAEIOU"
    kind = "vowels" if is_vowel else "consonants"
    if not step.get(f"replace_{kind}", is_vowel):
        return set()
    letters = string.ascii_uppercase if character.isupper() else string.ascii_lowercase
    if step.get(f"respect_{kind}", True):
        return {c for c in letters if (c in "aeiouAEIOU") == is_vowel}
    return set(letters)


def damaged(step, text):
    options = {index: found for index, c in enumerate(text) if (found := targets(step, c))}
    for wanted in counts(step):
        n = min(wanted, len(options))
        for positions in combinations(options, n):
            ways = math.comb(len(options), n) * math.prod(len(options[i]) for i in positions)
            for chosen in product(*(options[i] for i in positions)):
                changes = dict(zip(positions, chosen, strict=True))
                result = "".join(changes.get(index, c) for index, c in enumerate(text))
                yield result, 1 / ways / len(counts(step))


# Few characters, so that different choices keep giving the same password. The last two hold case
# oddities: no single upper case, two lower cases, a title case, a case outside Latin-1 or the BMP.
ALPHABETS = ["ab", "aAb ", "aA _", "a1@ e\t", "ab-B", "ßsSſİiı ", "ǅǆσςΣÿµ𐐨\u3000"]
STYLES = ["camel_case", "snake_case", "upper", "lower", "capitalize", "random_case"]


def random_cases(seed, count, limit=3000):
    """Small pipelines full of ambiguity, each with its distribution."""
    rng = random.Random(seed)
    while count:
        alphabet = rng.choice(ALPHABETS)
        steps = [appending(rng, alphabet), *random_steps(rng, alphabet, rng.randint(0, 4), 2)]
        try:
            yield steps, distribution(steps, limit)
        except TooBig:
            continue
        count -= 1


def random_steps(rng, alphabet, count, depth):
    kinds = [appending, appending, casing, casing, damaging, surrounding]
    return [
        switching(rng, alphabet, depth)
        if depth and rng.random() < 0.2
        else rng.choice(kinds)(rng, alphabet)
        for _ in range(count)
    ]


def some(rng, alphabet, fewest, most):
    return "".join(rng.choices(alphabet, k=rng.randint(fewest, most)))


def amount(rng):
    fewest = rng.choice([0, 1, 1, 1, 2, 2, 3])
    return {"n": fewest} if rng.random() < 0.5 else {"n_min": fewest, "n_max": fewest + 1}


def appending(rng, alphabet):
    if (kind := rng.random()) < 0.2:
        return {"type": "constant", "value": some(rng, alphabet, 0, 4)}
    if kind < 0.5:
        return {"type": "random_string", "chars": some(rng, alphabet, 1, 4), **amount(rng)}
    visible = "".join(alphabet.split())
    words = [some(rng, visible, 1, 3) for _ in range(rng.randint(1, 4))]
    separator = rng.choice(["", " ", some(rng, alphabet, 1, 2)])
    return {"type": "words", "words": words, "separator": separator, **amount(rng)}


def casing(rng, alphabet):
    return {"type": "case", "style": rng.choice(STYLES)}


def surrounding(rng, alphabet):
    right = {"right": some(rng, alphabet, 0, 2)} if rng.random() < 0.7 else {}
    return {"type": "surround", "left": some(rng, alphabet, 0, 2), **right}


def damaging(rng, alphabet):
    if (kind := rng.random()) < 0.15:
        return {"type": "symbol_defects", **amount(rng)}
    step = {"force_change": rng.random() < 0.5, **amount(rng)}
    if kind < 0.3:
        flags = ["replace_vowels", "replace_consonants", "respect_vowels", "respect_consonants"]
        return {"type": "alpha_defects", **step, **{flag: rng.random() < 0.7 for flag in flags}}
    pairs = range(rng.randint(1, 3))
    mapping = {some(rng, alphabet, 1, 2): some(rng, alphabet + "x", 1, 3) for _ in pairs}
    return {"type": "defects", "mapping": mapping, **step}


def switching(rng, alphabet, depth):
    count = rng.randint(1, 3)
    options = [random_steps(rng, alphabet, rng.randint(0, 2), depth - 1) for _ in range(count)]
    weights = [1, *rng.choices([0, 0.01, 0.5, 1, 7], k=count - 1)]
    return {"type": "switch", "options": options, **({"weights": weights} if count % 2 else {})}
