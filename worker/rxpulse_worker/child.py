"""Child processes that never outlive their parent, even one that is killed outright."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any

from rxpulse_services.core.settings import Settings
from rxpulse_worker.processes import GROUP_FLAGS, kill_family


def spawn(
    module: str, settings: Settings, payload: Any = None, env: dict[str, str] | None = None
) -> subprocess.Popen[bytes]:
    """Run a module in a fresh interpreter and its own process group.

    Its orders travel by standard input, which keeps passwords out of the process list. The pipe then
    stays open, and its closing tells the child that the parent is gone.
    """
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=subprocess.PIPE,
        env=env,
        start_new_session=True,
        creationflags=GROUP_FLAGS,
    )
    assert process.stdin is not None
    orders = {"settings": settings.model_dump(mode="json"), "payload": payload}
    with suppress(OSError):  # it died at once, which the caller's wait will show
        process.stdin.write(json.dumps(orders).encode() + b"\n")
        process.stdin.flush()
    return process


def within_cpu_quota() -> dict[str, str]:
    """An environment for a child. BLAS, Arrow and torch would start a thread for each core of the host."""
    from joblib import cpu_count

    allowed = cpu_count()
    return ({"OMP_NUM_THREADS": str(allowed)} if allowed != os.cpu_count() else {}) | dict(os.environ)


def release(process: subprocess.Popen[bytes]) -> None:
    """Close the pipe, which asks the child to end, and wait for it."""
    assert process.stdin is not None
    with suppress(OSError):
        process.stdin.close()
    process.wait()


def kill(process: subprocess.Popen[bytes]) -> None:
    """End the child and whatever it started."""
    kill_family(process.pid)
    release(process)


def read_orders(when_parent_is_gone: Callable[[], None]) -> tuple[Settings, Any]:
    """The child's side of `spawn`."""
    orders = json.loads(sys.stdin.buffer.readline())
    # On Windows, a library that looks at standard input as it loads would hang behind our read.
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open() as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())

    def watch() -> None:
        os.read(pipe, 1)
        when_parent_is_gone()

    Thread(target=watch, daemon=True).start()
    return Settings(**orders["settings"]), orders["payload"]
