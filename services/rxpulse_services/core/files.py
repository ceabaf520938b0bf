"""Named files that every process of a store can reach: in a folder here, or in a bucket (see `bucket`)."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol


class Files(Protocol):
    def ages(self) -> dict[str, float]:
        """Every file, with the seconds since it was written."""

    def reading(self, name: str) -> AbstractContextManager[Path]:
        """The file on this machine, until the block ends. Raises FileNotFoundError."""

    def writing(self, name: str) -> AbstractContextManager[Path]:
        """Where to write the file. Others can have it once the block has ended."""

    def delete(self, name: str) -> None:
        """It need not exist."""


@dataclass(frozen=True)
class Folder:
    path: Path

    def ages(self) -> dict[str, float]:
        found = {}
        for file in self.path.glob("*"):
            with suppress(FileNotFoundError):
                found[file.name] = time.time() - file.stat().st_mtime
        return found

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        (self.path / name).stat()
        yield self.path / name

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        self.path.mkdir(exist_ok=True)
        yield self.path / name

    def delete(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)
