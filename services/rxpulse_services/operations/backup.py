"""A whole store as one file, which restores into either database. That is also how a store moves."""

import shutil
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel
from sqlalchemy import Connection, NullPool, Table, create_engine, select, text

import rxpulse_migrations
from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.manifest import MANIFEST_FILE, read_manifest, verify_files
from rxpulse_ml.progress import Progress, silent
from rxpulse_services.core.errors import ConflictError
from rxpulse_services.core.settings import Settings
from rxpulse_services.db.bulk import refresh_statistics
from rxpulse_services.db.changes import begin_history
from rxpulse_services.db.engine import use_write_ahead_log
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.webhooks import webhooks
from rxpulse_services.facts.packing import pack_blocks
from rxpulse_services.jobs.pulse import is_ticking
from rxpulse_services.models.copies import local_folder
from rxpulse_services.models.registry import aggregate_model
from rxpulse_services.operations.dump import (
    count_rows,
    drop_tables,
    dump_table,
    load_table,
    refilling,
    stored_tables,
)
from rxpulse_services.startup import open_store
from rxpulse_services.tables.output import replacing

_CONTENTS = "backup.json"
_NOT_KEPT = ("alembic_version", "heartbeats", "asked_listings", "packed_blocks", "sessions", "word_postings")
# A store that has only been started has rows in these, and in those that migrations fill.
_FILLED_AT_START = ("aliases", "reader_versions")
_OWN_ROWS = {"models": "NOT shipped", "api_keys": "name <> 'first'"}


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
            rows={table.name: count_rows(connection, table) for table in tables},
            models=list(connection.scalars(text("SELECT version FROM models"))),
        )
        with zipfile.ZipFile(draft, "w") as archive:
            for index, table in enumerate(tables):
                progress(index / len(tables), f"saving {table.name}")
                with archive.open(f"{table.name}.parquet", "w", force_zip64=True) as file:
                    dump_table(connection, table, file)
            for version in contents.models:
                for name in _model_files(folder := local_folder(store, version)):
                    archive.write(folder / name, f"models/{version}/{name}")
            archive.writestr(_CONTENTS, contents.model_dump_json())
    return contents


def restore(settings: Settings, path: Path, progress: Progress = silent) -> Contents:
    """Into a store that holds nothing yet. All of the backup arrives, or none."""
    store = Store(settings)
    if is_ticking(store):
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
    store = open_store(settings)  # which also takes the models to the bucket
    with store.read() as connection:
        model = aggregate_model(connection)
    pack_blocks(store, model.id)
    return contents


def _tables(connection: Connection) -> list[Table]:
    return [table for table in stored_tables(connection) if table.name not in _NOT_KEPT]


def _model_files(folder: Path) -> list[str]:
    manifest = read_manifest(folder)[1]
    verify_files(folder, manifest)  # a backup of a damaged model would be a false comfort
    return [MANIFEST_FILE, *manifest.files]


def _clear_if_unused(connection: Connection) -> None:
    given = {*_FILLED_AT_START, *_filled_by_migrations()}
    used = [
        table.name
        for table in _tables(connection)
        if (table.name in _OWN_ROWS or table.name not in given)
        and connection.execute(select(table).where(text(_OWN_ROWS.get(table.name, "true"))).limit(1)).first()
    ]
    if used:
        raise ConflictError(f"This store is in use ({', '.join(used)}). Restore into an empty database.")
    drop_tables(connection)


def _filled_by_migrations() -> list[str]:
    with create_engine("sqlite://", poolclass=NullPool).begin() as connection:
        rxpulse_migrations.upgrade(connection)
        return [table.name for table in _tables(connection) if count_rows(connection, table)]


def _load(connection: Connection, folder: Path, contents: Contents, progress: Progress) -> None:
    """Into the schema that the backup was made from, which is then migrated."""
    rxpulse_migrations.upgrade(connection, contents.revision)
    tables = _tables(connection)
    with refilling(connection, tables):
        for index, table in enumerate(tables):
            progress(index / len(tables), f"restoring {table.name}")
            load_table(connection, table, folder / f"{table.name}.parquet")
            if count_rows(connection, table) != contents.rows[table.name]:
                raise ValueError(table.name)
    refresh_statistics(connection, *tables)
    rxpulse_migrations.upgrade(connection)
    begin_history(connection)
    # The original may still be running, and a copy must not post to its receivers unasked.
    connection.execute(webhooks.update().values(paused=True))
