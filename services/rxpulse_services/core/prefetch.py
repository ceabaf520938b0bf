"""Running a generator one item ahead, on another core. A thread would only fight over the interpreter."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.logs import describe
from rxpulse_services.core.memory import collect_rarely

T = TypeVar("T")


def prefetched(produce: Callable[..., Iterator[T]], *arguments: Any) -> Iterator[T]:
    """Unlike multiprocessing, this does not run the caller's main module again. The pickles are our own."""
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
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
    produce, arguments = pickle.load(sys.stdin.buffer)
    last = None
    try:
        for item in produce(*arguments):
            _send(item)
    except (InvalidInputError, OSError) as error:
        last = error
    except Exception as error:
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
