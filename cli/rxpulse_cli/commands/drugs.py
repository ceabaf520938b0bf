"""Listing drugs and conditions."""

from typing import Annotated

import typer

from rxpulse_cli.output import print_table
from rxpulse_cli.questions import Question, asks

app = typer.Typer()

Part = Annotated[str, typer.Argument(help="Part of a name.")]


@app.command()
@asks()
def drugs(question: Question, part: Part = "") -> None:
    """List the drugs that have reviews."""
    from rxpulse_services.core.paging import EVERY_ROW
    from rxpulse_services.drugs.directory import list_drugs
    from rxpulse_services.drugs.rows import page_table

    page = list_drugs(question.store(analysed=False), part, EVERY_ROW)
    rows = [(found.name, found.reviews, ", ".join(found.products)) for found in page.items]
    question.reply(page, lambda _: print_table(("Drug", "Reviews", "Products"), rows), page_table)


@app.command()
@asks()
def conditions(question: Question, part: Part = "") -> None:
    """List the conditions that have reviews."""
    from rxpulse_services.core.paging import EVERY_ROW
    from rxpulse_services.drugs.directory import list_conditions
    from rxpulse_services.drugs.rows import page_table

    page = list_conditions(question.store(analysed=False), part, EVERY_ROW)
    rows = [(found.name, found.reviews) for found in page.items]
    question.reply(page, lambda _: print_table(("Condition", "Reviews"), rows), page_table)
