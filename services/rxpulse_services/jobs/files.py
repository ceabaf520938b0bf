"""The files that jobs take and give."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import select

from rxpulse_ml.manifest import checksum
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.files import Folder
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.jobs import jobs
from rxpulse_services.jobs.queue import UNFINISHED, Job
from rxpulse_services.tables.names import copy_name

UPLOAD_GRACE_SECONDS = 3600
_UPLOAD = ".upload"


def input_name(job_id: str) -> str:
    """A result is named by the id alone, so that a scored file keeps its own format."""
    return job_id + _UPLOAD


@contextmanager
def job_file(store: Store, name: str, if_missing: str) -> Iterator[Path]:
    with ExitStack() as stack:
        try:
            path = stack.enter_context(store.files.reading(name))
        except FileNotFoundError:
            raise NotFoundError(if_missing) from None
        yield path


@contextmanager
def scored_file(store: Store, job: Job) -> Iterator[tuple[Path, str]]:
    """A finished job's file, and its name: the upload's, with an ending that suits the content."""
    name, ending = job.id, (job.result or {}).get("ending")
    if ending is None:  # scored by the first release, which wrote only CSV
        name, ending = f"{job.id}.csv", ".csv"
    with job_file(store, name, "The result has expired. Send the file again.") as path:
        yield path, copy_name(job.params.get("name") or "scored", ending)


def save_upload(store: Store, job_id: str, upload: BinaryIO, *, hashed: bool = False) -> str | None:
    """If `hashed`, returns its checksum."""
    with store.files.writing(input_name(job_id)) as path:
        with path.open("wb") as file:
            shutil.copyfileobj(upload, file)
        return checksum(path) if hashed else None


def expire_files(store: Store) -> None:
    """An upload may hold reviewers' names, so it goes as soon as its job ends. Results go after some days."""
    for name, age in store.files.ages().items():
        if name.endswith(_UPLOAD):
            with store.read() as connection:
                unfinished = connection.scalar(select(UNFINISHED).where(jobs.c.id == Path(name).stem))
            # A file is saved just before its job is added.
            expired = age > UPLOAD_GRACE_SECONDS if unfinished is None else not unfinished
        else:
            expired = age > store.settings.job_file_days * 86_400
        if expired:
            store.files.delete(name)


def move_to_bucket(store: Store) -> None:
    """Files from before the store had a bucket. Left here, they would escape both expiry and erasure."""
    if not store.settings.s3_url:
        return
    folder = Folder(store.job_files)
    for name, age in folder.ages().items():
        with store.read() as connection:
            known = connection.scalar(select(jobs.c.id).where(jobs.c.id == Path(name).stem))
        # Those of unknown jobs may be another database's.
        if known or name.startswith("staged-"):
            if name.endswith(_UPLOAD) or age <= store.settings.job_file_days * 86_400:
                with suppress(FileNotFoundError), store.files.writing(name) as path:
                    shutil.copyfile(folder.path / name, path)
            folder.delete(name)
