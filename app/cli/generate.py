"""`watchword generate`: passwords on standard output, with no server."""

import json
import sys
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from app.errors import Invalid, TooLarge
from app.settings import Settings
from app.validation import explain

MAX_COUNT = 1_000_000
MAX_FILE_BYTES = 8 * 2**20


def generate(
    preset: Annotated[
        str | None,
        typer.Option(help="default, movie_phrase, xkcd, uuid4, shakespeare or alice."),
    ] = None,
    pipeline: Annotated[
        typer.FileBinaryRead | None,
        typer.Option(metavar="FILE", help="A JSON list of steps, or a whole recipe. - is stdin."),
    ] = None,
    rules: Annotated[
        str | None, typer.Option(help="A site's rules, as in 'maxlength: 16; required: digit'.")
    ] = None,
    exclude: Annotated[str | None, typer.Option(help="Characters to keep out.")] = None,
    min_bits: Annotated[float | None, typer.Option(help="The min-entropy to prove.")] = None,
    count: Annotated[int, typer.Option(min=1, max=MAX_COUNT, help="How many passwords.")] = 1,
    unique: Annotated[bool, typer.Option("--unique", help="No password comes twice.")] = False,
) -> None:
    """Print passwords, one a line. Warnings go to standard error."""
    from app.passwords import Generator, Library, Recipe

    fields = read_recipe(pipeline.read(MAX_FILE_BYTES + 1), pipeline.name) if pipeline else {}
    options = {"preset": preset, "rules": rules, "exclude": exclude, "min_bits": min_bits}
    for name, value in options.items():
        if value is not None and fields.setdefault(name, value) != value:
            raise Invalid(f"{name}: the file and the command line differ; give it in one place")
    try:
        recipe = Recipe.model_validate(fields)
    except ValidationError as error:
        raise Invalid(explain(error.errors(), fields).removeprefix("body: ")) from None

    settings = Settings()
    library = Library(cache_dir=settings.cache_dir, corpora_dir=settings.corpora_dir)
    generator = Generator.build(recipe, library)
    passwords = generator.draw(count, unique)
    # As bytes, so that the locale's charset can neither refuse nor alter a password.
    typer.echo("\n".join(passwords).encode())
    for warning in generator.warnings(passwords):
        print(f"watchword: {warning}", file=sys.stderr)


def read_recipe(data: bytes, name: str) -> dict[str, Any]:
    """The fields of a recipe, from a JSON file that holds them or only its steps."""
    if len(data) > MAX_FILE_BYTES:
        raise TooLarge(f"{name}: the file is over {MAX_FILE_BYTES >> 20} MiB")
    if not data.strip():
        raise Invalid(f"{name}: the file is empty")
    try:
        document = json.loads(data, object_pairs_hook=_distinct_keys)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        hint = "JSON has no comments, code fences or trailing commas"
        raise Invalid(f"{name}: not valid JSON at {place}: {error.msg} ({hint})") from None
    except UnicodeDecodeError:
        raise Invalid(f"{name}: the file is not UTF-8; save it as UTF-8") from None
    except RecursionError:
        raise Invalid(f"{name}: the JSON is nested too deep") from None
    except ValueError as error:
        raise Invalid(f"{name}: {error}") from None
    if isinstance(document, list):
        return {"pipeline": document}
    if not isinstance(document, dict) or not document or "type" in document:
        raise Invalid(f"{name}: expected a list of steps, in [ ], or a recipe with `pipeline`")
    return document


def _distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON parsers keep only the last, which could silently drop a demand."""
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"the key {key[:40]!r} comes twice in one object")
        fields[key] = value
    return fields
