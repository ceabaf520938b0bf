"""Backing up, restoring and moving a store."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rxpulse_cli.output import Json, answer, progress_bar
from rxpulse_cli.stores import open_store

if TYPE_CHECKING:
    from rxpulse_services.operations.backup import Contents

app = typer.Typer()


@app.command()
def backup(
    output: Annotated[Path, typer.Option("--output", "-o", help="A .zip file.")], as_json: Json = False
) -> None:
    """Write the database and all models to one file. The service may keep running."""
    from rxpulse_services.operations.backup import back_up

    with progress_bar() as progress:
        contents = back_up(open_store(), output, progress)
    answer(contents, f"Saved {_described(contents)} to {output}.", as_json)


@app.command()
def restore(file: Path, as_json: Json = False) -> None:
    """Load a backup into an empty store, on SQLite or Postgres."""
    from rxpulse_services.core.settings import load_settings
    from rxpulse_services.operations import backup as service

    with progress_bar() as progress:
        contents = service.restore(load_settings(), file, progress)
    paused = (
        " Webhooks are paused: `rxpulse webhooks resume ID` starts each."
        if contents.rows.get("webhooks")
        else ""
    )
    answer(contents, f"Restored {_described(contents)}.{paused}", as_json)


def _described(contents: "Contents") -> str:
    return f"{contents.rows['reviews']:,} reviews and {len(contents.models)} models"
