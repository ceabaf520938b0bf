"""Uploads that wait for their sender to confirm how they are read. Only the sender's key finds one."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from math import inf
from pathlib import Path
from typing import Annotated, BinaryIO

from pydantic import Field

from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.store import Store
from rxpulse_services.jobs.files import UPLOAD_GRACE_SECONDS, input_name, job_file, save_upload
from rxpulse_services.jobs.queue import new_job_id
from rxpulse_services.tables.names import upload_name

MAX_STAGED = 20  # for each key; more push the oldest out
_GONE = "This upload was confirmed or discarded already, or has expired after an hour."

Token = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]


@dataclass(frozen=True)
class Staged:
    store: Store
    id: str
    token: str
    name: str

    def file(self) -> AbstractContextManager[Path]:
        return job_file(self.store, input_name(self.id), _GONE)

    def discard(self) -> None:
        _remove(self.store, self.id)


def stage(store: Store, caller: str, upload: BinaryIO, name: str | None) -> Staged:
    ages = store.files.ages()
    waiting = [file for file in ages if fnmatchcase(file, input_name(_id(caller, "?" * 32)))]
    for file in sorted(waiting, key=ages.__getitem__)[MAX_STAGED - 1 :]:
        _remove(store, Path(file).stem)
    token = new_job_id()
    staged = Staged(store, _id(caller, token), token, upload_name(name) or "upload")
    save_upload(store, staged.id, upload)
    with store.files.writing(_name_file(staged.id)) as path:
        path.write_text(staged.name, "utf-8")
    return staged


def staged_file(store: Store, caller: str, token: Token) -> Staged:
    staged_id = _id(caller, token)
    if store.files.ages().get(input_name(staged_id), inf) > UPLOAD_GRACE_SECONDS:
        raise NotFoundError(_GONE)
    with job_file(store, _name_file(staged_id), _GONE) as path:
        return Staged(store, staged_id, token, path.read_text("utf-8"))


def _id(caller: str, token: str) -> str:
    """As the upload of a job that never comes, it expires by itself."""
    return f"staged-{caller}-{token}"


def _name_file(staged_id: str) -> str:
    return input_name(f"{staged_id}-name")


def _remove(store: Store, staged_id: str) -> None:
    store.files.delete(input_name(staged_id))
    store.files.delete(_name_file(staged_id))
