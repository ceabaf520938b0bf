"""The embedded runner: a child of the server that ticks and polls the jobs table."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from rxpulse_services.core.logs import configure_logging
from rxpulse_services.core.settings import Settings
from rxpulse_services.db.store import Store
from rxpulse_worker import child

_POLL_SECONDS = 0.25

log = logging.getLogger("rxpulse_worker.embedded")


@contextmanager
def running(settings: Settings) -> Iterator[None]:
    """Keep a runner alive for the length of the block."""
    leaving = Event()

    def keep_alive() -> None:
        while not leaving.is_set():
            process = child.spawn("rxpulse_worker.embedded", settings)
            while not leaving.wait(1):
                if process.poll() is not None:
                    log.error("The job runner died; starting another.")
                    break
            child.release(process)

    keeper = Thread(target=keep_alive, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        leaving.set()
        keeper.join()


def main() -> None:
    from rxpulse_services.jobs.queue import KINDS
    from rxpulse_services.jobs.tick import tick
    from rxpulse_worker.lanes import Lanes

    orphaned = Event()
    settings, _ = child.read_orders(when_parent_is_gone=orphaned.set)
    configure_logging()
    store = Store(settings)
    lanes, next_tick = Lanes(store), 0.0
    while not orphaned.wait(_POLL_SECONDS):
        if time.monotonic() >= next_tick:
            next_tick = time.monotonic() + settings.tick_seconds
            try:
                tick(store)
            except Exception:
                log.exception("A tick failed.")
        for kind in KINDS:
            lanes.wake(kind)
    lanes.stop()


if __name__ == "__main__":
    main()
