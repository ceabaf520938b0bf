"""Classifying a text."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from rxpulse_cli.output import Json, percent, print_json, print_table, say
from rxpulse_cli.stores import open_store

if TYPE_CHECKING:
    from rxpulse_services.models.classify import AspectAnswer

app = typer.Typer()

_HEADINGS = ("Label", "Negative", "Neutral", "Positive")
ModelOption = Annotated[
    str | None, typer.Option("--model", help="An alias or version; by default production.")
]


@app.command()
def classify(
    text: Annotated[str, typer.Argument(help="The review, or - to read standard input.")],
    model: ModelOption = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the sentences and words behind it.")
    ] = False,
    as_json: Json = False,
) -> None:
    """The sentiment of one review."""
    from rxpulse_services.models import classify as plain
    from rxpulse_services.models import explain as explained
    from rxpulse_services.models.loading import LoadedModels

    loaded, text = LoadedModels(open_store()).get(model), text_or_input(text)
    detailed = explained.explain(loaded, text) if explain else None
    result = detailed or plain.classify(loaded, text)
    if as_json:
        return print_json(result)
    print_table(("Aspect", *_HEADINGS), [(name, *_cells(found)) for name, found in result["aspects"].items()])
    if detailed:
        why = detailed["explanation"]
        print_table(("Sentence", *_HEADINGS), [(found["text"], *_cells(found)) for found in why["sentences"]])
        for heading, words in (("For", why["words"]), ("Against", why["words_against"])):
            say(f"{heading} {result['label']}: {', '.join(word['text'] for word in words) or 'no word'}")
    return say(f"Model {result['model']}")


def text_or_input(text: str) -> str:
    return sys.stdin.read() if text == "-" else text


def _cells(found: "AspectAnswer") -> list[str]:
    chances = found["probabilities"]
    return [found["label"], *map(percent, (chances["negative"], chances["neutral"], chances["positive"]))]
