from datetime import time
from decimal import Decimal

import pytest
import sqlalchemy as sa

from rxpulse_services.core.settings import load_settings
from rxpulse_services.db.store import Store
from rxpulse_services.operations.dump import drop_tables, dump_table, load_table, refilling, stored_tables

schema = sa.MetaData()
notes = sa.Table(
    "notes",
    schema,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("reply_to", sa.ForeignKey("notes.id")),
    sa.Column("file_id", sa.ForeignKey("files.id", name="fk_file")),
    sa.Column("end", sa.String(40)),
    sa.Column("twice", sa.Integer, sa.Computed("id * 2", persisted=True)),
    sa.Column("extra", sa.JSON(none_as_null=True)),
    sa.Column("price", sa.Numeric(6, 2)),
    sa.Column("hour", sa.Time),
)
files = sa.Table(
    "files",
    schema,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("note_id", sa.ForeignKey("notes.id", name="fk_note")),
    sa.Column("content", sa.LargeBinary),
)


def create(connection):
    schema.create_all(connection)
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(
            "CREATE VIRTUAL TABLE search USING fts5(end, content='notes', content_rowid='id')"
        )


def test_blobs_circles_odd_types_and_virtual_tables_come_back(database, tmp_path):
    store = Store(load_settings())
    with store.write() as connection:
        create(connection)
        connection.execute(notes.insert().values(id=1, end="cough", price=Decimal("1.10"), hour=time(3)))
        connection.execute(notes.insert().values(id=2, extra={"a": [1, None, "é"]}))
        connection.execute(files.insert().values(id=1, note_id=2, content=bytes(range(256))))
        connection.execute(notes.update().values(reply_to=2, file_id=1))
        before = [sorted(connection.execute(table.select())) for table in (notes, files)]
        for table in stored_tables(connection):
            with (tmp_path / table.name).open("wb") as file:
                dump_table(connection, table, file)
    with store.write() as connection:
        drop_tables(connection)
        assert sa.inspect(connection).get_table_names() == []
        create(connection)
        with refilling(connection, tables := stored_tables(connection)):
            for table in tables:
                load_table(connection, table, tmp_path / table.name)
    with store.read() as connection:
        assert [sorted(connection.execute(table.select())) for table in (notes, files)] == before
        assert connection.scalars(sa.select(notes.c.id).where(notes.c.extra.is_(None))).all() == [1]
        if connection.dialect.name == "sqlite":
            assert connection.exec_driver_sql("SELECT rowid FROM search('cough')").all() == [(1,)]
    with pytest.raises(sa.exc.IntegrityError), store.write() as connection:
        connection.execute(files.insert().values(id=2, note_id=9))
    store.engine.dispose()
