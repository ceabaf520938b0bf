"""Searching every byte that a store keeps."""

import io
import zipfile

import pyarrow.parquet

from rxpulse_services.operations.backup import back_up


def traces(store, word, backup):
    """The files of the data folder, and of a new backup, that hold the word. Compressed ones are opened."""
    back_up(store, backup)
    files = [backup, *(path for path in store.settings.data_dir.rglob("*") if path.is_file())]
    return [
        name
        for path in files
        for name, data in _opened(path.name, path.read_bytes())
        if word.encode() in data
    ]


def _opened(name, data):
    yield name, data
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                yield from _opened(member, archive.read(member))
    elif data.startswith(b"PAR1"):
        yield name, str(pyarrow.parquet.read_table(io.BytesIO(data)).to_pylist()).encode()
