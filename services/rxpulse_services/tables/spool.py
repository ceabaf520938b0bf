"""Temporary files, for what is slow to parse twice and too large to hold."""

import marshal
import weakref
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import Any

from rxpulse_services.tables.base import Row
from rxpulse_services.tables.limits import ROW_COST, check_columns
from rxpulse_services.tables.source import Source

_CHUNK_BYTES = 2**15


class Spool:
    """Lists of plain values, written in any order and read back side by side."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115 - lives as long as the spool
        weakref.finalize(self, self._file.close)

    def write(self, values: Iterable[Any]) -> list[tuple[int, int]]:
        """Returns where they lie."""
        places, chunk, size = [], [], 0
        for value in values:
            chunk.append(packed := marshal.dumps(value))
            if (size := size + len(packed)) > _CHUNK_BYTES:
                places.append(self._put(chunk))
                chunk, size = [], 0
        return [*places, self._put(chunk)]

    def read(self, places: Iterable[tuple[int, int]]) -> Iterator[Any]:
        for start, size in places:
            self._file.seek(start)
            yield from map(marshal.loads, marshal.loads(self._file.read(size)))

    def _put(self, chunk: list[bytes]) -> tuple[int, int]:
        return self._file.seek(0, 2), self._file.write(marshal.dumps(chunk))


class SpooledRows:
    """A table's rows, which come back all as wide as the widest."""

    def __init__(self, source: Source, rows: Iterable[Row], width: int = 0) -> None:
        self.width, self.share_read, self._count = width, 0.0, 0
        self._spool = Spool()
        self._places = self._spool.write(self._measured(source, rows))

    def __iter__(self) -> Iterator[Row]:
        for index, (line, cells, fault) in enumerate(self._spool.read(self._places)):
            self.share_read = index / self._count
            cells += [""] * (self.width - len(cells))
            yield Row(line, cells, fault)

    def _measured(self, source: Source, rows: Iterable[Row]) -> Iterator[tuple[object, ...]]:
        for row in rows:
            if len(row.cells) > self.width:
                self.width = len(row.cells)
                check_columns(self.width)
            self._count += 1
            source.check_size(self._count * max(self.width, ROW_COST))
            yield tuple(row)
