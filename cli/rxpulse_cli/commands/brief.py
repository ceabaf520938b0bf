"""The brief. Like a view's command, it is built only when it is called."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from rxpulse_cli.output import say
from rxpulse_cli.questions import Question, asks
from rxpulse_ml.errors import InvalidInputError

_ABOUT = "Write a few pages on one to six drugs, with findings, charts, quotations and methods."

_File = Annotated[Path, typer.Option("--output", "-o", help="The .docx or .html file to write. Required.")]


def app_for(called: str | None) -> typer.Typer:
    app = typer.Typer()
    app.command("brief", help=_ABOUT)(_command() if called == "brief" else lambda: None)
    return app


def _command() -> Callable[..., None]:
    from rxpulse_services.brief.composing import BriefQuery
    from rxpulse_services.brief.writing import write_brief
    from rxpulse_services.reviews.filters import Filters

    @asks(Filters.model_fields, _File)
    def brief(question: Question, names: Annotated[list[str], typer.Argument(metavar="NAME...")]) -> None:
        if not (path := question.output):
            raise InvalidInputError("Name the file to write, as in -o brief.docx or -o brief.html.")
        query = BriefQuery(drugs=names, **question.given)
        write_brief(question.store(query.need), query, path)
        question.show({"output": str(path)}, lambda _: say(f"Wrote {path}."))

    return brief
