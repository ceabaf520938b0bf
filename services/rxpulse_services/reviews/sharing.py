"""Sharing a long backlog with more processes. Reading is largely Python, which threads would not speed up."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from rxpulse_services.core.prefetch import prefetched
from rxpulse_services.core.settings import Settings
from rxpulse_services.db.store import Store

Work = Callable[[Store], Iterator[int]]  # yields a count for each block that it has claimed and done

_BLOCKS_EACH = 3  # fewer would not pay for a process's start
_MOST_PROCESSES = 4

log = logging.getLogger(__name__)


def helpers_for(settings: Settings, blocks: int) -> int:
    """With a broker, further workers share the backlog."""
    if not settings.embedded or blocks < 2 * _BLOCKS_EACH:
        return 0
    from joblib import cpu_count

    return min(int(cpu_count()), blocks // _BLOCKS_EACH, _MOST_PROCESSES) - 1


def shared(own: Iterator[int], work: Work, settings: Settings, helpers: int) -> int:
    """Run `own` here, beside `work` in each helper. Returns the sum of all counts."""
    given_up = Event()

    def follow() -> int:
        total = 0
        try:
            for count in prefetched(_work_on, work, settings):
                total += count
                if given_up.is_set():
                    break
        except ChildProcessError as error:
            log.warning("A helping process failed, and the others take its blocks: %s", error)
        return total

    with ThreadPoolExecutor() as pool:
        helping = [pool.submit(follow) for _ in range(helpers)]
        try:
            total = sum(own)
        except BaseException:
            given_up.set()
            raise
    return total + sum(helper.result() for helper in helping)


def _work_on(work: Work, settings: Settings) -> Iterator[int]:
    return work(Store(settings))
