"""A file's content, unzipped if need be, within limits."""

import gzip
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedReader, RawIOBase, TextIOWrapper
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from rxpulse_ml.errors import InvalidInputError

MAX_FILE_BYTES = 2 * 2**30
MAX_LINE_LENGTH = 2**20
_LINE_COST = 20  # counted as bytes, or millions of blank lines would be free


class Source:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InvalidInputError(f"{path} is not a file.")
        self._path = path
        self._size = path.stat().st_size
        # Review text shrinks about threefold, so a hundredfold is a bomb.
        self.limit = min(max(100 * self._size, 64 * 2**20), 4 * MAX_FILE_BYTES)
        self.share_read = 0.0

    def check_size(self, unpacked: int) -> None:
        if unpacked > self.limit:
            raise InvalidInputError(
                f"The file is too large: it unpacks to over {self.limit >> 20:,} MB. Split it."
            )

    @contextmanager
    def open(self) -> Iterator[BufferedReader]:
        try:
            with self._path.open("rb") as raw:
                yield BufferedReader(_Metered(self, raw), 2**16)
        except UnicodeDecodeError:
            raise InvalidInputError('The file is not UTF-8 text. Save it as "CSV UTF-8".') from None
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InvalidInputError("The packed file is damaged or cut short. Copy it again.") from None

    def lines(self) -> Iterator[str]:
        with self.open() as content, TextIOWrapper(content, encoding="utf-8-sig", newline="") as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH), ""), 1):
                if len(line) == MAX_LINE_LENGTH or number * _LINE_COST > self.limit:
                    raise InvalidInputError(f"The file is too large at line {number:,}. Split it.")
                yield line

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """For formats that are read from their end."""
        with self.open() as content, TemporaryFile() as copy:
            shutil.copyfileobj(content, copy)
            copy.seek(0)
            yield copy

    def advance(self, packed: int, unpacked: int) -> None:
        self.share_read = packed / max(self._size, 1)
        self.check_size(unpacked)


class _Metered(RawIOBase):
    def __init__(self, source: Source, raw: BufferedReader) -> None:
        self._source, self._raw, self._unpacked = source, raw, 0
        self._content = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._content.readinto(buffer)
        self._unpacked += count
        self._source.advance(self._raw.tell(), self._unpacked)
        return count
