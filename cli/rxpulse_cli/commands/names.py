"""Which drug a name stands for, and changing that."""

from pathlib import Path

import typer

from rxpulse_cli.output import Json, answer
from rxpulse_cli.stores import open_store

app = typer.Typer(name="names", help="Which drug a name stands for.", invoke_without_command=True)

_ORIGINS = {
    "admin": "by a correction",
    "built-in": "by the built-in table",
    "page": "by a WebMD page",
    "fda": "by the FDA's file",
    "none": "a drug of its own, since no table knows it",
}


@app.callback()
def list_corrections(context: typer.Context, as_json: Json = False) -> None:
    """List the corrections."""
    if context.invoked_subcommand is None:
        from rxpulse_services.names import mapping

        found = mapping.list_corrections(open_store())
        answer(
            {"items": found}, "\n".join(f"{n.name} is {n.drug}" for n in found) or "No corrections.", as_json
        )


@app.command()
def show(name: str, as_json: Json = False) -> None:
    """The drug that a name stands for, and who says so."""
    from rxpulse_services.names.mapping import show_name

    found = show_name(open_store(), name)
    answer(found, f"{name} is {found.drug}: {_ORIGINS[found.origin]}.", as_json)


@app.command("set")
def correct(name: str, drug: str, as_json: Json = False) -> None:
    """File a name under another drug, or under itself. Stored reviews move at once."""
    from pydantic import TypeAdapter

    from rxpulse_services.core.fields import Name
    from rxpulse_services.names.mapping import correct_name

    found = correct_name(open_store(), *TypeAdapter(tuple[Name, Name]).validate_python((name, drug)))
    answer(found, f"{name} is now {found.drug}.", as_json)


@app.command()
def unset(name: str, as_json: Json = False) -> None:
    """Undo a correction."""
    from rxpulse_services.names.mapping import show_name, undo_correction

    undo_correction(store := open_store(), name)
    found = show_name(store, name)
    answer(found, f"{name} is {found.drug} again.", as_json)


@app.command()
def load_fda(file: Path, as_json: Json = False) -> None:
    """Load the Products table of Drugs@FDA, for brands that the built-in table lacks."""
    from rxpulse_services.names.fda import load_fda_names

    done = load_fda_names(open_store(), file)
    answer(
        done,
        f"Loaded {done.names:,} names, and moved {done.listings_moved:,} stored products. Left out "
        f"{done.ambiguous:,} names sold with varying ingredients, and {done.unreadable_rows:,} rows.",
        as_json,
    )
