"""Running a generator one item ahead, on another core. A thread would only fight over the interpreter."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Generator, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.memory import collect_rarely

T = TypeVar("T")

_BYTES_WORTH_A_PROCESS = 8 * 2**20
_started_early: list["subprocess.Popen[bytes]"] = []


def is_worth_a_process(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > _BYTES_WORTH_A_PROCESS


def start_early(module: str) -> None:
    """Let the next producer import its module while this process is still importing its own."""
    _started_early.append(_start(module))


def _start(*modules: str) -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-P", "-m", __name__, *modules]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def prefetched(produce: Callable[..., Iterator[T]], *arguments: Any) -> Generator[T, None, None]:
    """Unlike multiprocessing, this does not run the caller's main module again. The pickles are our own."""
    with _started_early.pop() if _started_early else _start() as child:
        assert child.stdin and child.stdout
        try:
            pickle.dump((produce, arguments), child.stdin)
            child.stdin.close()
            while (item := pickle.load(child.stdout)) is not None:
                if isinstance(item, Exception):
                    raise item
                yield item
        except (EOFError, pickle.UnpicklingError):
            raise ChildProcessError("The process that read the file died. Check the free memory.") from None
        finally:
            child.kill()


def _produce() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the parent reports an interruption
    collect_rarely()
    for module in sys.argv[1:]:
        import_module(module)
    if not (task := sys.stdin.buffer.read()):
        return  # started early, and not needed after all
    produce, arguments = pickle.loads(task)
    last = None
    try:
        for item in produce(*arguments):
            _send(item)
    except (InvalidInputError, OSError) as error:
        last = error
    except Exception as error:
        from rxpulse_services.core.logs import describe  # slow to import, which would delay an early start

        last = ChildProcessError(describe(error))
    _send(last)


def _send(item: object) -> None:
    try:
        sys.stdout.buffer.write(pickle.dumps(item))
        sys.stdout.buffer.flush()
    except OSError:
        os._exit(1)  # the parent is gone, so there is nobody to report to


if __name__ == "__main__":
    _produce()
