"""Searching every byte that a store keeps."""

import io
import zipfile
from pathlib import Path

import pyarrow.parquet

from rxpulse_services.operations.backup import back_up


def traces(store, word, backup):
    """The files of the data folder, the database and a new backup that hold the word, unpacked."""
    back_up(store, backup)
    files = [backup, *(path for path in store.settings.data_dir.rglob("*") if path.is_file())]
    files += postgres_files(store) if store.engine.dialect.name == "postgresql" else []
    return [
        name
        for path in files
        for name, data in _opened(path.name, path.read_bytes())
        if word.encode() in data
    ]


def postgres_files(store):
    """Of this database's tables, Postgres's own among them, and without its log."""
    with store.read() as connection:
        connection.exec_driver_sql("CHECKPOINT")
        query = "SELECT current_setting('data_directory'), 'base', oid::text FROM pg_database"
        folder = connection.exec_driver_sql(f"{query} WHERE datname = current_database()").one()
    return list(Path(*folder).iterdir())


def _opened(name, data):
    yield name, data
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                yield from _opened(member, archive.read(member))
    elif data.startswith(b"PAR1"):
        yield name, str(pyarrow.parquet.read_table(io.BytesIO(data)).to_pylist()).encode()
