"""Classifying a text."""

import sys
from typing import Annotated

import typer

from rxpulse_cli.output import Json, percent, print_json, print_table, say
from rxpulse_cli.stores import open_store

app = typer.Typer()

ModelOption = Annotated[
    str | None, typer.Option("--model", help="An alias or version; by default production.")
]


@app.command()
def classify(
    text: Annotated[str, typer.Argument(help="The review, or - to read standard input.")],
    model: ModelOption = None,
    as_json: Json = False,
) -> None:
    """The sentiment of one review."""
    from rxpulse_services.models import classify as service
    from rxpulse_services.models.loading import LoadedModels

    loaded = LoadedModels(open_store()).get(model)
    result = service.classify(loaded, sys.stdin.read() if text == "-" else text)
    if as_json:
        return print_json(result)
    rows = []
    for aspect, found in result["aspects"].items():
        chances = found["probabilities"]
        shares = chances["negative"], chances["neutral"], chances["positive"]
        rows.append((aspect, found["label"], *map(percent, shares)))
    print_table(("Aspect", "Label", "Negative", "Neutral", "Positive"), rows)
    return say(f"Model {result['model']}")
