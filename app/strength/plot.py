"""An estimate as one figure for a report: entropies, posterior, guessing curve and crack times.

It uses neither pyplot nor mathtext, whose global state is not safe across threads.
"""

import io
import math
import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from app.strength.estimating import Estimate
from app.strength.figures import Bits
from app.strength.occupancy import Occupancy
from app.strength.wording import duration, guess_rate, quantity

# Blue and vermilion stay apart for colour-blind readers, and line styles keep them apart in print.
_INK, _MUTED, _RULE, _BLUE, _VERMILION = "#1b2430", "#5b6675", "#dde2e8", "#0b6bb0", "#c8500a"
_LEFT, _CHART_WIDTH = 0.06, 0.405
_COLUMNS = (_LEFT, 0.29, 0.565, 0.795)


def render_svg(estimate: Estimate, summary: bool = True) -> str:
    """A self-contained SVG document. Without `summary` it has only the two charts."""
    svg = io.StringIO()
    metadata = {"Title": _headline(estimate), "Creator": "Watchword", "Date": None}
    draw_figure(estimate, summary).savefig(svg, format="svg", metadata=metadata)
    return svg.getvalue()


def draw_figure(estimate: Estimate, summary: bool = True) -> Figure:
    figure = Figure(figsize=(11, 7.4 if summary else 4.3), facecolor="white")
    bottom, height = (0.27, 0.43) if summary else (0.13, 0.73)
    left, right = (figure.add_axes((x, bottom, _CHART_WIDTH, height)) for x in _COLUMNS[::2])
    _draw_posterior(_styled(left, "How many passwords are there?"), estimate)
    _draw_guessing(_styled(right, "How soon is one guessed?"), estimate)
    if summary:
        figure.text(_LEFT, 0.945, _headline(estimate), size=15, weight="bold", color=_INK)
        _draw_entropies(figure, estimate)
        _draw_crack_times(figure, estimate)
    return figure


def _headline(estimate: Estimate) -> str:
    proven_bits = math.floor(estimate.min_entropy_bits.low * 10) / 10
    return f"Password strength: at least {proven_bits:,.1f} bits against the best guess"


def _draw_entropies(figure: Figure, estimate: Estimate) -> None:
    cells = [
        ("Min-entropy", estimate.min_entropy_bits, "proven:"),
        ("Collision entropy", estimate.collision_bits, "95%:"),
        ("Shannon entropy", estimate.shannon_bits, "95%:"),
        ("Distinct passwords", estimate.count_bits, "95%:"),
    ]
    for column, (name, bits, interval) in zip(_COLUMNS, cells, strict=True):
        if bits is None:
            _cell(figure, column, 0.885, name, "not measured", "")
        else:
            note = "exact" if bits.exact else f"{interval} {bits.low:,.2f} to {bits.high:,.2f}"
            _cell(figure, column, 0.885, name, f"{bits.value:,.2f} bits", note)


def _draw_crack_times(figure: Figure, estimate: Estimate) -> None:
    if not estimate.crack_times:
        return
    heading = "Time to an even chance, for an attacker who knows the recipe"
    figure.text(_LEFT, 0.15, heading, size=11, weight="bold", color=_INK)
    for column, time in zip(_COLUMNS, estimate.crack_times, strict=True):
        lasts, rate = duration(time.log10_median_seconds), guess_rate(time.guesses_per_second)
        _cell(figure, column, 0.11, time.attacker.capitalize(), lasts, rate)


def _draw_posterior(axes: Axes, estimate: Estimate) -> None:
    result, count = estimate.occupancy, estimate.count_bits
    collisions = result.samples - result.distinct
    plural = "" if collisions == 1 else "s"
    found = f"{collisions:,} collision{plural} in {result.samples:,} draws"
    _subtitle(axes, f"{found}, read as if all were equally likely")

    marks = [point.bits for point in result.curve] or [result.low_bits]
    marks += [count.value] if count else []
    margin = max(0.1 * (max(marks) - min(marks)), 0.001) if len(result.curve) > 1 else 1
    margin = margin if result.curve else max(3, 0.15 * (max(marks) - min(marks)))
    axes.set_xlim(max(min(marks) - margin, -0.1), max(marks) + margin)
    axes.set_xlabel("Number of passwords (bits)", color=_INK)
    axes.set_yticks([])
    if result.curve:
        _draw_density(axes, result)
    else:
        label = f"Not ruled out: {result.low_bits:.1f} bits or more"
        axes.fill_between([result.low_bits, axes.get_xlim()[1]], 1, color=_BLUE, alpha=0.2, lw=0)
        axes.plot([result.low_bits] * 2, [0, 1], color=_BLUE, lw=2, label=label)
    if count:
        _mark_count(axes, count)
    axes.set_ylim(0, 1.4)
    _legend(axes)


