"""Listing drugs, classes and conditions."""

from typing import Annotated

import typer

from rxpulse_cli.output import print_table, say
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
def classes(question: Question, part: Part = "") -> None:
    """List the classes that have reviews. Each name works wherever a drug's does."""
    from rxpulse_services.core.paging import EVERY_ROW
    from rxpulse_services.drugs.classes import list_classes
    from rxpulse_services.drugs.display import shortened
    from rxpulse_services.drugs.rows import page_table

    page = list_classes(question.store(analysed=False), part, EVERY_ROW)
    rows = [(found.name, shortened(found.drugs)) for found in page.items]
    question.reply(page, lambda _: print_table(("Class", "Drugs"), rows), page_table)


@app.command()
@asks()
def conditions(question: Question, part: Part = "") -> None:
    """List the conditions that have reviews."""
    from rxpulse_services.core.paging import EVERY_ROW
    from rxpulse_services.drugs.conditions import list_conditions
    from rxpulse_services.drugs.rows import page_table

    page = list_conditions(question.store(analysed=False), part, EVERY_ROW)
    if page.suggestions:
        say(f"No review is for {part!r}. Did you mean: {', '.join(page.suggestions)}?", error=True)
    rows = [(c.name, c.reviews, "".join(c.broader[:1]), "; ".join(c.labels)) for c in page.items]
    headings = "Condition", "Reviews", "Under", "Sources' labels"
    question.reply(page, lambda _: print_table(headings, rows), page_table)
