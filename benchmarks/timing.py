"""What the benchmarks share."""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

import httpx

RXPULSE = str(Path(sys.executable).parent / "rxpulse")

# An installed package has its bytecode. Without it, each command would spend 0.2 s on compiling.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def corpus_argument(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, help="A file of rated reviews.")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    return parser


def fastest(work, repeats: int = 3):
    """The shortest time in seconds, and the result."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result


def command(*arguments: object, program=(RXPULSE,), fails: bool = False):
    """Run rxpulse. Returns seconds, peak memory in MB, and its JSON."""
    started, peak = time.perf_counter(), 0.0
    with TemporaryFile() as printed:
        process = subprocess.Popen([*program, *map(str, arguments), "--json"], stdout=printed)
        # The kernel's own figure for a child includes what its parent held.
        while process.poll() is None:
            peak = max(peak, resident_megabytes(process.pid, "VmHWM"))
            time.sleep(0.005)
        if process.returncode != fails:
            raise SystemExit(f"rxpulse {arguments[0]} ended with {process.returncode}")
        printed.seek(0)
        return time.perf_counter() - started, peak, json.load(printed)


def resident_megabytes(pid: int, field: str = "VmRSS") -> float:
    """On Linux."""
    found = re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


@contextmanager
def serving(program=(RXPULSE,)):
    """A client of `rxpulse serve`, and its process."""
    serve = [*program, "serve", "--port", "0", "--json"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            url = json.loads(b"".join(iter(server.stdout.readline, b"}\n")) + b"}")["url"]
            yield httpx.Client(base_url=url, timeout=120, trust_env=False), server
        finally:
            server.terminate()
