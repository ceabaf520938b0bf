"""The table that every call returns."""

from collections.abc import Iterator
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from rxpulse_services.drugs.display import Display, Grid
from rxpulse_services.tables import writing

if TYPE_CHECKING:
    import pandas
    import polars

AnswerT = TypeVar("AnswerT")

_ROWS_SHOWN, _CHARACTERS_SHOWN = 25, 80


class Table(Generic[AnswerT]):
    """Flat rows, as a download has them. `answer` holds the same figures as the REST API nests them."""

    def __init__(self, table: writing.Table, answer: AnswerT, display: Display | None = None) -> None:
        self.answer = answer
        self.columns = list(table.columns)
        self._table = table._replace(rows=(rows := list(table.rows)))
        self._rows, self._display = rows, display or [Grid(self.columns, rows)]

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self._rows)

    def __getitem__(self, row: int) -> dict[str, Any]:
        return dict(zip(self.columns, self._rows[row], strict=True))

    def to_dict(self) -> dict[str, list[Any]]:
        """Each column's values."""
        return {name: [row[place] for row in self._rows] for place, name in enumerate(self.columns)}

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self.to_dict())

    def to_polars(self) -> "polars.DataFrame":
        import polars

        return polars.DataFrame(self.to_dict(), strict=False)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .csv, .tsv, .xlsx, .jsonl or .parquet file."""
        writing.write_table(self._table, Path(path).expanduser())

    def __repr__(self) -> str:
        return "\n".join(part if isinstance(part, str) else _as_text(part) for part in self._shown())

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(p)}</p>" if isinstance(p, str) else _as_html(p) for p in self._shown())

    def _shown(self) -> Iterator[str | Grid]:
        for part in self._display:
            yield part if isinstance(part, str) else part._replace(rows=part.rows[:_ROWS_SHOWN])
            if not isinstance(part, str) and len(part.rows) > _ROWS_SHOWN:
                yield f"The first {_ROWS_SHOWN} of {len(part.rows):,} rows."


def _cell(value: object) -> str:
    text = (
        "" if value is None else f"{value:.3f}" if isinstance(value, float) else " ".join(str(value).split())
    )
    return text if len(text) <= _CHARACTERS_SHOWN else f"{text[: _CHARACTERS_SHOWN - 1]}…"


def _as_text(grid: Grid) -> str:
    rows = [[*map(_cell, row)] for row in (grid.headings, *grid.rows)]
    widths = [max(len(row[place]) for row in rows if place < len(row)) for place in range(len(rows[0]))]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _as_html(grid: Grid) -> str:
    rows = [("th", grid.headings), *(("td", row) for row in grid.rows)]
    lines = ("".join(f"<{tag}>{escape(_cell(cell))}</{tag}>" for cell in row) for tag, row in rows)
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"
