"""Analysing a text or the stored reviews, and correcting findings."""

from typing import TYPE_CHECKING, Annotated, cast

import typer

from rxpulse_cli.commands.classify import ModelOption, text_or_input
from rxpulse_cli.output import Json, answer, percent, print_json, print_table, say
from rxpulse_cli.stores import analyse, catch_up, open_store
from rxpulse_ml.errors import InvalidInputError

if TYPE_CHECKING:
    from rxpulse_services.reviews.texts import Analysis

app = typer.Typer()


@app.command("analyse")
def analyse_text_or_store(
    text: Annotated[str | None, typer.Argument(help="A review, or - to read standard input.")] = None,
    drug: Annotated[str | None, typer.Option(help="What was taken, if known.")] = None,
    condition: Annotated[str | None, typer.Option(help="What was treated, if known.")] = None,
    model: ModelOption = None,
    as_json: Json = False,
) -> None:
    """One review's sentiment, side effects, course, topics and doses. Without TEXT, analyse those stored."""
    if text is None:
        if drug or condition or model:
            raise InvalidInputError("--drug, --condition and --model go with a TEXT. Add it, or drop them.")
        done = analyse(open_store())
        return answer(
            done, f"Nothing waits any more. {done['model']} scored {done['scored']:,} reviews.", as_json
        )

    from rxpulse_services.models.loading import LoadedModels
    from rxpulse_services.reviews.texts import Text, analyse_texts

    [found] = analyse_texts(
        LoadedModels(open_store()).get(model), [Text(text_or_input(text), drug, condition)]
    )
    if found.error:
        raise InvalidInputError(found.error)
    return (print_json if as_json else _print_analysis)(cast("Analysis", found.result()))


def _print_analysis(found: "Analysis") -> None:
    course = found["course"]
    rows = [
        *(
            (aspect, f"{one['label']} ({percent(one['probabilities'][one['label']])})", "")
            for aspect, one in found["aspects"].items()
        ),
        *((mention["status"], mention["concept"], mention["text"]) for mention in found["mentions"]),
        ("course", course["status"], course["text"]),
        *(("reason", reason, "") for reason in course["reasons"]),
        *(("switched_from", switch["drug"], switch["text"]) for switch in course["switched_from"]),
        *(("switched_to", switch["drug"], switch["text"]) for switch in course["switched_to"]),
        *(("topic", topic["topic"], topic["text"]) for topic in found["topics"]),
        *(("dose", f"{dose['amount']:g} {dose['unit'] or ''}", dose["text"]) for dose in found["doses"]),
    ]
    print_table(("Finding", "Value", "Words"), [(*row[:2], " ".join(row[2].split())) for row in rows])
    say(f"Model {found['model']}")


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
