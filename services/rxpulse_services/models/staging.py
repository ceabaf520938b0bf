"""The folders in which models are built."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rxpulse_services.core.scratch import scratch_folder
from rxpulse_services.db.store import Store


@contextmanager
def staging_folder(store: Store) -> Iterator[Path]:
    """A place to build a model, from which `place` can move it in one step."""
    with scratch_folder(store.staged_models) as folder:
        yield folder / "model"


def place(store: Store, staged: Path, version: str) -> None:
    folder = store.model_folder(version)
    try:
        staged.rename(folder)
    except OSError:
        if not folder.is_dir():
            raise
        for file in staged.iterdir():  # the same bytes, unless the old ones were damaged
            file.replace(folder / file.name)
