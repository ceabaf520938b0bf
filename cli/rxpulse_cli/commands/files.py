"""Importing, scoring and exporting files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rxpulse_cli.commands.classify import ModelOption
from rxpulse_cli.each import for_each
from rxpulse_cli.output import Json, answer, print_table, progress_bar, say
from rxpulse_cli.stores import analyse_if_quick, open_store

if TYPE_CHECKING:
    from rxpulse_ml.progress import Progress
    from rxpulse_services.files.describing import FileDescription
    from rxpulse_services.files.importing import ImportPreview, ImportSummary

app = typer.Typer()

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="FIELD=HEADING", help="What a column holds. Repeat `text` to join columns."
    ),
]
Ignored = Annotated[
    list[str] | None, typer.Option(metavar="HEADING", help="A column that is not to be read.")
]
Scale = Annotated[
    int | None, typer.Option(metavar="5|10", help="The highest rating, if the file leaves it open.")
]
Order = Annotated[Literal["mdy", "dmy"] | None, typer.Option(help="If the file leaves it open.")]
Sheet = Annotated[str | None, typer.Option(help="For a workbook with several tables.")]
_REJECTIONS_SHOWN = 10
_SAMPLE_WIDTH = 60


@app.command("import")
def import_files(
    files: list[Path],
    drug: Annotated[str | None, typer.Option(help="The drug of rows that name none.")] = None,
    dataset: Annotated[
        str | None, typer.Option(help="A data set for the rows, which then need no drug.")
    ] = None,
    source: Annotated[str | None, typer.Option(help="Where the reviews come from.")] = None,
    column: Columns = None,
    ignore: Ignored = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="HEADING", help="A column to store, to filter and group by.")
    ] = None,
    scale: Scale = None,
    date_order: Order = None,
    sheet: Sheet = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the files are read; store nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Store reviews from CSV, TSV, XLSX, JSON, Parquet or a saved WebMD page. None is stored twice."""
    from rxpulse_services.core.prefetch import is_worth_a_process, start_early

    if any(map(is_worth_a_process, files)):
        start_early("rxpulse_services.files.batches")
    from rxpulse_services.files.batches import ImportOptions
    from rxpulse_services.files.describing import describe_file
    from rxpulse_services.files.importing import import_file, preview_file
    from rxpulse_services.records.columns import chosen_columns

    given = {"drug": drug, "dataset": dataset, "source": source, "scale": scale, "date_order": date_order}
    columns = {"columns": chosen_columns(column or []), "ignore": ignore or [], "keep": keep or []}
    options = ImportOptions.model_validate({**given, **columns, "sheet": sheet})
    names = [str(path) for path in files]

    def preview(name: str, progress: "Progress") -> "ImportPreview":
        if not as_json:
            _print_columns(name, describe_file(Path(name), options))
        return preview_file(Path(name), options, progress)

    if dry_run:
        succeeded = for_each(names, preview, _preview, ("rows", "rejected"), as_json)
        raise typer.Exit(0 if succeeded else 1)
    store = open_store()
    succeeded = for_each(
        names,
        lambda path, progress: import_file(store, Path(path), options, progress),
        _describe,
        totals=("rows", "added", "already_known", "rejected"),
        as_json=as_json,
    )
    analyse_if_quick(store)
    raise typer.Exit(0 if succeeded else 1)


@app.command()
def score(
    file: Path,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="The file to write. Give it the input's ending to keep its format."
        ),
    ],
    model: ModelOption = None,
    drug: Annotated[str | None, typer.Option(help="The drug of rows that name none.")] = None,
    sentiment_only: Annotated[
        bool, typer.Option("--sentiment-only", help="Add no findings, which is faster.")
    ] = False,
    column: Columns = None,
    ignore: Ignored = None,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """Add sentiment and findings to a copy of a file. Nothing is stored."""
    from rxpulse_services.files.scoring import score_file
    from rxpulse_services.models.loading import LoadedModels
    from rxpulse_services.records.columns import chosen_columns
    from rxpulse_services.records.reader import ReadOptions

    loaded = LoadedModels(open_store()).get(model)
    with progress_bar() as progress:
        done = score_file(
            loaded,
            file,
            output,
            ReadOptions(columns=chosen_columns(column or []), ignore=ignore or [], sheet=sheet),
            progress,
            drug=drug,
            sentiment_only=sentiment_only,
        )
    failures = f" The error column explains the other {done.failed:,}." if done.failed else ""
    answer(
        done,
        f"Scored {done.scored:,} of {done.rows:,} rows with {done.model} into {output}.{failures}",
        as_json,
    )


@app.command()
def export(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv, .tsv, .xlsx, .jsonl or .parquet file.")
    ],
    sets: Annotated[
        list[str] | None, typer.Argument(help="Drugs, collections or data sets; by default all.")
    ] = None,
    layout: Annotated[
        Literal["full", "paper"], typer.Option(help="`paper` has the columns of paper 1.")
    ] = "full",
    with_flagged: Annotated[
        bool, typer.Option("--with-flagged", help="Include adverts and reposts.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write stored reviews to a file."""
    from rxpulse_services.files.exporting import export_reviews

    done = export_reviews(open_store(), output, sets or [], layout, with_flagged)
    others = f" {done.left_out:,} rated out of 10 do not fit this layout." if done.left_out else ""
    others += f" {done.flagged:,} adverts and reposts are left out." if done.flagged else ""
    answer(done, f"Wrote {done.rows:,} reviews to {output}.{others}", as_json)


def _describe(done: "ImportSummary") -> str:
    counts = f"{done.added:,} added, {done.already_known:,} already known, {done.rejected:,} rejected"
    reading = done.reading
    read = [*reading.columns.items(), *((f"kept {name}", at) for name, at in reading.kept_columns.items())]
    updated = f" Of the known, {done.updated:,} were updated." if done.updated else ""
    lines = [f"{done.rows:,} rows: {counts}.{updated} This is import {done.import_id}."]
    if read:
        lines += [f"read: {', '.join(f if f == heading else f'{f} ← {heading}' for f, heading in read)}"]
        lines += [f"ignored: {', '.join(reading.ignored_columns) or 'nothing'}"]
    return "\n  ".join([*lines, *_troubles(done)])


def _print_columns(name: str, found: "FileDescription") -> None:
    if found.sheets:
        say(
            f"{name} has the sheets {', '.join(found.sheets)}."
            + (f" {found.sheet} is read." if found.sheet else "")
        )
    if found.columns:
        rows = [(c.name, c.read_as or "?", " | ".join(c.samples)[:_SAMPLE_WIDTH]) for c in found.columns]
        print_table(("Column", "Read as", "Values"), rows)


def _preview(done: "ImportPreview") -> str:
    reading = done.reading
    lines = [f"{done.rows:,} rows, of which {done.rejected:,} would be rejected. Nothing was stored."]
    lines += [
        f"source {reading.source}; scale {reading.scale or 'by row'}; dates {reading.date_order or 'plain'}"
    ]
    lines += [", ".join(f"{k}={str(v)[:40]!r}" for k, v in row.items() if v) for row in done.first_rows]
    return "\n  ".join([*lines, *_troubles(done)])


def _troubles(done: "ImportSummary | ImportPreview") -> list[str]:
    return [
        *(f"line {row.line}: {row.reason}" for row in done.rejections[:_REJECTIONS_SHOWN]),
        *done.warnings,
    ]
