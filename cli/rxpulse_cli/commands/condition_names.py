"""Which condition a label stands for, and changing that."""

from typing import TYPE_CHECKING

import typer

from rxpulse_cli.output import Json, answer
from rxpulse_cli.stores import open_store

if TYPE_CHECKING:
    from rxpulse_services.names.condition_corrections import ConditionName

app = typer.Typer(
    name="condition-names", help="Which condition a label stands for.", invoke_without_command=True
)


@app.callback()
def list_corrections(context: typer.Context, as_json: Json = False) -> None:
    """List the corrections."""
    if context.invoked_subcommand is None:
        from rxpulse_services.names.condition_corrections import list_condition_corrections

        found = list_condition_corrections(open_store())
        answer({"items": found}, "\n".join(map(_describe, found)) or "No corrections.", as_json)


@app.command()
def show(name: str, as_json: Json = False) -> None:
    """The condition that a label, synonym or abbreviation stands for."""
    from rxpulse_services.names.condition_corrections import show_condition

    answer(found := show_condition(open_store(), name), _describe(found), as_json)


@app.command("set")
def correct(name: str, condition: str, as_json: Json = False) -> None:
    """Count a label as another condition, or as its own. Every answer follows at once."""
    from rxpulse_services.names.condition_corrections import correct_condition

    answer(found := correct_condition(open_store(), name, condition), _describe(found), as_json)


@app.command()
def unset(name: str, as_json: Json = False) -> None:
    """Undo a correction."""
    from rxpulse_services.names.condition_corrections import undo_condition_correction

    answer(found := undo_condition_correction(open_store(), name), _describe(found), as_json)


def _describe(found: "ConditionName") -> str:
    origin = {"admin": "by a correction", "built-in": "by the built-in table", "none": "on its own"}[
        found.origin
    ]
    return f"{found.name} is {', under '.join([found.condition, *found.broader])}: {origin}."
