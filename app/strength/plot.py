"""An estimate as one figure for a report: entropies, posterior, guessing curve and crack times.

It uses neither pyplot nor mathtext, whose global state is not safe across threads.
"""

import io
import re
import textwrap
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator, NullLocator

from app.passwords import Recipe
from app.passwords.steps.base import quote
from app.strength.estimating import Estimate
from app.strength.figures import Bits
from app.strength.occupancy import Occupancy
from app.strength.wording import duration, guess_rate, rounded_down, rounded_up, size

# Blue and vermilion stay apart for colour-blind readers, and line styles keep them apart in print.
_INK, _MUTED, _RULE, _BLUE, _VERMILION = "#1b2430", "#5b6675", "#dde2e8", "#0b6bb0", "#c8500a"
_LEFT, _CHART_WIDTH = 0.06, 0.405
_COLUMNS = (_LEFT, 0.29, 0.565, 0.785)
_LINE_CHARACTERS, _LINE_INCHES = 120, 0.165
_MOST_LINES = 100
"""Room for the longest `rules`. Each line takes time to draw."""
_VISIBLE_BITS, _FAR_BITS = 0.1, 3


def render_svg(
    estimate: Estimate,
    summary: bool = True,
    recipe: Recipe | None = None,
    upload_names: Mapping[str, str] | None = None,
) -> str:
    """A self-contained SVG document. Without `summary` it has only the two charts."""
    svg = io.StringIO()
    metadata = {"Title": _headline(estimate), "Creator": "Watchword", "Date": None}
    figure = draw_figure(estimate, summary, recipe, upload_names)
    figure.savefig(svg, format="svg", metadata=metadata)
    return svg.getvalue()


def draw_figure(
    estimate: Estimate,
    summary: bool = True,
    recipe: Recipe | None = None,
    upload_names: Mapping[str, str] | None = None,
) -> Figure:
    """The summary ends with the recipe, for which the figure grows. `upload_names` is by id."""
    lines = _recipe_lines(recipe, upload_names or {}) if summary and recipe else []
    inches = [7.4 if summary else 4.3, *([0.45 + _LINE_INCHES * len(lines)] if lines else [])]
    figure = Figure(figsize=(11, sum(inches)), facecolor="white")
    main, *below = figure.subfigures(len(inches), 1, False, height_ratios=inches)[:, 0]
    bottom, height = (0.27, 0.43) if summary else (0.13, 0.73)
    left, right = (main.add_axes((x, bottom, _CHART_WIDTH, height)) for x in _COLUMNS[::2])
    _draw_posterior(_styled(left, "How many passwords are there?"), estimate)
    _draw_guessing(_styled(right, "How soon is one guessed?"), estimate)
    if summary:
        main.text(_LEFT, 0.945, _headline(estimate), size=15, weight="bold", color=_INK)
        _draw_entropies(main, estimate)
        _draw_crack_times(main, estimate)
    for part in below:
        part.text(_LEFT, 1, "The recipe", va="top", size=11, weight="bold", color=_INK)
        top, text = 1 - 0.25 / inches[1], "\n".join(lines)
        part.text(_LEFT, top, text, va="top", size=9, family="monospace", parse_math=False)
    return figure


def _headline(estimate: Estimate) -> str:
    proven = rounded_down(estimate.min_entropy_bits.low, 1)
    return f"Password strength: at least {proven} bits against the best guess"


def _recipe_lines(recipe: Recipe, upload_names: Mapping[str, str]) -> list[str]:
    """The steps or the preset, then the demands, wrapped to the figure's width."""
    source = "a design" if recipe.is_design else f"preset {recipe.preset or 'default'}"
    lines = [line for step in recipe.pipeline or [] for line in step.lines()] or [source]
    given = recipe.model_dump(include=set(Recipe.model_fields) - {"preset", "pipeline"})
    for name, value in given.items():
        if value:
            shown = ", ".join(value) if isinstance(value, list) else value
            lines.append(f"{name}: {shown:g}" if isinstance(shown, float) else f"{name}: {shown}")
    text = "\n".join(re.sub("[\0-\x1f]", " ", line) for line in lines)
    text = re.sub(r"switch: one of \d+", "one of these:", text)
    for kind, upload_id in set(recipe.uploads()):
        title = upload_names.get(upload_id)
        text = text.replace(upload_id, quote(title) if title else f"an uploaded {kind}")
    wrapper = textwrap.TextWrapper(_LINE_CHARACTERS, subsequent_indent=" " * 4)
    lines = [part for line in text.split("\n") for part in wrapper.wrap(line)]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"and {len(lines) - _MOST_LINES:,} more lines"]
    return lines


def _draw_entropies(figure: SubFigure, estimate: Estimate) -> None:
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
            note = (
                "exact"
                if bits.exact
                else f"{interval} {rounded_down(bits.low)} to {rounded_up(bits.high)}"
            )
            _cell(figure, column, 0.885, name, f"{rounded_down(bits.value, 1)} bits", note)


