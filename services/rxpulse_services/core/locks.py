"""Claims between processes. A file lock ends with its process, however that dies."""

import fcntl
from pathlib import Path
from typing import IO


def claim(path: Path) -> IO[str] | None:
    """An open file that holds the claim until it is closed, or None if another holds it."""
    path.parent.mkdir(exist_ok=True)
    file = path.open("w")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file
