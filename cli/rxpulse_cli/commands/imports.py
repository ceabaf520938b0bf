"""Listing and undoing imports."""

from typing import Annotated

import typer

from rxpulse_cli.output import Json, answer, print_json, print_table, progress_bar
from rxpulse_cli.stores import analyse_if_quick, open_store

app = typer.Typer()
imports = typer.Typer(help="Every imported file, scrape and day of pushes. Each can be undone.")
app.add_typer(imports, name="imports")


@imports.callback(invoke_without_command=True)
def _list(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand:
        return
    from rxpulse_services.core.paging import EVERY_ROW
    from rxpulse_services.reviews.imports import list_imports

    found = list_imports(open_store(), EVERY_ROW)
    if as_json:
        print_json(found)
        return
    print_table(
        ("Id", "When (UTC)", "Kind", "Name", "Added", "Known", "Edited", "Rejected", "Options"),
        [
            (
                one.id,
                f"{one.created_at:%Y-%m-%d %H:%M}",
                one.kind if one.state == "finished" else f"{one.kind}, {one.state}",
                one.name,
                *(one.added, one.already_known, one.updated, one.rejected),
                one.shown_options,
            )
            for one in found.items
        ],
    )


@imports.command()
def undo(
    import_id: Annotated[int, typer.Argument(metavar="ID")],
    drug: Annotated[
        str | None, typer.Option(help="Of an earlier import, only this drug or data set.")
    ] = None,
    without_text: Annotated[
        bool, typer.Option("--without-text", help="Of an earlier import, only the reviews without a text.")
    ] = False,
    first_review: Annotated[
        int | None, typer.Option(help="Of an earlier import, only ids from this.")
    ] = None,
    last_review: Annotated[
        int | None, typer.Option(help="Of an earlier import, only ids up to this.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Take an import back. The store is then what the other imports alone would have made."""
    from rxpulse_services.reviews.undoing import Part, undo_import

    part = Part(drug=drug, without_text=without_text, first_review=first_review, last_review=last_review)
    store = open_store()
    with progress_bar() as progress:
        done = undo_import(store, import_id, part, progress)
    answer(done, done.sentence, as_json)
    analyse_if_quick(store)
