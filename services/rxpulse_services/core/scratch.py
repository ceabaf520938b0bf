"""Folders that last as long as a piece of work, and removing those of a process that was killed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from rxpulse_services.core.locks import claim, lock


@contextmanager
def scratch_folder(root: Path) -> Iterator[Path]:
    clear_abandoned(root)
    folder = root / token_hex(8)
    try:
        with lock(folder.with_suffix(".lock")):
            folder.mkdir()
            yield folder
    finally:
        _remove(folder)


def clear_abandoned(root: Path) -> None:
    """A lock tells them from those in use, as their age could not: training may take days."""
    for folder in root.glob("*/"):
        if held := claim(folder.with_suffix(".lock")):
            with held:
                pass  # names are never used twice, so nobody comes back for it
            _remove(folder)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):  # another process is removing it too
        folder.with_suffix(".lock").unlink()
