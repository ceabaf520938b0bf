"""Named lists of drugs."""

import typer

from rxpulse_cli.output import Json, answer, print_json, print_table
from rxpulse_cli.stores import open_store

app = typer.Typer()
collections = typer.Typer(help="Named lists of drugs, to train on, evaluate on or track.")
app.add_typer(collections, name="collections")


@collections.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_collections(as_json)


@collections.command("list")
def list_collections(as_json: Json = False) -> None:
    """The built-in collections and your own."""
    from rxpulse_services.names import collections as service

    found = service.list_collections(open_store())
    if as_json:
        print_json({"items": found})
    else:
        print_table(("Name", "Drugs", "Description"), [(c.name, len(c.drugs), c.description) for c in found])


@collections.command()
def show(name: str, as_json: Json = False) -> None:
    """A collection's drugs, one a line."""
    from rxpulse_services.names.collections import get_collection

    found = get_collection(open_store(), name)
    answer(found, "\n".join(found.drugs), as_json)


@collections.command()
def save(name: str, drugs: list[str], as_json: Json = False) -> None:
    """Create or replace one of your own."""
    from rxpulse_services.names.collections import save_collection

    saved = save_collection(open_store(), name, drugs)
    answer(saved, f"{saved.name} holds {len(saved.drugs)} drugs.", as_json)


@collections.command()
def delete(name: str, as_json: Json = False) -> None:
    """Remove one of your own. Its reviews stay."""
    from rxpulse_services.names.collections import delete_collection

    delete_collection(open_store(), name)
    answer({"deleted": name}, f"Deleted {name}.", as_json)
