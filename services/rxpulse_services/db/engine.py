"""Connections that behave alike on SQLite and Postgres."""

import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url

from rxpulse_ml.errors import InvalidInputError

# The execution option that marks a transaction which will write.
WRITES = "rxpulse_writes"
# The execution options of a query for large binary values. Postgres would otherwise send them as hex digits.
AS_BYTES = {"rxpulse_binary": True}


def connect(database_url: str | None, data_dir: Path) -> Engine:
    url = make_url(database_url or URL.create("sqlite", database=str(data_dir / "rxpulse.db")))
    # hide_parameters keeps review text out of error messages.
    if url.get_backend_name() != "sqlite":
        engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            hide_parameters=True,
            pool_pre_ping=True,
            pool_timeout=10,
            # A prepared plan would treat the drug with 5,000 reviews like the one with five.
            connect_args={"connect_timeout": 5, "prepare_threshold": None},
        )
        event.listen(engine, "connect", _configure_postgres)
        event.listen(engine, "do_execute", _choose_format)
        return engine
    if sqlite3.sqlite_version_info < (3, 35):  # RETURNING and DROP COLUMN
        raise InvalidInputError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and RxPulse needs 3.35 or newer. "
            "Use a Python from uv or conda-forge, or set RXPULSE_DATABASE_URL to a Postgres database."
        )
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": 60})
    event.listen(engine, "connect", _configure_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _configure_postgres(connection: Any, _: Any) -> None:
    # The default assumes a spinning disk, and scans every review to find one drug's.
    connection.execute("SET random_page_cost = 1.1")
    # A machine that loses power closes no connection. By default its locks would stay for two hours.
    connection.execute(
        "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"
    )
    connection.commit()


def _choose_format(cursor: Any, _statement: str, _parameters: Any, context: Any) -> None:
    if context and AS_BYTES.items() <= context.execution_options.items():
        cursor.format = type(cursor.format).BINARY


def _configure_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None  # `_begin_sqlite` opens transactions instead of the driver
    for pragma in ("synchronous=NORMAL", "foreign_keys=ON", "cache_size=-32000", "wal_autocheckpoint=20000"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A transaction that reads and only then asks for the write lock fails at once if another has written.
    writes = connection.get_execution_options().get(WRITES)
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def use_write_ahead_log(engine: Engine) -> None:
    """Let SQLite's readers work beside a writer. The file remembers this."""
    if engine.dialect.name == "sqlite":
        connection = engine.raw_connection()
        connection.cursor().execute("PRAGMA journal_mode=WAL")
        connection.close()
