"""Drugs, conditions and their statistics."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rxpulse_cli import statistics
from rxpulse_cli.filters import Question, asks
from rxpulse_cli.output import print_table

if TYPE_CHECKING:
    from rxpulse_services.drugs.tables import Answer
    from rxpulse_services.tables.writing import Table

app = typer.Typer()

By = Annotated[
    list[str] | None,
    typer.Option(
        help="Up to three of: condition, age, sex, time_on_drug, role, source, product, route, "
        "month, quarter, year."
    ),
]
Limit = Annotated[int | None, typer.Option(min=1, help="Rows shown; by default 25, and all in a file.")]
Part = Annotated[str, typer.Argument(help="Part of a name.")]


@app.command()
@asks()
def drug(question: Question, name: str, by: By = None) -> None:
    """What a drug's stars and texts say, with 95% intervals; with --by, for each group."""
    if by:
        from rxpulse_services.drugs.breakdown import BreakdownRequest, drug_breakdown

        request = BreakdownRequest.model_validate({**question.filters, "by": by})
        show = partial(statistics.print_breakdown, aspect=request.aspect)
        return question.reply(drug_breakdown(question.store(), name, request), show, _table)
    from rxpulse_services.drugs.sentiment import drug_sentiment
    from rxpulse_services.reviews.filters import Filters

    filters = Filters(**question.filters)
    return question.reply(drug_sentiment(question.store(), name, filters), statistics.print_sentiment, _table)


@app.command()
@asks()
def trend(question: Question, name: str, interval: Literal["month", "quarter", "year"] = "year") -> None:
    """A drug's shares over time, with a test for change."""
    from rxpulse_services.drugs.trend import TrendRequest, drug_trend

    request = TrendRequest(**question.filters, interval=interval)
    show = partial(statistics.print_trend, aspect=request.aspect)
    question.reply(drug_trend(question.store(), name, request), show, _table)


@app.command()
@asks()
def compare(
    question: Question,
    drugs: list[str],
    by: By = None,
    shared_period: Annotated[bool, typer.Option("--shared-period/--all-dates")] = True,
) -> None:
    """Drugs side by side over their shared period, with intervals on the differences."""
    from rxpulse_services.drugs.comparison import ComparisonRequest, compare_drugs

    own = {"drugs": drugs, "by": by or [], "shared_period": shared_period}
    request = ComparisonRequest.model_validate(question.filters | own)
    show = partial(statistics.print_comparison, aspect=request.aspect)
    question.reply(compare_drugs(question.store(), request), show, _table)


@app.command()
@asks()
def rank(
    question: Question, name: Annotated[str, typer.Argument(metavar="CONDITION")], limit: Limit = None
) -> None:
    """A condition's drugs, best rated first. A few glowing reviews cannot lead."""
    from rxpulse_services.drugs.ranking import rank_drugs
    from rxpulse_services.reviews.filters import Filters

    filters = Filters(**question.filters)
    question.reply(
        rank_drugs(question.store(), name, filters, question.rows(limit)), statistics.print_ranking, _table
    )


@app.command()
@asks()
def side_effects(
    question: Question,
    name: str,
    against: Annotated[
        Literal["all", "condition"], typer.Option(help="Which other drugs are the norm.")
    ] = "all",
    sort: Annotated[
        Literal["reviews", "impact", "signal"],
        typer.Option(help="impact puts first what drives the bad reviews."),
    ] = "reviews",
    limit: Limit = None,
) -> None:
    """What a drug's reviewers report, the ratings that go with it, and how unusual it is."""
    from rxpulse_services.drugs.side_effects import SideEffectRequest, drug_side_effects

    request = SideEffectRequest(**question.filters, against=against, sort=sort)
    found = drug_side_effects(question.store(), name, request, question.rows(limit))
    question.reply(found, statistics.print_side_effects, _table)


@app.command()
@asks(filtered=False)
def drugs(question: Question, part: Part = "") -> None:
    """List the drugs that have reviews."""
    from rxpulse_services.core.paging import EVERY_ROW
    from rxpulse_services.drugs.directory import list_drugs
    from rxpulse_services.drugs.tables import page_table

    page = list_drugs(question.store(analysed=False), part, EVERY_ROW)
    rows = [(found.name, found.reviews, ", ".join(found.products)) for found in page.items]
    question.reply(page, lambda _: print_table(("Drug", "Reviews", "Products"), rows), page_table)


@app.command()
@asks(filtered=False)
def conditions(question: Question, part: Part = "") -> None:
    """List the conditions that have reviews."""
    from rxpulse_services.core.paging import EVERY_ROW
    from rxpulse_services.drugs.directory import list_conditions
    from rxpulse_services.drugs.tables import page_table

    page = list_conditions(question.store(analysed=False), part, EVERY_ROW)
    rows = [(found.name, found.reviews) for found in page.items]
    question.reply(page, lambda _: print_table(("Condition", "Reviews"), rows), page_table)


def _table(answer: "Answer") -> "Table":
    from rxpulse_services.drugs.tables import table_of

    return table_of(answer)
