import math
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from app.passwords import Generator, Library, Recipe
from app.strength import estimate
from app.strength.plot import draw_figure, render_svg

SVG = "{http://www.w3.org/2000/svg}"


def of_digits(n, samples=5000):
    recipe = Recipe(pipeline=[{"type": "integers", "n": n}])
    return estimate(Generator.build(recipe, Library()), samples)


def texts(figure):
    return "\n".join(text.get_text() for text in figure.findobj(Text))


@pytest.mark.parametrize("n", [1, 5, 30, 1024], ids=["all seen", "some collide", "none", "huge"])
def test_the_true_count_is_marked_in_view_and_nothing_runs_off_the_page(n):
    figure = draw_figure(of_digits(n))
    posterior, guessing = figure.axes
    count_bits = n * math.log2(10)
    [mark] = [line for line in posterior.lines if line.get_label().startswith("True count")]
    assert mark.get_xdata()[0] == pytest.approx(count_bits)
    assert posterior.get_xlim()[0] < count_bits < posterior.get_xlim()[1]
    [median] = [line for line in guessing.lines if line.get_label().startswith("Even chance")]
    assert median.get_xdata()[0] == pytest.approx(count_bits - 1)
    drawn = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer())
    assert all(figure.bbox_inches.contains(*corner) for corner in drawn.corners())


def test_the_headline_never_rounds_up():
    assert "at least 9.9 bits" in texts(draw_figure(of_digits(3)))  # log2(1000) = 9.966


def test_missing_figures_are_named_with_their_reason_as_plain_text():
    reason = "<script>$\\past the budget$"
    gaps = {"count_bits": None, "guesses": [], "crack_times": [], "missing": {"guesses": reason}}
    result = of_digits(30).model_copy(update=gaps)
    assert reason in texts(draw_figure(result))
    assert "True count" not in texts(draw_figure(result))
    assert not list(ElementTree.fromstring(render_svg(result)).iter(f"{SVG}script"))


def test_threads_draw_the_same_picture_as_one_alone():
    def outlines(result):
        return [
            path.get("d") for path in ElementTree.fromstring(render_svg(result)).iter(f"{SVG}path")
        ]

    results = [of_digits(5), of_digits(30)]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(outlines, results)) == list(map(outlines, results))


def test_without_the_summary_only_the_charts_are_drawn():
    figure = draw_figure(of_digits(5), summary=False)
    assert len(figure.axes) == 2
    assert "Password strength" not in texts(figure)


def test_the_summary_names_its_recipe_as_plain_text():
    recipe = Recipe(pipeline=[{"type": "integers", "n": 3}], exclude="$\\x$\0", forbid=["a", "b"])
    shown = texts(draw_figure(of_digits(3), recipe=recipe))
    assert "integers: 3 digits\nexclude: $\\x$\nforbid: a, b" in shown
    assert "preset default" in texts(draw_figure(of_digits(3), recipe=Recipe()))
    shown = texts(draw_figure(of_digits(3), recipe=Recipe(language="de", min_bits=50)))
    assert "a design\nlanguage: de\nmin_bits: 50" in shown


def test_uploads_switches_and_long_rules_are_spelled_out_within_the_page():
    options = [[{"type": "words", "list": "3f9c"}], [{"type": "text_phrase", "text_id": "77ab"}]]
    recipe = Recipe(pipeline=[{"type": "switch", "options": options}], rules="required: [W];" * 200)
    figure = draw_figure(of_digits(3), recipe=recipe, upload_names={"3f9c": "birds.txt"})
    shown = texts(figure)
    assert 'one of these:\n  (50%) words: 4 words from "birds.txt"' in shown
    assert "an uploaded text" in shown and "77ab" not in shown
    assert shown.count("[W];") == 200
    drawn = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer())
    assert all(figure.bbox_inches.contains(*corner) for corner in drawn.corners())
