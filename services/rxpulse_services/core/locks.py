"""Locks between the processes of one machine. A file lock ends with its process, however that dies."""

from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, Timeout


def lock(path: Path, *, wait: bool = True) -> AbstractContextManager[object]:
    """Held from now until the block ends, or the result is dropped."""
    return FileLock(path, thread_local=False).acquire(blocking=wait)


def claim(path: Path) -> AbstractContextManager[object] | None:
    """Like `lock`, but None if another holds it."""
    try:
        return lock(path, wait=False)
    except Timeout:
        return None
