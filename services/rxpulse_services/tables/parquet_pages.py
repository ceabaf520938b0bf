"""What a Parquet file will unpack to, from its pages' own headers.

pyarrow believes those headers and does not show them. The footer may lie, and pyarrow ends the process
when asked about a damaged one's columns. The numbers in brackets are fields of parquet.thrift.
"""

from collections.abc import Iterator
from io import BytesIO
from typing import IO, NamedTuple

import pyarrow

from rxpulse_services.tables.limits import (
    MAX_DEPTH,
    MAX_ROW_LENGTH,
    MAX_VALUES,
    ROW_COST,
    check_columns,
    too_deep,
    too_large,
    too_long,
    too_many_values,
)
from rxpulse_services.tables.source import Source
from rxpulse_services.tables.thrift import Struct, read_struct

_MAX_PAGE_BYTES = 256 * 2**20  # of all columns together, as each holds a page while it is read
_BATCH_BYTES = 32 * 2**20
_BATCH_ROWS = 1000
_VALUE_BYTES = 8
_PAGE_COST = 256
_DATA, _DICTIONARY, _DATA_V2 = 5, 7, 8  # the fields of parquet.thrift's PageHeader
_DELTA_BYTE_ARRAY = 7  # each value may repeat the start of the one before
_CODECS = {1: "snappy", 2: "gzip", 4: "brotli", 6: "zstd", 7: "lz4_raw"}
_BYTE_ARRAY, _REPEATED = 6, 2
_MAX_FOOTER_BYTES = 8 * 2**20


class _Page(NamedTuple):
    start: int
    packed: int
    unpacked: int
    values: int
    dictionary: bool
    delta: bool


class _Column(NamedTuple):
    text: bool
    length: int  # of every value, where that is fixed
    in_list: bool


def safe_batch_size(source: Source, file: IO[bytes]) -> int:
    """How many rows can be read at once in little memory. Refuses a file past a limit."""
    footer = _footer(source, file)
    columns = list(_columns(iter(footer[2])))
    check_columns(len(columns))
    total, widest = 0, 1
    for group in footer[4]:
        rows, held, row_bytes = max(group[3], 0), 0, 0
        source.check_size(total := total + rows * ROW_COST)
        for column, chunk in zip(columns, group[1], strict=True):
            values = largest = 0
            longest = max(column.length, _VALUE_BYTES)
            for page in _pages(file, chunk[3]):
                total += page.unpacked + page.values * _VALUE_BYTES + _PAGE_COST
                source.check_size(total)
                held += page.unpacked if page.dictionary else max(page.unpacked - largest, 0)
                if held > _MAX_PAGE_BYTES:
                    raise too_large(
                        f"its pages unpack to over {_MAX_PAGE_BYTES >> 20} MB", "Write smaller row groups."
                    )
                if not page.dictionary:
                    values, largest = values + page.values, max(largest, page.unpacked)
                    longest = max(longest, page.unpacked if page.delta else 0)
                elif column.text:
                    longest = max(longest, _longest_entry(file, page, chunk[3][4]))
            if column.in_list:
                if values > MAX_VALUES * rows:
                    raise too_many_values()
                source.check_size(values * longest)  # they could all stand in one row
            row_bytes += longest
        if row_bytes > _MAX_PAGE_BYTES:
            raise too_long("a row")
        widest = max(widest, row_bytes)
    return max(1, min(_BATCH_ROWS, _BATCH_BYTES // widest))


def _footer(source: Source, file: IO[bytes]) -> Struct:
    file.seek(-8, 2)
    size = int.from_bytes(file.read(4), "little")
    if file.read(4) != b"PAR1" or size > file.tell():
        raise ValueError("no footer")
    if size > _MAX_FOOTER_BYTES:
        raise too_large(f"its footer is over {_MAX_FOOTER_BYTES >> 20} MB", "Write larger row groups.")
    source.check_size(size * ROW_COST)
    file.seek(-8 - size, 2)
    return read_struct(BytesIO(file.read(size)))


def _columns(schema: Iterator[Struct], depth: int = 0, in_list: bool = False) -> Iterator[_Column]:
    """The leaves of the schema's tree, which is written depth first."""
    if depth > MAX_DEPTH:
        raise too_deep()
    if (element := next(schema, None)) is None:
        raise ValueError("the schema ends early")
    in_list = in_list or (depth > 0 and element.get(3) == _REPEATED)
    if 1 in element and not element.get(5):
        yield _Column(element[1] == _BYTE_ARRAY, element.get(2, 0), in_list)
    for _ in range(element.get(5, 0)):
        yield from _columns(schema, depth + 1, in_list)


def _pages(file: IO[bytes], chunk: Struct) -> Iterator[_Page]:
    data_start, dictionary_start, size = chunk[9], chunk.get(11, 0), chunk[7]
    position = dictionary_start if 0 < dictionary_start < data_start else data_start
    end = position + size if chunk[5] else position  # an empty column may point nowhere
    while position < end:
        file.seek(position)
        header = read_struct(file)
        data = header.get(_DATA) or header.get(_DATA_V2) or header.get(_DICTIONARY) or {1: 0}
        encoding = data.get(4 if _DATA_V2 in header else 2)
        page = _Page(
            file.tell(), header[3], header[2], data[1], header[1] == 2, encoding == _DELTA_BYTE_ARRAY
        )
        if min(page) < 0:
            raise ValueError("a negative size")
        yield page
        position = page.start + page.packed


def _longest_entry(file: IO[bytes], page: _Page, compression: int) -> int:
    """Of a dictionary: every row may repeat it."""
    if compression not in (0, *_CODECS):
        return page.unpacked
    file.seek(page.start)
    entries = file.read(page.packed)
    if compression in _CODECS:
        entries = pyarrow.decompress(entries, page.unpacked, _CODECS[compression], asbytes=True)
    position = longest = 0
    while position < len(entries):
        length = int.from_bytes(entries[position : position + 4], "little")
        position, longest = position + 4 + length, max(longest, length)
    if longest > MAX_ROW_LENGTH:
        raise too_long("a value")
    return longest
