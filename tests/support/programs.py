"""Finding outside programs, and running them for the length of a test."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
RXPULSE = str(BIN / "rxpulse")
# For tiny data, whose folds take less time than each further process takes to load the libraries.
IN_ONE_PROCESS = {"LOKY_MAX_CPU_COUNT": "1"}


def program(name):
    """Its path. Without it the test skips, or fails where every program is required."""
    folders = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), os.environ["PATH"]]
    folders.append(str(ROOT / ".programs" / "bin"))  # where .ci/run puts those of conda-forge
    if path := shutil.which(name, path=os.pathsep.join(folders)):
        return path
    stop = pytest.fail if os.environ.get("RXPULSE_TESTS_REQUIRE_PROGRAMS") else pytest.skip
    return stop(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, seconds=120):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return value


@contextmanager
def running(command, log=os.devnull, stop=signal.SIGTERM, **options):
    with Path(log).open("ab") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options)
    try:
        yield process
    finally:
        process.send_signal(stop)
        try:
            process.wait(40)
        finally:
            process.kill()
