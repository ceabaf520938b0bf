"""RxPulse's own processes, started as a user would start them."""

import os
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.support.programs import RXPULSE, free_port, listening, running, wait_until


@contextmanager
def serving(log, *options, **process_options):
    port = free_port()
    with running([RXPULSE, "serve", "--port", str(port), *options], log, **process_options) as process:
        wait_until(lambda: process.poll() is not None or listening(port))
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as api:
            yield api, process


def descendants(pid):
    children = []
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # the thread has just ended
            children += map(int, path.read_text().split())
    return children + [grandchild for child in children for grandchild in descendants(child)]


def alive(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


@contextmanager
def frozen(process):
    """It keeps its connections and answers none."""

    def signal_all(pids, number):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    process.send_signal(signal.SIGSTOP)
    family = [process.pid, *descendants(process.pid)]
    signal_all(family, signal.SIGSTOP)
    try:
        yield
    finally:
        signal_all(family, signal.SIGCONT)
