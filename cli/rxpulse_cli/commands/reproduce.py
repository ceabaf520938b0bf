"""Rebuilding the papers' tables."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rxpulse_cli.output import Json, answer, progress_bar
from rxpulse_cli.stores import open_store

if TYPE_CHECKING:
    from rxpulse_ml.papers.workbench import Table

app = typer.Typer()
reproduce = typer.Typer(
    help="Rebuild a paper's tables. A rerun goes on from its checkpoints.", no_args_is_help=True
)
app.add_typer(reproduce, name="reproduce")

Output = Annotated[Path, typer.Option("--output", "-o", help="A folder for the tables and checkpoints.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1)]


@reproduce.command()
def paper1(
    files: Annotated[list[Path] | None, typer.Argument(help="Original sets, named like cancer.csv.")] = None,
    corpus: Annotated[Path | None, typer.Option(help="For the other sets; by default the store.")] = None,
    output: Output = Path("reproduction"),
    most: Annotated[int, typer.Option(min=1, help="Texts in a set drawn from the corpus.")] = 15_000,
    folds: Annotated[int, typer.Option(min=2)] = 10,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Naive Bayes, SVM, random forest and CNN on five WebMD sets."""
    from rxpulse_services.training.reproduction import reproduce_paper1

    with progress_bar() as progress:
        tables = reproduce_paper1(open_store(), files or [], corpus, output, most, folds, seed, progress)
    _print(tables, as_json)


@reproduce.command()
def paper2(
    file: Path,
    corpus: Annotated[Path | None, typer.Option(help="More reviews, for vectors and the large test.")] = None,
    output: Output = Path("reproduction"),
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Eighteen classical and recurrent combinations on Drugs.com reviews."""
    from rxpulse_services.training.reproduction import reproduce_paper2

    with progress_bar() as progress:
        tables = reproduce_paper2(file, corpus, output, seed, progress)
    _print(tables, as_json)


def _print(tables: "list[Table]", as_json: bool) -> None:
    answer({"tables": tables}, "\n".join(table.markdown() for table in tables), as_json)
