"""Killing a real process just before one of its commits."""

import multiprocessing
import os
import signal
from itertools import chain, count, repeat

from sqlalchemy import Engine, event

_PROCESSES = multiprocessing.get_context("forkserver")
# Imported once, so that each process starts in a moment.
_PROCESSES.set_forkserver_preload(
    [
        "alembic.command",
        "sqlalchemy.dialects.postgresql",
        "sqlalchemy.dialects.sqlite",
        "tests.faults.test_sync",
    ]
)


def kills(work, *arguments, repeats=0):
    """Runs `work` again and again, allowing one more commit each time, until it ends. Yields after a kill.

    Work that resumes where it stopped needs `repeats` with a single commit, or some would be passed over.
    """
    for commit in chain([1], repeat(2, repeats), count(2)):
        process = _PROCESSES.Process(target=_until, args=(commit, work, arguments))
        process.start()
        process.join()
        if process.exitcode == 0:
            return
        assert process.exitcode == -signal.SIGKILL
        yield


def _until(commit, work, arguments):
    commits = count(1)

    @event.listens_for(Engine, "commit")
    def kill(_):
        if next(commits) == commit:
            os.kill(os.getpid(), signal.SIGKILL)

    work(*arguments)