def _draw_density(axes: Axes, result: Occupancy) -> None:
    bits = np.array([point.bits for point in result.curve])
    height = np.array([point.density for point in result.curve])
    height /= height.max()
    axes.set_ylabel("Posterior density", color=_INK)
    if result.low_bits == result.high_bits:
        label = f"From collisions: {result.low_bits:.2f} bits, {quantity(result.low_bits)}"
        axes.plot([result.low_bits] * 2, [0, 1], color=_BLUE, lw=5, alpha=0.6, label=label)
        return
    axes.plot(bits, height, color=_BLUE, lw=2, label=f"Median: {result.median_bits:.2f} bits")
    inside = np.linspace(result.low_bits, result.high_bits or result.low_bits, 100)
    label = f"{result.credible_level * 100:g}% interval: {inside[0]:.2f} to {inside[-1]:.2f} bits"
    heights = np.interp(inside, bits, height)
    axes.fill_between(inside, heights, color=_BLUE, alpha=0.2, lw=0, label=label)


def _mark_count(axes: Axes, count: Bits) -> None:
    label = f"True count: {count.value:,.2f} bits, {quantity(count.value)}"
    axes.plot([count.value] * 2, [0, 1.04], color=_VERMILION, lw=2, ls="--", label=label)
    if not count.exact:
        axes.fill_between([count.low, count.high], 1.04, color=_VERMILION, alpha=0.15, lw=0)


def _draw_guessing(axes: Axes, estimate: Estimate) -> None:
    if not estimate.guesses:
        reason = textwrap.fill(f"Not measured: {estimate.missing['guesses']}", 48)
        axes.text(0, 0.95, reason, color=_MUTED, va="top", parse_math=False)
        axes.set_axis_off()
        return
    method = "computed" if estimate.guesses_exact else "estimated from draws"
    _subtitle(axes, f"Likeliest passwords first; {method}")
    shown = [point for point in estimate.guesses if point.success >= 0.001]
    bits = np.array([point.bits for point in shown])
    successes = np.array([point.success for point in shown])
    axes.plot(bits, successes, color=_BLUE, lw=2, label="This recipe")
    worst_bits = np.maximum(0, estimate.min_entropy_bits.low + np.log2(successes))
    label = "Proven worst case, from min-entropy"
    axes.plot(worst_bits, successes, color=_VERMILION, lw=1.5, ls=":", label=label)
    median = next(point.bits for point in shown if point.success == 0.5)
    label = f"Even chance: {median:,.2f} bits, {quantity(median)}"
    axes.plot(median, 0.5, "o", color=_INK, ms=6, label=label)

    axes.set_yscale("log")
    axes.set_ylim(0.001, 16)
    axes.set_yticks([0.001, 0.01, 0.1, 0.5, 1], ["0.1%", "1%", "10%", "50%", "100%"])
    axes.yaxis.set_minor_locator(NullLocator())
    axes.grid(axis="y", color=_RULE)
    axes.set_xlabel("Guesses (bits)", color=_INK)
    axes.set_ylabel("Chance of success", color=_INK, labelpad=0)
    _legend(axes)


def _styled(axes: Axes, title: str) -> Axes:
    axes.set_title(title, loc="left", size=11, weight="bold", color=_INK, pad=22)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(_MUTED)
    axes.tick_params(colors=_MUTED, labelsize=9)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(axis="x", useOffset=False)
    return axes


def _subtitle(axes: Axes, text: str) -> None:
    axes.text(0, 1.03, text, transform=axes.transAxes, size=9, color=_MUTED)


def _legend(axes: Axes) -> None:
    axes.legend(loc="upper left", frameon=False, fontsize=9, labelcolor=_INK, borderaxespad=0.2)


def _cell(figure: Figure, left: float, top: float, name: str, value: str, note: str) -> None:
    figure.text(left, top, name, size=9.5, color=_MUTED)
    figure.text(left, top - 0.038, value, size=14, color=_INK)
    figure.text(left, top - 0.067, note, size=9, color=_MUTED)
