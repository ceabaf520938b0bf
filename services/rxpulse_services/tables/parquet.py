"""Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import pyarrow
from pyarrow.parquet import ParquetFile

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.tables.base import FIRST_ROWS, FindHeader, NoHeaderError, Row, cell_text
from rxpulse_services.tables.source import Source

_BATCH = 500


class ParquetTable:
    def __init__(self, source: Source, find_header: FindHeader) -> None:
        self._source = source
        self.share_read = 0.0
        with self._open() as file:
            about = file.metadata
            packed = sum(about.row_group(index).total_byte_size for index in range(about.num_row_groups))
            source.check_size(packed + about.num_rows * about.num_columns)
            self.header: list[str] = file.schema_arrow.empty_table().flatten().column_names
        if find_header([self.header, *(row.cells for row in islice(self, FIRST_ROWS))]) is None:
            raise NoHeaderError()

    def __iter__(self) -> Iterator[Row]:
        with self._open() as file:
            number = unpacked = 0
            for batch in file.iter_batches(_BATCH, use_threads=False):
                # A repeated value is stored once, so only reading shows the true size.
                self._source.check_size(unpacked := unpacked + batch.nbytes)
                self.share_read = number / file.metadata.num_rows
                columns = map(_texts, pyarrow.Table.from_batches([batch]).flatten().columns)
                for cells in zip(*columns, strict=True):
                    number += 1
                    if any(cells):
                        yield Row(number, list(cells))

    @contextmanager
    def _open(self) -> Iterator[Any]:
        try:
            with self._source.seekable() as file:
                yield ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        except (pyarrow.ArrowException, OSError, ArithmeticError, ValueError):
            raise InvalidInputError("The Parquet file is damaged or cut short. Export it again.") from None


def _texts(column: Any) -> list[str]:
    if pyarrow.types.is_timestamp(column.type):
        # Python's datetime cannot hold nanoseconds.
        column = column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    return list(map(cell_text, column.to_pylist()))
