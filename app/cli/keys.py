"""`watchword keys`."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from app.cli.database import open_store
from app.services.scopes import Scope

commands = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)


@commands.command()
def create(
    app: Annotated[str, typer.Argument(help="Keys of one app share its data.")],
    scope: Annotated[
        list[Scope] | None, typer.Option(help="Repeat for several. All three unless narrowed.")
    ] = None,
) -> None:
    """Print a new key. It cannot be shown again."""
    from app.services import keys

    print(keys.create(open_store(), app, scope or list(Scope)))


@commands.command("list")
def list_keys() -> None:
    """Show each key's id, date, state, scopes and app."""
    from app.services import keys

    for key in keys.list_all(open_store()):
        created = datetime.fromtimestamp(key.created_at, UTC).date()
        state = "active" if key.revoked_at is None else "revoked"
        print(f"{key.id}  {created}  {state:7}  {','.join(key.scopes):26}  {key.app}")


@commands.command()
def revoke(key: Annotated[str, typer.Argument(help="The key's id, or the key itself.")]) -> None:
    """Stop a key from working, on every server."""
    from app.services import keys

    keys.revoke(open_store(), key)
