"""The files that jobs take and give."""

import shutil
import time
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import select

from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.jobs import jobs
from rxpulse_services.jobs.queue import UNFINISHED, Job
from rxpulse_services.tables.names import copy_name

UPLOAD_GRACE_SECONDS = 3600


def input_file(store: Store, job_id: str) -> Path:
    return store.job_files / f"{job_id}.upload"


def result_file(store: Store, job_id: str) -> Path:
    """Without an ending, so that a scored file keeps its own format."""
    return store.job_files / job_id


def scored_file(store: Store, job: Job) -> tuple[Path, str]:
    """Where a finished job's file lies, and its name: the upload's, with an ending that suits the content."""
    path, ending = result_file(store, job.id), (job.result or {}).get("ending")
    if ending is None:  # scored by the first release, which wrote only CSV
        path, ending = path.with_suffix(".csv"), ".csv"
    if not path.exists():
        raise NotFoundError("The result has expired. Send the file again.")
    return path, copy_name(job.params.get("name") or "scored", ending)


def save_upload(store: Store, job_id: str, upload: BinaryIO) -> None:
    store.job_files.mkdir(exist_ok=True)
    with input_file(store, job_id).open("wb") as file:
        shutil.copyfileobj(upload, file)


def expire_files(store: Store) -> None:
    """An upload may hold reviewers' names, so it goes as soon as its job ends. Results go after some days."""
    for path in store.job_files.glob("*"):
        try:
            age = time.time() - path.stat().st_mtime
        except FileNotFoundError:
            continue
        if path.suffix == ".upload":
            with store.read() as connection:
                unfinished = connection.scalar(select(UNFINISHED).where(jobs.c.id == path.stem))
            # A file is saved just before its job is added.
            expired = age > UPLOAD_GRACE_SECONDS if unfinished is None else not unfinished
        else:
            expired = age > store.settings.job_file_days * 86_400
        if expired:
            path.unlink(missing_ok=True)
