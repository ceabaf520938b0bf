"""Writing files that are whole or absent."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rxpulse_ml.errors import InvalidInputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft beside `path`, which takes its place only if the block succeeds."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise InvalidInputError(f"Cannot write {path}. Name a file in an existing folder.")
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
