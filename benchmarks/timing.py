"""What the benchmarks share."""

import argparse
import json
import os
import platform
import subprocess
import sys
import time
from pathlib import Path

RXPULSE = str(Path(sys.executable).parent / "rxpulse")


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


def command(*arguments: object):
    """Run rxpulse. Returns seconds, peak memory in MB, and its JSON."""
    started = time.perf_counter()
    process = subprocess.Popen([RXPULSE, *map(str, arguments), "--json"], stdout=subprocess.PIPE)
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"rxpulse {arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024, json.loads(printed)
