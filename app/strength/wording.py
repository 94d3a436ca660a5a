"""Huge numbers in words. They come as logarithms, since many do not fit in a float."""

import math

_SCALES = ("", " thousand", " million", " billion", " trillion")
_UNITS_S = {"year": 31_557_600, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}


def rounded_down(bits: float) -> str:
    return f"{math.floor(bits * 100) / 100:,.2f}"


def rounded_up(bits: float) -> str:
    return f"{math.ceil(bits * 100) / 100:,.2f}"


def size(bits: float) -> str:
    """In bits and as a count, such as `38.93 bits (522 billion)`."""
    return f"{bits:,.2f} bits ({_number(bits * math.log10(2), figures=3)})"


def duration(log10_seconds: float) -> str:
    """To two figures, in the largest unit that fits."""
    for unit, seconds in _UNITS_S.items():
        if log10_seconds >= math.log10(seconds):
            number = _number(log10_seconds - math.log10(seconds), figures=2)
            return f"{number} {unit}{'' if number == '1' else 's'}"
    return "under a second"


def guess_rate(per_second: float) -> str:
    if per_second < 1:
        return f"{_number(math.log10(per_second * 3600), figures=2)} guesses an hour"
    return f"{_number(math.log10(per_second), figures=2)} guesses a second"


def _number(log10: float, figures: int) -> str:
    digits, _, carry = f"{10 ** (log10 % 1):.{figures - 1}e}".partition("e")
    exponent = math.floor(log10) + int(carry)
    if not 0 <= exponent < 3 * len(_SCALES):
        return f"{float(digits):g}e{exponent}"
    return f"{float(digits) * 10 ** (exponent % 3):g}{_SCALES[exponent // 3]}"
