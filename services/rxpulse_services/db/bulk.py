"""Statements whose fast or safe form differs between the two databases."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, repeat
from operator import is_not
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Table,
    any_,
    bindparam,
    cast,
    func,
    literal,
    literal_column,
    select,
)
from sqlalchemy.types import ARRAY, Date, DateTime, Text, UserDefinedType

_ROWS_A_STATEMENT = 50
_VALUES = select(literal_column("value", Text))


class _Untyped(UserDefinedType[str]):
    cache_ok = True


def insert_rows(connection: Connection, table: Table, columns: Sequence[str], rows: Sequence[Any]) -> None:
    """Insert tuples by COPY on Postgres and by prepared statements of many rows on SQLite."""
    if not rows:
        return
    if connection.dialect.name == "postgresql":
        target = f"{table.name} ({', '.join(columns)})"
        driver: Any = connection.connection.driver_connection
        with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN BINARY") as copy:
            copy.set_types([table.c[name].type.compile(connection.dialect).lower() for name in columns])
            for row in rows:
                copy.write_row(row)
        return
    # The driver binds None several times slower than a value, so columns that default to NULL are left out.
    by_column = {
        name: _for_sqlite(table.c[name], values)
        for name, values in zip(columns, zip(*rows, strict=True), strict=True)
        if table.c[name].server_default is not None or any(map(is_not, values, repeat(None)))
    }
    cells = list(chain.from_iterable(zip(*by_column.values(), strict=True)))
    start, marks = (
        f"INSERT INTO {table.name} ({', '.join(by_column)}) VALUES ",
        f"({'?, ' * (len(by_column) - 1)}?)",
    )
    size = _ROWS_A_STATEMENT * len(by_column)
    *whole, rest = (tuple(cells[at : at + size]) for at in range(0, len(cells), size))
    if whole:
        connection.exec_driver_sql(start + ", ".join([marks] * _ROWS_A_STATEMENT), whole)
    connection.exec_driver_sql(start + ", ".join([marks] * (len(rest) // len(by_column))), rest)


def is_one_of(connection: Connection, column: ColumnElement[Any], values: Collection[Any]) -> Any:
    """Like IN, but with one parameter however many values there are."""
    if connection.dialect.name == "postgresql":
        if isinstance(column.type, Text):
            return column == any_(bindparam(None, list(values), type_=ARRAY(Text)))
        # The driver takes several times longer to pack a list than Postgres takes to parse its text.
        # Sent without a type it is parsed once; as a string it would be parsed for every row.
        listed = literal(f"{{{','.join(map(str, values))}}}", _Untyped())
        return column == any_(cast(listed, ARRAY(column.type)))
    each = func.json_each(json.dumps(list(_for_sqlite(column, values))))
    return column.in_(_VALUES.select_from(each))


def upsert(connection: Connection, table: Table) -> Any:
    """An INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update`."""
    if connection.dialect.name == "postgresql":
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)
    from sqlalchemy.dialects import sqlite

    return sqlite.insert(table)


def refresh_statistics(connection: Connection, *tables: Table) -> None:
    """Tell the planner about rows just loaded; autovacuum would take a minute to notice them."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"ANALYZE {', '.join(table.name for table in tables)}")


@contextmanager
def scan_lightly(connection: Connection) -> Iterator[None]:
    """For reading much just once. SQLite's cache would keep it in this process's memory."""
    if connection.dialect.name != "sqlite":
        yield
        return
    usual = connection.exec_driver_sql("PRAGMA cache_size").scalar_one()
    connection.exec_driver_sql("PRAGMA cache_size=-2000")
    try:
        yield
    finally:
        connection.exec_driver_sql(f"PRAGMA cache_size={usual}")


def _for_sqlite(column: ColumnElement[Any], values: Collection[Any]) -> Collection[Any]:
    """Dates in the text form that SQLAlchemy gives them."""
    if isinstance(column.type, DateTime):
        return [value and value.isoformat(" ", "microseconds") for value in values]
    if isinstance(column.type, Date):
        return [value and value.isoformat() for value in values]
    return values
