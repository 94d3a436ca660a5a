"""Measures the any-text model on one table's typists, as tables of text."""

from collections.abc import Mapping
from functools import partial
from operator import attrgetter

import numpy as np

from app.keystrokes.sample import HOLD, INTERVAL
from app.keystrokes.text.features import ALPHABET
from app.keystrokes.text.model import TextModel
from app.keystrokes.text.scorer import TypedText
from app.keystrokes.text.training.forgeries import best_forgeries
from app.keystrokes.text.training.protocols import Change, Protocol
from app.keystrokes.text.training.trials import OUTSIDER, RATE, App, Tries, run
from app.keystrokes.training.conditions import AS_RECORDED, CONDITIONS, Condition, set_holds
from app.keystrokes.training.devices import withheld
from app.keystrokes.training.metrics import equal_error_rate
from app.keystrokes.training.progress import Track, untracked
from app.keystrokes.training.sheets import Sheet

_MOST_USERS = 400
_GENERATIONS = 60
# A tenth of the typists, if it has fewer than this, is too small an app to learn from.
_FEWEST_IN_A_TENTH = 20
_FIGURES = ["EER", "Owners in", "Impostors in", "Owners, no crowd", "Impostors, no crowd"]
_GREEK = str.maketrans(ALPHABET.strip(), "".join(map(chr, range(ord("α"), ord("α") + 26))))


def evaluate(
    model: TextModel, everyone: Protocol, groups: Mapping[str, str], track: Track = untracked
) -> list[Sheet]:
    """`groups` gives each typist's group, if they have any. The app has the first 400 typists."""
    protocol = everyone.among(everyone.people[:_MOST_USERS])
    usual = protocol.usual_size

    def sheet(title: str, header: str, cases: dict[str, tuple[Protocol, int]]) -> Sheet:
        rows = [[it, *_figures(*run(model, *cases[it]))] for it in track(list(cases), header)]
        return Sheet(title, [[header, *_FIGURES], *rows])

    sizes = {str(it): (protocol, it) for it in (5, 10, 20) if it <= protocol.largest_size}
    devices = {name: (protocol.changed(it, True), usual) for name, it in everyone_has().items()}
    odd = {name: (protocol.changed(it, False), usual) for name, it in answers_have().items()}
    alike = {name: (it, 10) for name, it in tenths(everyone).items()}
    title = f"Any text, {protocol.input}, {len(protocol.people)} typists: {protocol.description}"
    sheets = [
        sheet(title, "Texts enrolled", sizes),
        sheet(f"On other devices, {usual} texts", "Everyone has", devices),
        sheet(f"Odd answers, {usual} texts", "Answers have", odd),
        sheet("Apps of like typists, 10 texts", "Users", alike),
        _fairness(model, protocol, groups),
        _forgeries(App.enrol(model, protocol, 10)),
    ]
    return [it for it in sheets if len(it.rows) > 1]


def everyone_has() -> dict[str, Change]:
    """What another device or language does to every text."""
    conditions = {name: it for name, it in CONDITIONS.items() if name != AS_RECORDED}
    changes = _changes(conditions | {"Holds of 50-110 ms at random": set_holds(50, 110)})
    changes["Letters outside a to z"] = lambda it: it._replace(text=it.text.translate(_GREEK))
    return changes


def answers_have() -> dict[str, Change]:
    """What may happen to answers, and not to the texts that were enrolled."""
    changes = _changes(
        {
            "A 33 ms clock": CONDITIONS["A 33 ms clock"],
            "45% of releases withheld": lambda it, rng: withheld(it, HOLD, 0.45, rng),
            "Every release withheld": lambda it, rng: withheld(it, HOLD, 1, rng),
            "45% of intervals withheld": lambda it, rng: withheld(it, INTERVAL, 0.45, rng),
        }
    )
    changes["Another text's timings"] = lambda it: it._replace(text=it.text[::-1])
    return changes


def tenths(everyone: Protocol) -> dict[str, Protocol]:
    """The slowest tenth of the typists and the fastest, if there are enough."""
    by_pace = sorted(everyone.people, key=attrgetter("interval_ms"))
    tenth = min(len(by_pace) // 10, _MOST_USERS)
    if tenth < _FEWEST_IN_A_TENTH:
        return {}
    return {
        f"The slowest tenth, {tenth}": everyone.among(by_pace[-tenth:]),
        f"The fastest tenth, {tenth}": everyone.among(by_pace[:tenth]),
    }


def _figures(owners: Tries, impostors: Tries) -> list[str]:
    ranked = owners.passed.mean(), impostors.passed.mean()
    unranked = owners.passed_unranked.mean(), impostors.passed_unranked.mean()
    shares = equal_error_rate(owners.ratios, impostors.ratios), *ranked, *unranked
    return [f"{share:.1%}" for share in shares]


def _changes(conditions: dict[str, Condition]) -> dict[str, Change]:
    def under(condition: Condition, rng: np.random.Generator, typed: TypedText) -> TypedText:
        [timings] = condition(typed.timings[None], rng)
        return TypedText(typed.text[: timings.shape[1]], timings)

    return {name: partial(under, it, np.random.default_rng(0)) for name, it in conditions.items()}


def _fairness(model: TextModel, protocol: Protocol, groups: Mapping[str, str]) -> Sheet:
    """How often each kind of owner passes, in one app of them all."""
    people = protocol.people
    passed = run(model, protocol, 10)[0].passed.reshape(len(people), -1)
    interval_ms = np.array([it.interval_ms for it in people])
    kinds = {
        f"{interval_ms[it[0]]:.0f} to {interval_ms[it[-1]]:.0f} ms a key": it
        for it in np.array_split(np.argsort(interval_ms), min(3, len(people)))
    }
    names = np.array([groups.get(it.name, "") for it in people])
    kinds |= {name: np.flatnonzero(names == name) for name in sorted(set(names) - {""})}
    rows = [[name, str(len(it)), f"{passed[it].mean():.1%}"] for name, it in kinds.items()]
    return Sheet("Fairness, 10 texts", [["Owners", "Typists", "Owners in"], *rows])


def _forgeries(app: App) -> Sheet:
    users, forgeries = len(app.crowd), best_forgeries(app, _GENERATIONS, np.random.default_rng(0))
    tries = [app.owners_and_impostors([it], [OUTSIDER])[1] for it in forgeries]
    assert RATE
    shares = [
        max(int(RATE * users), 1) / users,
        max(it.passed.mean() for it in tries),
        max(it.passed_unranked.mean() for it in tries),
    ]
    header = ["The bound", "Users that it passes for", "With no crowd"]
    return Sheet("The best forgery, 10 texts", [header, [f"{it:.1%}" for it in shares]])
