"""Uploads that wait for their sender to confirm how they are read. Only the sender's key finds one."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, BinaryIO

from pydantic import Field

from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.store import Store
from rxpulse_services.jobs.files import UPLOAD_GRACE_SECONDS, input_file
from rxpulse_services.jobs.queue import new_job_id
from rxpulse_services.tables.names import upload_name

MAX_STAGED = 20  # for each key; more push the oldest out

Token = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]


@dataclass(frozen=True)
class Staged:
    token: str
    name: str
    path: Path

    def discard(self) -> None:
        _remove(self.path)


def stage(store: Store, caller: str, upload: BinaryIO, name: str | None) -> Staged:
    store.job_files.mkdir(exist_ok=True)
    with suppress(FileNotFoundError):  # another request has just made room
        waiting = store.job_files.glob(_path(store, caller, "?" * 32).name)
        for path in sorted(waiting, key=lambda path: -path.stat().st_mtime)[MAX_STAGED - 1 :]:
            _remove(path)
    token = new_job_id()
    staged = Staged(token, upload_name(name) or "upload", _path(store, caller, token))
    with staged.path.open("wb") as file:
        shutil.copyfileobj(upload, file)
    _name_file(staged.path).write_text(staged.name, "utf-8")
    return staged


def staged_file(store: Store, caller: str, token: Token) -> Staged:
    path = _path(store, caller, token)
    with suppress(FileNotFoundError):
        if time.time() - path.stat().st_mtime <= UPLOAD_GRACE_SECONDS:
            return Staged(token, _name_file(path).read_text("utf-8"), path)
    raise NotFoundError("This upload was confirmed or discarded already, or has expired after an hour.")


def _path(store: Store, caller: str, token: str) -> Path:
    """As the upload of a job that never comes, it expires by itself."""
    return input_file(store, f"staged-{caller}-{token}")


def _name_file(path: Path) -> Path:
    return path.with_stem(f"{path.stem}-name")


def _remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    _name_file(path).unlink(missing_ok=True)
