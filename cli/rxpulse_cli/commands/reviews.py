"""Listing and moderating reviews, and finding the side effects in one."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rxpulse_cli.commands.classify import text_or_input
from rxpulse_cli.output import Json, answer, print_json, print_table, say
from rxpulse_cli.questions import Limit, Question, asks
from rxpulse_cli.stores import catch_up, open_store
from rxpulse_ml.errors import InvalidInputError

if TYPE_CHECKING:
    from rxpulse_services.reviews.browse import ListedReview, ReviewPage

app = typer.Typer()


@app.command()
def flagged(
    flag: Annotated[Literal["advert", "repost"], typer.Argument()] = "advert", as_json: Json = False
) -> None:
    """The adverts or reposts of all drugs, which no statistic counts."""
    from rxpulse_services.core.paging import EVERY_ROW
    from rxpulse_services.reviews.moderation import list_flagged

    (print_json if as_json else print_reviews)(list_flagged(open_store(), flag, EVERY_ROW))


@app.command()
def mark(review_id: int, verdict: Literal["genuine", "advert", "unjudged"], as_json: Json = False) -> None:
    """Reverse a flag, set one, or leave the review to the rules again."""
    from rxpulse_services.reviews.moderation import set_verdict

    set_verdict(open_store(), review_id, None if verdict == "unjudged" else verdict)
    answer({"id": review_id, "verdict": verdict}, f"Review {review_id} is {verdict}.", as_json)


@app.command()
def review(review_id: int, as_json: Json = False) -> None:
    """One review, with its findings."""
    from rxpulse_services.facts.snapshot import facts_on_demand
    from rxpulse_services.reviews.browse import get_review

    catch_up(store := open_store())
    with facts_on_demand(store):
        (print_json if as_json else _print_review)(get_review(store, review_id))


@app.command()
def erase(
    named: Annotated[str, typer.Argument(metavar="ID")],
    source: Annotated[str | None, typer.Option(help="ID is this source's own, as it was pushed.")] = None,
    as_json: Json = False,
) -> None:
    """Remove a review and its reposts for good. No later scrape, import or push brings it back."""
    from rxpulse_services.reviews.moderation import erase_review
    from rxpulse_services.reviews.pushing import erase_pushed

    if source is not None:
        review_id, *reposts = erase_pushed(open_store(), source, named)
    elif named.isdecimal():
        review_id, *reposts = erase_review(open_store(), int(named))
    else:
        raise InvalidInputError("A review's id is a number. For a source's own id, add --source NAME.")
    others = f" So are its reposts: {', '.join(map(str, reposts))}." if reposts else ""
    done = {"id": review_id, "erased": True, "reposts": reposts}
    answer(done, f"Review {review_id} is erased.{others}", as_json)


@app.command()
def extract(
    text: Annotated[str, typer.Argument(help="The review, or - to read standard input.")],
    condition: Annotated[str | None, typer.Option(help="What was treated, if known.")] = None,
    drug: Annotated[str | None, typer.Option(help="What was taken, if known.")] = None,
    as_json: Json = False,
) -> None:
    """The symptoms that one review names, and whether the writer had them as side effects."""
    from rxpulse_services.reviews.extraction import extract_mentions

    found = extract_mentions(text_or_input(text), condition, drug)
    if as_json:
        print_json(found)
    else:
        print_table(
            ("Words", "Concept", "Status"), [(m["text"], m["concept"], m["status"]) for m in found.mentions]
        )


@app.command()
@asks()
def alerts(
    question: Question,
    drug: Annotated[str | None, typer.Argument()] = None,
    since: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Raised on this day or later.")
    ] = None,
    limit: Limit = None,
) -> None:
    """Falls in sentiment, and rises in side effects, stopping, cost and supply."""
    from rxpulse_services.alerts.listing import list_alerts
    from rxpulse_services.drugs.rows import page_table

    page = list_alerts(question.store(), drug, question.rows(limit), since=since.date() if since else None)
    lines = [f"{alert.created_at:%Y-%m-%d} {alert.drug}: {alert.message}" for alert in page.items]
    question.reply(page, lambda _: say("\n".join(lines) or "No alerts."), page_table)


def _marked(review: "ListedReview") -> str:
    """The text, with each match of a search «like this»."""
    marks = [*((m.start, "«") for m in review.matches), *((m.end, "»") for m in review.matches)]
    text = review.text
    for place, mark in sorted(marks, reverse=True):
        text = text[:place] + mark + text[place:]
    return text


def _print_review(review: "ListedReview") -> None:
    stars = ", ".join(f"{aspect} {n}/{review.scale}" for aspect, n in review.ratings.items())
    about = (review.date, *review.products[:1], review.condition, review.age, review.sex, stars)
    say(f"#{review.id} {' | '.join(str(part) for part in about if part)}")
    say(_marked(review) or "(no text)")
    found = dict.fromkeys(f"{finding.kind} {finding.value}" for finding in review.findings)
    listed = (", ".join(found) or "none") if review.read_for else "not analysed yet"
    say(f"Findings: {listed}\n" if review.text else "")


def print_reviews(page: "ReviewPage") -> None:
    for review in page.items:
        _print_review(review)
    say(f"{len(page.items):,} of {page.total:,} reviews. {page.notice}")
