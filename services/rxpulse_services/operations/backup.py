"""A whole store as one file, which restores into either database. That is also how a store moves."""

import json
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import BaseModel
from sqlalchemy import JSON, Connection, MetaData, Table, func, select, text

import rxpulse_migrations
from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.manifest import MANIFEST_FILE, read_manifest, verify_files
from rxpulse_ml.progress import Progress, silent
from rxpulse_services.core.errors import ConflictError
from rxpulse_services.core.settings import Settings
from rxpulse_services.db.bulk import insert_rows, refresh_statistics
from rxpulse_services.db.engine import use_write_ahead_log
from rxpulse_services.db.store import Store
from rxpulse_services.facts.packing import pack_blocks
from rxpulse_services.jobs.pulse import is_ticking
from rxpulse_services.models.registry import aggregate_model
from rxpulse_services.startup import open_store
from rxpulse_services.tables import writing
from rxpulse_services.tables.output import replacing

_CONTENTS = "backup.json"
_NOT_KEPT = ("alembic_version", "packed_blocks", "sessions")
# A store that has only been started has rows in these and no others.
_MADE_AT_START = (*_NOT_KEPT, "corpus", "webmd_throttle", "models", "aliases", "api_keys")


class Contents(BaseModel):
    revision: str
    rows: dict[str, int]
    models: list[str]


def back_up(store: Store, path: Path, progress: Progress = silent) -> Contents:
    """The service may keep running: the file holds one moment."""
    with replacing(path) as draft, store.read_one_moment() as connection:
        draft.touch(mode=0o600)
        tables = _tables(connection)
        contents = Contents(
            revision=rxpulse_migrations.HEAD,
            rows={
                t.name: connection.execute(select(func.count()).select_from(t)).scalar_one() for t in tables
            },
            models=list(connection.scalars(text("SELECT version FROM models"))),
        )
        with zipfile.ZipFile(draft, "w") as archive:
            for index, table in enumerate(tables):
                progress(index / len(tables), f"saving {table.name}")
                with archive.open(f"{table.name}.parquet", "w", force_zip64=True) as file:
                    file.writelines(writing.encode(_rows_of(connection, table), "parquet"))
            for version in contents.models:
                for name in _model_files(store.model_folder(version)):
                    archive.write(store.model_folder(version) / name, f"models/{version}/{name}")
            archive.writestr(_CONTENTS, contents.model_dump_json())
    return contents


def restore(settings: Settings, path: Path, progress: Progress = silent) -> Contents:
    """Into a store that holds nothing yet. All of the backup arrives, or none."""
    store = Store(settings)
    if is_ticking(settings):
        raise ConflictError("The service is running on this store. Stop it, and restore half a minute later.")
    try:
        with zipfile.ZipFile(path) as archive, TemporaryDirectory(dir=settings.data_dir) as folder:
            contents = Contents.model_validate_json(archive.read(_CONTENTS))
            if contents.revision > rxpulse_migrations.HEAD:
                raise ConflictError("The backup was made by a newer RxPulse. Upgrade this install.")
            archive.extractall(folder)  # which checks each file's checksum, and keeps it inside the folder
            use_write_ahead_log(store.engine)
            with store.write() as connection:
                _clear_if_unused(connection)
                _load(connection, Path(folder), contents, progress)
                for staged in Path(folder, "models").iterdir():
                    shutil.copytree(staged, store.model_folder(read_manifest(staged)[0]), dirs_exist_ok=True)
    except (zipfile.BadZipFile, KeyError, ValueError, FileNotFoundError, EOFError, RuntimeError):
        raise InvalidInputError(f"{path} is not a whole RxPulse backup. Copy it again.") from None
    store = open_store(settings)
    with store.read() as connection:
        model = aggregate_model(connection)
    pack_blocks(store, model.id)
    return contents


def _tables(connection: Connection) -> list[Table]:
    """As the database has them, so that a backup of an older schema loads into that schema."""
    (found := MetaData()).reflect(connection)
    return [table for table in found.sorted_tables if table.name not in _NOT_KEPT]


def _rows_of(connection: Connection, table: Table) -> writing.Table:
    nested = [isinstance(column.type, JSON) for column in table.c]
    kinds = {
        column.name: str if inner else column.type.python_type
        for column, inner in zip(table.c, nested, strict=True)
    }
    rows: Any = connection.execute(select(table).execution_options(yield_per=5000))
    if any(nested):
        rows = ([json.dumps(v) if inner else v for v, inner in zip(row, nested, strict=True)] for row in rows)
    return writing.Table(kinds, rows)


def _model_files(folder: Path) -> list[str]:
    manifest = read_manifest(folder)[1]
    verify_files(folder, manifest)  # a backup of a damaged model would be a false comfort
    return [MANIFEST_FILE, *manifest.files]


def _clear_if_unused(connection: Connection) -> None:
    (found := MetaData()).reflect(connection)
    used = [
        t.name
        for t in found.sorted_tables
        if t.name not in _MADE_AT_START and connection.execute(select(t).limit(1)).first()
    ]
    for name, own in (("models", "NOT shipped"), ("api_keys", "name <> 'first'")):
        if name in found.tables and connection.execute(select(found.tables[name]).where(text(own))).first():
            used.append(name)
    if used:
        raise ConflictError(f"This store is in use ({', '.join(used)}). Restore into an empty database.")
    found.drop_all(connection)


def _load(connection: Connection, folder: Path, contents: Contents, progress: Progress) -> None:
    rxpulse_migrations.upgrade(connection, contents.revision)
    tables = _tables(connection)
    for index, table in enumerate(tables):
        progress(index / len(tables), f"restoring {table.name}")
        connection.execute(table.delete())  # the rows that a migration makes
        nested = [column.name for column in table.c if isinstance(column.type, JSON)]
        for batch in _batches(folder / f"{table.name}.parquet"):
            if nested:
                rows = [row | {name: json.loads(row[name]) for name in nested} for row in batch.to_pylist()]
                connection.execute(table.insert(), rows)
            else:
                insert_rows(
                    connection, table, batch.schema.names, [*zip(*batch.to_pydict().values(), strict=True)]
                )
        if (
            connection.execute(select(func.count()).select_from(table)).scalar_one()
            != contents.rows[table.name]
        ):
            raise ValueError(table.name)
        if connection.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            connection.execute(select(func.setval(sequence, func.max(serial))))
    rxpulse_migrations.upgrade(connection)
    refresh_statistics(connection, *tables)


def _batches(path: Path) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        yield from file.iter_batches(5000)
