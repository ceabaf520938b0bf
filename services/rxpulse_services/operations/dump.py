"""A database's tables as Parquet files, and back. It goes by what the database has, so any schema will do."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import IO, Any

from pydantic import ConfigDict, TypeAdapter
from sqlalchemy import JSON, Column, Connection, MetaData, String, Table, Text, func, select
from sqlalchemy.schema import AddConstraint, DropConstraint, sort_tables_and_constraints

from rxpulse_services.db.bulk import insert_rows

_ROWS_AT_ONCE = 5000
_ARROW_TYPES = {
    bool: "bool",
    int: "int64",
    float: "float64",
    str: "string",
    bytes: "binary",
    date: "date32",
    datetime: "timestamp[us]",
}
# SQLite's full-text and R*Tree modules keep their data in tables with these endings.
_SHADOWS = (
    "config",
    "content",
    "data",
    "docsize",
    "idx",
    "node",
    "parent",
    "rowid",
    "segdir",
    "segments",
    "stat",
)


def stored_tables(connection: Connection) -> list[Table]:
    """Parents first, where there is such an order.

    A virtual table is left out. Postgres has none, so it can only be an index of other tables.
    """
    virtual = _virtual_tables(connection)
    derived = {*virtual, *(f"{name}_{ending}" for name in virtual for ending in _SHADOWS)}
    (found := MetaData()).reflect(connection, only=lambda name, _: name not in derived)
    ordered = sort_tables_and_constraints(found.tables.values())  # type: ignore[no-untyped-call]
    return [table for table, _ in ordered if table is not None]


def count_rows(connection: Connection, table: Table) -> int:
    return connection.execute(select(func.count()).select_from(table)).scalar_one()


def dump_table(connection: Connection, table: Table, file: IO[bytes]) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    columns = [column for column in table.c if column.computed is None]
    codecs = [*map(_codec, columns)]
    schema = pa.schema(
        (column.name, "string" if codec else _ARROW_TYPES[column.type.python_type])
        for column, codec in zip(columns, codecs, strict=True)
    )
    with ParquetWriter(file, schema, compression="zstd") as writer:
        for rows in connection.execute(
            select(*columns).execution_options(yield_per=_ROWS_AT_ONCE)
        ).partitions():
            cells = [
                [*map(codec.dump_json, values)] if codec else values
                for codec, values in zip(codecs, zip(*rows, strict=True), strict=True)
            ]
            writer.write_batch(pa.record_batch(cells, schema=schema))


def load_table(connection: Connection, table: Table, path: Path) -> None:
    from pyarrow.parquet import ParquetFile

    for column in table.c:
        if isinstance(column.type, JSON):
            column.type.none_as_null = bool(column.nullable)
    with ParquetFile(path) as file:
        names = file.schema_arrow.names
        codecs = [_codec(table.c[name]) for name in names]
        in_bulk = not any(codecs) and all(_copies(connection, table.c[name]) for name in names)
        for batch in file.iter_batches(_ROWS_AT_ONCE):
            cells = [
                [*map(codec.validate_json, values)] if codec else values
                for codec, values in zip(codecs, batch.to_pydict().values(), strict=True)
            ]
            rows = [*zip(*cells, strict=True)]
            if in_bulk:
                insert_rows(connection, table, names, rows)
            else:
                connection.execute(table.insert(), [dict(zip(names, row, strict=True)) for row in rows])
    if connection.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, serial.name)
        connection.execute(select(func.setval(sequence, func.max(serial))))


@contextmanager
def refilling(connection: Connection, tables: Sequence[Table]) -> Iterator[None]:
    """Empty the tables. References may form a circle, so they are checked only at the end."""
    references = [reference for table in tables for reference in table.foreign_key_constraints]
    if connection.dialect.name == "sqlite":
        references = []
        connection.exec_driver_sql("PRAGMA defer_foreign_keys = ON")  # until the transaction ends
    for reference in references:
        connection.execute(DropConstraint(reference))
    for table in tables:
        connection.execute(table.delete())
    yield
    for reference in references:
        connection.execute(AddConstraint(reference))
    for name, definition in _virtual_tables(connection).items():
        if re.search(r"\bcontent\s*=\s*['\"]?\w", definition):  # a full-text index of another table
            connection.exec_driver_sql(f"""INSERT INTO "{name}" ("{name}") VALUES ('rebuild')""")


def drop_tables(connection: Connection) -> None:
    tables = stored_tables(connection)
    with refilling(connection, tables):
        pass  # SQLite would hold the rows of a circle against each table that is dropped
    cascade = "CASCADE" if connection.dialect.name == "postgresql" else ""
    for name in (*_virtual_tables(connection), *(table.name for table in reversed(tables))):
        connection.exec_driver_sql(f'DROP TABLE "{name}" {cascade}')


def _virtual_tables(connection: Connection) -> dict[str, str]:
    if connection.dialect.name != "sqlite":
        return {}
    query = "SELECT name, sql FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%'"
    return {row.name: row.sql for row in connection.exec_driver_sql(query)}


def _codec(column: Column[Any]) -> TypeAdapter[Any] | None:
    """A value that has no Parquet type here is kept as JSON text."""
    kind: Any = Any if isinstance(column.type, JSON) else column.type.python_type
    if kind in _ARROW_TYPES and not getattr(column.type, "timezone", False):
        return None
    return TypeAdapter(kind | None, config=ConfigDict(ser_json_inf_nan="constants"))


def _copies(connection: Connection, column: Column[Any]) -> bool:
    """`insert_rows` quotes no name, and knows only the unsized kind of string."""
    quote = connection.dialect.identifier_preparer.quote
    sized = isinstance(column.type, String) and not isinstance(column.type, Text)
    return not sized and all(quote(name) == name for name in (column.name, column.table.name))
