"""The folders in which models are built, and removing those of a process that was killed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from rxpulse_services.core.locks import claim, lock
from rxpulse_services.db.store import Store


@contextmanager
def staging_folder(store: Store) -> Iterator[Path]:
    """A place to build a model, from which `register` can move it in one step."""
    clear_abandoned(store)
    folder = _root(store) / token_hex(8)
    try:
        with lock(folder.with_suffix(".lock")):
            folder.mkdir()
            yield folder / "model"
    finally:
        _remove(folder)


def clear_abandoned(store: Store) -> None:
    """A lock tells them from those in use, as their age could not: training may take days."""
    for folder in _root(store).glob("*/"):
        if held := claim(folder.with_suffix(".lock")):
            with held:
                pass  # names are never used twice, so nobody comes back for it
            _remove(folder)


def _root(store: Store) -> Path:
    return store.model_folder(".staging")


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):  # another process is removing it too
        folder.with_suffix(".lock").unlink()
