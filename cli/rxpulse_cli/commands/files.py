"""Importing and scoring files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rxpulse_cli.commands.classify import ModelOption
from rxpulse_cli.each import for_each
from rxpulse_cli.output import Json, answer, progress_bar
from rxpulse_cli.stores import open_store, score_waiting_reviews

if TYPE_CHECKING:
    from rxpulse_services.files.importing import ImportSummary

app = typer.Typer()

Columns = Annotated[
    list[str] | None, typer.Option("--column", metavar="FIELD=HEADING", help="For an unusual heading.")
]
Scale = Annotated[
    int | None, typer.Option(metavar="5|10", help="The highest rating, if the file leaves it open.")
]
Order = Annotated[Literal["mdy", "dmy"] | None, typer.Option(help="If the file leaves it open.")]
_REJECTIONS_SHOWN = 10


@app.command("import")
def import_files(
    files: list[Path],
    drug: Annotated[str | None, typer.Option(help="The drug of rows that name none.")] = None,
    dataset: Annotated[str | None, typer.Option(help="The data set for rows without a drug.")] = None,
    source: Annotated[str | None, typer.Option(help="Where the reviews come from.")] = None,
    column: Columns = None,
    scale: Scale = None,
    date_order: Order = None,
    as_json: Json = False,
) -> None:
    """Store the reviews in CSV or TSV files, plain or gzipped. Known ones are not stored again."""
    from rxpulse_services.files.columns import chosen_columns
    from rxpulse_services.files.importing import ImportOptions, import_file

    given = {"drug": drug, "dataset": dataset, "source": source, "scale": scale, "date_order": date_order}
    options = ImportOptions.model_validate({**given, "columns": chosen_columns(column or [])})
    store = open_store()
    succeeded = for_each(
        [str(path) for path in files],
        lambda path, progress: import_file(store, Path(path), options, progress),
        _describe,
        totals=("rows", "added", "already_known", "rejected"),
        as_json=as_json,
    )
    score_waiting_reviews(store)
    raise typer.Exit(0 if succeeded else 1)


@app.command()
def score(
    file: Path,
    output: Annotated[Path, typer.Option("--output", "-o", help="A .csv or .tsv file to write.")],
    model: ModelOption = None,
    column: Columns = None,
    as_json: Json = False,
) -> None:
    """Add sentiment columns to a copy of a file. Nothing is stored."""
    from rxpulse_services.files.columns import chosen_columns
    from rxpulse_services.files.scoring import score_file
    from rxpulse_services.models.loading import LoadedModels

    loaded = LoadedModels(open_store()).get(model)
    with progress_bar() as progress:
        done = score_file(loaded, file, output, chosen_columns(column or []).get("text"), progress)
    failures = f" The error column explains the other {done.failed:,}." if done.failed else ""
    answer(
        done,
        f"Scored {done.scored:,} of {done.rows:,} rows with {done.model} into {output}.{failures}",
        as_json,
    )


def _describe(done: "ImportSummary") -> str:
    counts = f"{done.added:,} added, {done.already_known:,} already known, {done.rejected:,} rejected"
    rejections = [f"line {row.line}: {row.reason}" for row in done.rejections[:_REJECTIONS_SHOWN]]
    return "\n  ".join([f"{done.rows:,} rows: {counts}", *rejections, *done.warnings])
