"""Parquet."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

import pyarrow
from pyarrow.compute import list_flatten
from pyarrow.parquet import ParquetFile, ParquetWriter

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.tables.base import (
    FIRST_ROWS,
    Added,
    FindHeader,
    NoHeaderError,
    Row,
    added_by_row,
    cell_text,
)
from rxpulse_services.tables.limits import MAX_ROW_LENGTH, MAX_VALUES, too_long, too_many_values
from rxpulse_services.tables.parquet_pages import safe_batch_size
from rxpulse_services.tables.source import Source
from rxpulse_services.tables.writing import arrow_schema

_ROW_GROUP_BYTES = 32 * 2**20


class ParquetTable:
    ending = ".parquet"

    def __init__(self, source: Source, find_header: FindHeader) -> None:
        self._source = source
        self.share_read = 0.0
        with _as_damage(), source.seekable() as raw:
            self._batch_size = safe_batch_size(source, raw)
        with self._open() as file:
            self._count = file.metadata.num_rows
            self._schema = file.schema_arrow
            self.header: list[str] = self._schema.empty_table().flatten().column_names
        if find_header([self.header, *(row.cells for row in islice(self, FIRST_ROWS))]) is None:
            raise NoHeaderError()

    def __iter__(self) -> Iterator[Row]:
        number = unpacked = 0
        for batch in self._batches():
            self.share_read = number / max(self._count, 1)
            with _as_damage():
                columns = list(map(_texts, pyarrow.Table.from_batches([batch]).flatten().columns))
            for cells in zip(*columns, strict=True):
                number += 1
                if (length := sum(map(len, cells))) > MAX_ROW_LENGTH:
                    raise too_long(f"row {number:,}")
                if length:
                    unpacked += length
                    yield Row(number, list(cells))
            # A repeated value is stored once, so only reading shows the true size.
            self._source.check_size(unpacked)

    def copy_with(self, columns: Mapping[str, type], batches: Iterable[Added], file: IO[bytes]) -> None:
        ours = arrow_schema(columns)
        schema = pyarrow.schema([*self._schema, *ours], self._schema.metadata)
        added = self._for_each_row(batches, len(columns))
        with ParquetWriter(file, schema, compression="zstd") as writer:
            group, size = [], 0
            for batch in self._batches():
                values = zip(*islice(added, len(batch)), strict=True)
                arrays = map(pyarrow.array, values, ours.types)
                group.append(pyarrow.record_batch([*batch.columns, *arrays], schema=schema))
                if (size := size + group[-1].nbytes) > _ROW_GROUP_BYTES:
                    writer.write_table(pyarrow.Table.from_batches(group))
                    group, size = [], 0
            if group:
                writer.write_table(pyarrow.Table.from_batches(group))

    def _for_each_row(self, batches: Iterable[Added], width: int) -> Iterator[tuple[Any, ...]]:
        """Also for the empty rows, which are not read."""
        done, nothing = 0, (None,) * width
        for row, values in added_by_row(batches):
            yield from [nothing] * (row.line - done - 1)
            yield values
            done = row.line
        while True:
            yield nothing

    def _batches(self) -> Iterator[Any]:
        with self._open() as file:
            yield from file.iter_batches(self._batch_size, use_threads=False)

    @contextmanager
    def _open(self) -> Iterator[Any]:
        with _as_damage(), self._source.seekable() as raw:
            yield ParquetFile(raw, buffer_size=2**16, pre_buffer=False)


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except (
        pyarrow.ArrowException,
        OSError,
        ArithmeticError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
    ):
        raise InvalidInputError("The Parquet file is damaged or cut short. Export it again.") from None


def _texts(column: Any) -> list[str]:
    if pyarrow.types.is_timestamp(column.type):
        # Python's datetime cannot hold nanoseconds.
        column = column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    elif pyarrow.types.is_nested(column.type) and _count_values(column) > MAX_VALUES:
        # In halves, as each value becomes an object.
        if (half := len(column) // 2) == 0:
            raise too_many_values()
        return _texts(column[:half]) + _texts(column[half:])
    return list(map(cell_text, column.to_pylist()))


def _count_values(column: Any) -> int:
    if pyarrow.types.is_struct(column.type):
        return len(column) + sum(map(_count_values, column.flatten()))
    if pyarrow.types.is_map(column.type):
        column = column.cast(pyarrow.list_(column.type.field(0)))
    return len(column) + (_count_values(list_flatten(column)) if pyarrow.types.is_nested(column.type) else 0)
