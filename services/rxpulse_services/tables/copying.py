"""A user's file with columns added: in its own format, unless the copy's name asks for another."""

import gzip
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import IO, cast

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.tables import writing
from rxpulse_services.tables.base import Added, Table, added_by_row, distinct
from rxpulse_services.tables.names import DELIMITED, JSON, KNOWN, ending_of, suits
from rxpulse_services.tables.output import replacing


def write_copy(
    table: Table, original: Path, output: Path, columns: Mapping[str, type], batches: Iterable[Added]
) -> None:
    if output.exists() and output.samefile(original):
        raise InvalidInputError("The output would replace the input. Choose another name.")
    asked = ending_of(output.name)
    keeps = asked in ("", ".txt", table.ending, ending_of(original.name)) and suits(asked, table.ending)
    if not keeps and asked not in KNOWN:
        raise InvalidInputError(f"End the output's name with one of: {', '.join(sorted(KNOWN))}.")
    with replacing(output) as draft, draft.open("wb") as plain:
        packed = output.suffix.lower() == ".gz"
        with gzip.GzipFile("", "wb", 6, plain) if packed else nullcontext(plain) as file:
            if keeps:
                table.copy_with(columns, batches, cast(IO[bytes], file))
            else:
                file.writelines(_converted(table, asked, columns, batches))


def _converted(
    table: Table, ending: str, columns: Mapping[str, type], batches: Iterable[Added]
) -> Iterator[bytes]:
    """The header and rows alone, with the user's cells as text."""
    rows = ([*row.cells, *values] for row, values in added_by_row(batches))
    header = [*table.header, *columns]
    if ending in DELIMITED:
        return writing.for_excel(writing.delimited(header, rows, "\t" if ending == ".tsv" else ","))
    kinds = [*[str] * len(table.header), *columns.values()]
    typed = writing.Table(dict(zip(distinct(header), kinds, strict=True)), rows)
    if ending == ".json":
        return _as_list(writing.encode(typed, "jsonl"))
    return writing.encode(typed, "jsonl" if ending in JSON else "xlsx" if ending == ".xlsx" else "parquet")


def _as_list(json_lines: Iterator[bytes]) -> Iterator[bytes]:
    yield b"["
    for number, lines in enumerate(json_lines):
        yield (b",\n" if number else b"") + lines.rstrip().replace(b"\n", b",\n")
    yield b"]\n"
