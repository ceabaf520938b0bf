"""Drugs and their sentiment."""

from typing import TYPE_CHECKING, Annotated

import typer

from rxpulse_cli.output import Json, percent, print_json, print_table, say
from rxpulse_cli.stores import Demo, open_store

if TYPE_CHECKING:
    from rxpulse_services.drugs.sentiment import Sentiment
    from rxpulse_services.drugs.shares import Share

app = typer.Typer()

Day = Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="That day is counted.")]


@app.command()
def drug(
    name: str,
    condition: str | None = None,
    age: Annotated[str | None, typer.Option(help="A band, such as 45-54.")] = None,
    sex: str | None = None,
    source: str | None = None,
    product: str | None = None,
    since: Day = None,
    until: Day = None,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """What a drug's stars and texts say, with 95% intervals."""
    from rxpulse_services.drugs.sentiment import drug_sentiment
    from rxpulse_services.reviews.filters import Filters

    chosen = {"condition": condition, "age": age, "sex": sex, "source": source, "product": product}
    filters = Filters.model_validate({**chosen, "since": since, "until": until})
    found = drug_sentiment(open_store(demo), name, filters)
    if as_json:
        print_json(found)
    else:
        _print_sentiment(found)


@app.command()
def drugs(
    part: Annotated[str, typer.Argument(help="Part of a name.")] = "",
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """List the drugs that have reviews."""
    from rxpulse_services.drugs.lookup import list_drugs

    page = list_drugs(open_store(demo), part, limit=30_000)
    if as_json:
        print_json(page)
    else:
        print_table(
            ("Drug", "Reviews", "Products"), [(d.name, d.reviews, ", ".join(d.products)) for d in page.items]
        )


def _print_sentiment(found: "Sentiment") -> None:
    period = f", {found.first_date} to {found.last_date}" if found.first_date else ""
    say(f"{found.drug.name}: {found.reviews:,} reviews{period}\nProducts: {', '.join(found.drug.products)}")
    views = (("stars", found.ratings), ("text", found.text), ("stars, scored only", found.scored_ratings))
    print_table(
        ("Aspect", "From", "n", "Positive", "Neutral", "Negative"),
        [
            (
                aspect,
                origin,
                f"{shares.n:,}",
                *map(_interval, (shares.positive, shares.neutral, shares.negative)),
            )
            for aspect in found.ratings
            for origin, view in views
            if (shares := view[aspect]).n
        ],
    )
    say(
        f"Model {found.model} scored {found.scored:,} texts; it was trained on {found.trained_on:,}.\n"
        f"{found.textless:,} reviews have no text, {found.refused:,} no words, and {found.unscored:,} wait.\n"
        f"{found.notice}"
    )


def _interval(share: "Share") -> str:
    return f"{percent(share.share)} ({percent(share.low)[:-1]}–{percent(share.high)[:-1]})"
