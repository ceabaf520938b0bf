"""Logging that keeps review text out."""

import json
import logging
import sys
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from sqlalchemy.exc import OperationalError

from rxpulse_ml.errors import RxPulseError
from rxpulse_services.core.questions import Interface, worded

# The id of the request or job in hand.
log_context: ContextVar[dict[str, str] | None] = ContextVar("log_context", default=None)


def describe(error: BaseException, interface: Interface = "rest") -> str:
    """An error in one line. Most libraries quote the value they choked on, so only safe kinds speak."""
    if isinstance(error, RxPulseError):
        return worded(error, interface)
    if isinstance(error, OperationalError):
        cause = str(error.orig).partition("\n")[0]
        return f"The database is not available: {cause}"
    if isinstance(error, OSError | ImportError):
        return f"{type(error).__name__}: {error}"
    return f"Unexpected {type(error).__name__}."


class _TextFreeFormatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        return "".join(traceback.format_tb(ei[2])) + describe(ei[1])


class _JsonFormatter(_TextFreeFormatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **(log_context.get() or {}),
        }
        if job_id := getattr(record, "job_id", None):
            line["job_id"] = job_id
        if record.exc_info and record.exc_info[1]:
            line["error"] = self.formatException(record.exc_info)
        return json.dumps(line)


def configure_logging(level: int = logging.INFO) -> None:
    """Plain lines on a terminal, and JSON lines anywhere else."""
    handler = logging.StreamHandler()
    plain = _TextFreeFormatter("%(asctime)s %(levelname)s %(name)s: %(message)s")
    handler.setFormatter(plain if sys.stderr.isatty() else _JsonFormatter())
    logging.basicConfig(level=level, handlers=[handler], force=True)
    logging.captureWarnings(True)
    # These report every request or tick.
    for chatty in ("alembic", "httpx", "gensim", "celery.app.trace", "celery.beat", "celery.worker.strategy"):
        logging.getLogger(chatty).setLevel(logging.WARNING)
