"""Logging that keeps review text out."""

import logging
import traceback
from typing import Any

from sqlalchemy.exc import OperationalError

from rxpulse_ml.errors import RxPulseError


def describe(error: BaseException) -> str:
    """An error in one line. Most libraries quote the value they choked on, so only safe kinds speak."""
    if isinstance(error, RxPulseError):
        return str(error)
    if isinstance(error, OperationalError):
        cause = str(error.orig).partition("\n")[0]
        return f"The database is not available: {cause}"
    if isinstance(error, OSError | ImportError):
        return f"{type(error).__name__}: {error}"
    return f"Unexpected {type(error).__name__}."


class _TextFreeFormatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        return "".join(traceback.format_tb(ei[2])) + describe(ei[1])


def configure_logging(level: int = logging.INFO) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_TextFreeFormatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=level, handlers=[handler], force=True)
    # These report every request or tick.
    for chatty in ("alembic", "httpx", "gensim", "celery.app.trace", "celery.beat", "celery.worker.strategy"):
        logging.getLogger(chatty).setLevel(logging.WARNING)