def _draw_crack_times(figure: SubFigure, estimate: Estimate) -> None:
    if not estimate.crack_times:
        return
    heading = "Time to an even chance, for an attacker who knows the recipe"
    figure.text(_LEFT, 0.15, heading, size=11, weight="bold", color=_INK)
    for column, time in zip(_COLUMNS, estimate.crack_times, strict=True):
        lasts, rate = duration(time.log10_median_seconds), guess_rate(time.guesses_per_second)
        _cell(figure, column, 0.11, time.attacker.capitalize(), lasts, rate)


def _draw_posterior(axes: Axes, estimate: Estimate) -> None:
    result, count = estimate.occupancy, estimate.count_bits
    _subtitle(axes, _evidence(result))
    axes.set_xlim(_posterior_view(result, count))
    axes.set_ylim(0, 1.4)
    axes.set_yticks([])
    axes.set_xlabel("Number of passwords (bits)", color=_INK)
    if result.median_bits is None or result.high_bits is None:
        allowed = [result.low_bits, axes.get_xlim()[1]]
        label = f"Not ruled out by the draws: {rounded_down(result.low_bits)} bits or more"
        axes.fill_between(allowed, 1, color=_BLUE, alpha=0.2, lw=0, label=label)
    else:
        _draw_density(axes, result, result.median_bits, result.high_bits)
    if count:
        _mark_count(axes, count)
    if count and result.high_bits and count.low > result.high_bits + _FAR_BITS:
        note = "Collisions undercount when\nsome passwords are far\nlikelier than others."
        axes.text((result.high_bits + count.low) / 2, 0.6, note, ha="center", size=9, color=_MUTED)
    _legend(axes)


def _evidence(result: Occupancy) -> str:
    collisions = result.samples - result.distinct
    if not collisions:
        return f"No collision in {result.samples:,} draws, which gives only a lower bound"
    counted = "1 collision" if collisions == 1 else f"{collisions:,} collisions"
    return f"{counted} in {result.samples:,} draws, if all are equally likely"


def _posterior_view(result: Occupancy, count: Bits | None) -> tuple[float, float]:
    marks = [result.low_bits, *(point.bits for point in result.curve)]
    marks += [count.value] if count else []
    is_curved = result.high_bits not in (None, result.low_bits)
    margin = max(0.1 * (max(marks) - min(marks)), 0.001 if is_curved else 2)
    return max(min(marks) - margin, -0.1), max(marks) + margin


def _draw_density(axes: Axes, result: Occupancy, median_bits: float, high_bits: float) -> None:
    axes.set_ylabel("Posterior density", color=_INK)
    label = f"Posterior median: {size(median_bits)}"
    if result.low_bits == high_bits:
        axes.plot([median_bits] * 2, [0, 1], color=_BLUE, lw=7, alpha=0.4, label=label)
        return
    bits = np.array([point.bits for point in result.curve])
    heights = np.array([point.density for point in result.curve])
    heights /= heights.max()
    axes.plot(bits, heights, color=_BLUE, lw=2, label=label)
    inside = np.linspace(result.low_bits, high_bits, 100)
    level = f"{result.credible_level * 100:g}%"
    label = f"{level} interval: {rounded_down(result.low_bits)} to {rounded_up(high_bits)} bits"
    axes.fill_between(
        inside, np.interp(inside, bits, heights), color=_BLUE, alpha=0.2, lw=0, label=label
    )


def _mark_count(axes: Axes, count: Bits) -> None:
    label = f"True count{'' if count.exact else ', estimated'}: {size(count.value)}"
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
    if (bits - worst_bits)[-1] > _VISIBLE_BITS:
        label = "Proven worst case, from min-entropy"
        axes.plot(worst_bits, successes, color=_VERMILION, lw=1.5, ls=":", label=label)
    median = next(point.bits for point in shown if point.success == 0.5)
    label = f"Even chance: {size(median)}"
    axes.plot(median, 0.5, "o", color=_INK, ms=6, label=label)

    axes.set_yscale("log")
    axes.set_ylim(0.001, 16)
    axes.set_yticks([0.001, 0.01, 0.1, 0.5, 1], ["0.1%", "1%", "10%", "50%", "100%"])
    axes.yaxis.set_minor_locator(NullLocator())
    axes.grid(axis="y", color=_RULE)
    axes.set_xlabel("Number of guesses (bits)", color=_INK)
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


def _cell(figure: SubFigure, left: float, top: float, name: str, value: str, note: str) -> None:
    figure.text(left, top, name, size=9.5, color=_MUTED)
    figure.text(left, top - 0.038, value, size=14, color=_INK)
    figure.text(left, top - 0.067, note, size=9, color=_MUTED)
