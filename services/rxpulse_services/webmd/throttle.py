"""One pace of requests for all workers, kept in the database."""

import time
from collections.abc import Callable

from sqlalchemy import select

from rxpulse_services.core.errors import ScrapeError
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.webmd import webmd_throttle

LONGEST_WAIT_SECONDS = 900
_next_request_at = webmd_throttle.c.next_request_at


def wait_for_turn(store: Store, delay: float, on_wait: Callable[[], None]) -> None:
    """Return when a request may go out, having pushed everyone's next one `delay` later."""
    while True:
        with store.write() as connection:
            # No slot is booked ahead, so a pause that another worker is told of holds this one too.
            wait = connection.execute(select(_next_request_at).with_for_update()).scalar_one() - time.time()
            if wait <= 0:
                connection.execute(webmd_throttle.update().values(next_request_at=time.time() + delay))
                return
        if wait > max(LONGEST_WAIT_SECONDS, delay):
            raise ScrapeError(f"WebMD asked for a pause that lasts {wait / 60:.0f} more minutes. Try then.")
        on_wait()
        time.sleep(min(wait, 1))


def pause(store: Store, seconds: float) -> None:
    """Keep every worker from sending for this long."""
    until = time.time() + seconds
    with store.write() as connection:
        connection.execute(
            webmd_throttle.update().where(_next_request_at < until).values(next_request_at=until)
        )
