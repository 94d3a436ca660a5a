"""`watchword model`: from recorded typing to a measured model that the service can load."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.errors import Invalid
from app.settings import Settings

if TYPE_CHECKING:
    from app.keystrokes.password.training.recordings import Phrase
    from app.keystrokes.password.training.report import Sheet
    from app.keystrokes.training.progress import Track
    from app.keystrokes.training.table import Table

commands = typer.Typer(help="Train, calibrate and evaluate the typing model.", no_args_is_help=True)


class DataSet(StrEnum):
    KLICKE = "klicke"
    CMU = "cmu"
    MONACO = "monaco"
    EMOSURV = "emosurv"


Tables = Annotated[
    list[Path],
    typer.Argument(metavar="TABLE...", help="CSV files with typist,sample,key,down_ms,up_ms."),
]
Source = Annotated[
    Path | None,
    typer.Option(
        "--model", help="A model's folder. Default: WATCHWORD_MODEL, else the shipped one."
    ),
]
Destination = Annotated[Path, typer.Option(help="The folder to write the model to.")]


@commands.command("import")
def import_(
    data_set: DataSet,
    source: Annotated[Path, typer.Argument(help="The data set's file or folder, as published.")],
    out: Annotated[Path, typer.Option(help="The CSV file to write.")],
) -> None:
    """Convert a public data set to the table that the other commands read."""
    from app.keystrokes.training.importers import IMPORTERS
    from app.keystrokes.training.table import write_table

    if out.resolve() == source.resolve():
        raise Invalid(f"{out}: --out would overwrite the source")
    table = IMPORTERS[data_set](source)
    write_table(table, out)
    typer.echo(f"Wrote {len(table):,} keys by {len(set(table.typist)):,} typists to {out}")


@commands.command()
def train(
    table: Annotated[Path, typer.Argument(help="A CSV file of free text or of fixed phrases.")],
    out: Destination,
    layers: Annotated[int, typer.Option(min=1, max=32, help="The network's depth.")] = 3,
    steps: Annotated[
        int | None,
        typer.Option(min=1, help="Default: 5 for each typist, from 500 to 15,000."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Fixes every random draw.")] = 0,
) -> None:
    """Train a network, and calibrate it on typists that are held back."""
    from app.keystrokes.password.training.fitting import train_model

    recorded = _read(table)
    _make_folder(out)
    with _progress() as track, _naming(table):
        model, held_back = train_model(recorded, layers, steps, seed, track)
    model.save(out)
    if held_back:
        typer.echo(f"Calibrated on {held_back} typists that the network was not trained on.")
    else:
        typer.echo("Too few typists to hold any back, so the calibration flatters the network.")
    typer.echo(
        f"Wrote {out}. Calibrate it on real logins, then set WATCHWORD_MODEL={out.resolve()}"
    )


@commands.command()
def calibrate(
    tables: Tables,
    out: Destination,
    model: Source = None,
    half: Annotated[
        bool,
        typer.Option("--half", help="Use the 1st, 3rd, 5th... typists; `evaluate` shows the rest."),
    ] = False,
) -> None:
    """Fit a model's evidence to typists that it was not trained on. Other inputs keep theirs."""
    from app.keystrokes.password.model import Model
    from app.keystrokes.password.training.calibrating import recalibrate
    from app.keystrokes.password.training.recordings import first_halves

    current = Model.load(model or Settings().model)
    phrases = [phrase for table in tables for phrase in _phrases(table)]
    if half:
        phrases = first_halves(phrases)
    _make_folder(out)
    with _progress() as track:
        recalibrate(current, phrases, track).save(out)
    inputs = ", ".join(dict.fromkeys(phrase.input for phrase in phrases))
    typer.echo(f"Calibrated {inputs}. To serve it, set WATCHWORD_MODEL={out.resolve()}")


@commands.command()
def similarity(
    table: Annotated[Path, typer.Argument(help="A CSV file of free text.")],
    out: Destination,
    model: Source = None,
) -> None:
    """Fit the metric by which similar users are ranked. The rest of the model stays as it is."""
    from app.keystrokes.password.model import Model
    from app.keystrokes.password.training.similarity import learn_metric

    current, recorded = Model.load(model or Settings().model), _read(table)
    _make_folder(out)
    with _progress() as track, _naming(table):
        metric = learn_metric(recorded, track)
    replace(current, metric=metric).save(out)
    typer.echo(f"Fitted the metric. To serve it, set WATCHWORD_MODEL={out.resolve()}")


@commands.command()
def evaluate(
    tables: Tables,
    model: Source = None,
    out: Annotated[Path, typer.Option(help="The folder for the report and plots.")] = Path(
        "evaluation"
    ),
) -> None:
    """Measure a model beside scaled and robust Manhattan, and plot the results."""
    from app.keystrokes.password.model import Model
    from app.keystrokes.password.training import evaluation, plots, report

    current = Model.load(model or Settings().model)
    phrases = [phrase for table in tables for phrase in _phrases(table)]
    _make_folder(out)
    pages = []
    for number, phrase in enumerate(phrases, start=1):
        with _progress() as track:
            result = evaluation.evaluate(current, phrase, track)
        plot = f"{number}-{phrase.input}.png"
        plots.draw(result, out / plot)
        for sheet in report.sheets(result):
            _show(sheet)
            pages.append(report.as_markdown(sheet))
        pages.append(f"![Posteriors, reliability and DET curve]({plot})\n")
    (out / "report.md").write_text("\n".join([f"{report.LEGEND}\n", *pages]), encoding="utf-8")
    typer.echo(f"{report.LEGEND}\nWrote the report and plots to {out}")


def _read(path: Path) -> "Table":
    from app.keystrokes.training.table import read_table

    return read_table(path)


def _phrases(path: Path) -> "list[Phrase]":
    from app.keystrokes.password.training.recordings import find_phrases

    table = _read(path)
    with _naming(path):
        return find_phrases(table)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise Invalid(f"{path}: {error}") from None


def _make_folder(folder: Path) -> None:
    """Proves that the folder takes files now, not after minutes of work."""
    from tempfile import TemporaryFile

    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise Invalid(f"{folder}: cannot be used as a folder: {error.strerror}") from None


@contextmanager
def _progress() -> "Iterator[Track]":
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True)) as bars:
        yield lambda items, description: bars.track(items, description=description)


def _show(sheet: "Sheet") -> None:
    from rich import box, print
    from rich.table import Table

    header, *body = sheet.rows
    table = Table(*header, box=box.SIMPLE_HEAD)
    for row in body:
        table.add_row(*row)
    print(f"[bold]{sheet.title}", table)
