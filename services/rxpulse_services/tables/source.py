"""A file's content, unzipped if need be, within limits."""

import gzip
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from io import BufferedReader, RawIOBase, StringIO, TextIOWrapper
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.tables.limits import MAX_ROW_LENGTH, ROW_COST, too_large, too_long

MAX_FILE_BYTES = 2 * 2**30
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")  # what programs and Excel write
_BLOCK = 2**16


def _allowance(packed: int) -> int:
    """Review text shrinks about threefold, so a hundredfold is a bomb."""
    return min(max(100 * packed, 64 * 2**20), 4 * MAX_FILE_BYTES)


class Source:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InvalidInputError(f"{path} is not a file.")
        self._path = path
        self._size = path.stat().st_size
        self.limit = _allowance(self._size)
        self.share_read = 0.0

    def check_size(self, unpacked: int) -> None:
        if unpacked > self.limit:
            raise too_large(f"it unpacks to over {self.limit >> 20:,} MB", "Split it.")

    @contextmanager
    def open(self) -> Iterator[BufferedReader]:
        try:
            with self._path.open("rb") as raw:
                yield BufferedReader(_Metered(self, raw), _BLOCK)
        except UnicodeError:
            raise InvalidInputError(
                'The file is not text in one encoding throughout. Save it as "CSV UTF-8".'
            ) from None
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InvalidInputError("The packed file is damaged or cut short. Copy it again.") from None

    @cached_property
    def encoding(self) -> str:
        import chardet

        with self.open() as content:
            blocks = iter(lambda: content.read(_BLOCK) + content.readline(_BLOCK), b"")
            telling = next((block for block in blocks if not block.isascii()), b"")
        return (
            chardet.detect(telling, include_encodings=_ENCODINGS, compat_names=False)["encoding"] or "utf-8"
        )

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        with self.open() as content:
            yield TextIOWrapper(content, encoding=self.encoding, newline="")

    def blocks(self, width: int = 0) -> Iterator[list[str]]:
        """Whole lines, many at a time. Each will become `width` cells."""
        count = 0
        with self.text() as text:
            while lines := [*StringIO(text.read(_BLOCK) + text.readline(MAX_ROW_LENGTH), newline="")]:
                count += len(lines)
                if len(lines[-1]) >= MAX_ROW_LENGTH:
                    raise too_long(f"line {count:,}")
                self.check_size(count * max(width, ROW_COST))
                yield lines

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(self.blocks())

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """For formats that are read from their end."""
        with self._path.open("rb") as raw:
            if not _is_packed(raw):
                yield raw
                return
        with self.open() as content, TemporaryFile() as copy:
            shutil.copyfileobj(content, copy)
            copy.seek(0)
            yield copy

    def advance(self, packed: int, unpacked: int) -> None:
        self.share_read = packed / max(self._size, 1)
        self.check_size(unpacked)
        # The limit holds for the part read so far, or a large bomb would take minutes to refuse.
        if unpacked > _allowance(packed):
            raise too_large("it unpacks to over 100 times its size", "Split it.")


def _is_packed(raw: BufferedReader) -> bool:
    return raw.peek(2).startswith(b"\x1f\x8b")


class _Metered(RawIOBase):
    def __init__(self, source: Source, raw: BufferedReader) -> None:
        self._source, self._raw, self._unpacked = source, raw, 0
        self._content = gzip.GzipFile(fileobj=raw) if _is_packed(raw) else raw

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._content.readinto(buffer)
        self._unpacked += count
        self._source.advance(self._raw.tell(), self._unpacked)
        return count
