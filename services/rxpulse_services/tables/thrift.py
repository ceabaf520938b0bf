"""Thrift's compact protocol, in which Parquet describes itself. Texts are skipped."""

from typing import IO, Any

Struct = dict[int, Any]  # by the field's number

_MAX_DEPTH = 10
_MAX_FIELDS = 64


def read_struct(file: IO[bytes], depth: int = 0) -> Struct:
    fields: Struct = {}
    field = 0
    for _ in range(_MAX_FIELDS):
        if not (byte := file.read(1)[0]):
            return fields
        field = field + (byte >> 4) if byte >> 4 else _signed(file)
        if byte & 15 > 2:  # a boolean has no more than its type
            fields[field] = _value(file, byte & 15, depth + 1)
    raise ValueError("too many fields")


def _value(file: IO[bytes], kind: int, depth: int) -> Any:
    match kind:
        case 1 | 2 | 3:
            return file.read(1)[0]
        case 4 | 5 | 6:
            return _signed(file)
        case 7 | 8:
            file.seek(8 if kind == 7 else _unsigned(file), 1)
            return None
        case 9 | 10 if depth < _MAX_DEPTH:
            size, item = divmod(file.read(1)[0], 16)
            return [_value(file, item, depth + 1) for _ in range(size if size < 15 else _count(file))]
        case 12 if depth < _MAX_DEPTH:
            return read_struct(file, depth)
    raise ValueError("not a type that Parquet uses")


def _count(file: IO[bytes]) -> int:
    if (count := _unsigned(file)) > 100_000:
        raise ValueError("too long a list")
    return count


def _unsigned(file: IO[bytes]) -> int:
    number = 0
    for shift in range(0, 70, 7):
        number |= ((byte := file.read(1)[0]) & 127) << shift
        if byte < 128:
            return number
    raise ValueError("not a number")


def _signed(file: IO[bytes]) -> int:
    number = _unsigned(file)
    return (number >> 1) ^ -(number & 1)
