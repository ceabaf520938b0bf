"""Correcting the findings of stored reviews."""

from typing import Annotated

import typer

from rxpulse_cli.output import Json, answer, print_json, print_table
from rxpulse_cli.stores import catch_up, open_store

app = typer.Typer()


@app.command()
def correct(
    review_id: int,
    kind: Annotated[str, typer.Argument(help="Such as side_effect, course or topic.")],
    value: Annotated[str, typer.Argument(help="Such as nausea, stopped or cost.")],
    undo: Annotated[bool, typer.Option("--undo", help="Count the finding again.")] = False,
    as_json: Json = False,
) -> None:
    """Mark one of a review's findings as wrong, so that nothing counts it."""
    from rxpulse_services.reviews.corrections import correct_finding

    catch_up(store := open_store())
    correct_finding(store, review_id, kind, value, wrong=not undo)
    answer(
        {"review_id": review_id, "kind": kind, "value": value, "wrong": not undo},
        f"Review {review_id} {'counts again' if undo else 'no longer counts'} for {kind} {value}.",
        as_json,
    )


@app.command()
def corrections(as_json: Json = False) -> None:
    """The findings that are marked as wrong, newest first."""
    from rxpulse_services.core.paging import EVERY_ROW
    from rxpulse_services.reviews.corrections import list_corrections

    page = list_corrections(open_store(), EVERY_ROW)
    if as_json:
        print_json(page)
    else:
        rows = [(str(c.review_id), c.kind, c.value, f"{c.created_at:%Y-%m-%d}") for c in page.items]
        print_table(("Review", "Kind", "Value", "Marked"), rows)
