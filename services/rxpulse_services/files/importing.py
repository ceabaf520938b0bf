"""Importing a file of reviews."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import Field

from rxpulse_ml.manifest import checksum
from rxpulse_ml.progress import Progress, silent
from rxpulse_services.core.prefetch import is_worth_a_process, prefetched
from rxpulse_services.db.bulk import refresh_statistics
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.imports import import_rows
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import review_listings, reviews
from rxpulse_services.files.batches import Batch, ImportOptions, ReadReport, read_batches
from rxpulse_services.names.listings import dataset_listing
from rxpulse_services.reviews.imports import NewImport, tries_at
from rxpulse_services.reviews.undoing import undo_import
from rxpulse_services.reviews.writer import ReviewWriter
from rxpulse_services.tables.names import upload_name

_BATCH = 5000
_ROWS_PREVIEWED = 3
_FEW_EDITS = 10


class ImportSummary(ReadReport):
    """rows = added + already_known + rejected."""

    import_id: int = Field(description="By which it can be undone.")
    added: int
    already_known: int
    updated: int = Field(description="Those of the known reviews that it edited.")
    replaced: list[int] = Field(description="Imports of the same table with other options, now undone.")


class ImportPreview(ReadReport):
    first_rows: list[dict[str, Any]]


def import_file(
    store: Store,
    path: Path,
    options: ImportOptions | None = None,
    progress: Progress = silent,
    name: str | None = None,
) -> ImportSummary:
    """Store a table of reviews, or a WebMD page saved from a browser. An upload has a `name` of its own."""
    options = options or ImportOptions()
    replaced: list[int] = []
    writer: ReviewWriter | None = None

    def store_batch(batch: Batch) -> None:
        nonlocal writer
        # Only now is it known that the file can be read, so a second try that fails leaves the first alone.
        if writer is None:
            new = _new_import(path, options, name, batch.sheet)
            replaced.extend(_undo_other_tries(store, new, progress))
            writer = ReviewWriter(store, new)
        writer.write(batch.rows)

    report = _read(path, options, progress, store_batch)
    writer = writer or ReviewWriter(store, _new_import(path, options, name, report.reading.sheet))
    writer.finish(report.rejected)
    tally = writer.tally
    if tally.added > _BATCH:
        with store.write() as connection:
            refresh_statistics(connection, reviews, review_listings, listings, import_rows)
    report.warnings += [
        f"This replaces import {id_}, which read the file with other options." for id_ in replaced
    ]
    if tally.updated > max(_FEW_EDITS, report.rows / 2) and not options.source:
        report.warnings.append(
            f"{tally.updated:,} stored reviews had the same ids and were taken to be edited. "
            f"If this file's ids are its own, undo import {writer.import_id} and name another source for it."
        )
    return ImportSummary(**dict(report), **asdict(tally), import_id=writer.import_id, replaced=replaced)


def _new_import(path: Path, options: ImportOptions, name: str | None, sheet: str | None) -> NewImport:
    return NewImport(
        "file",
        upload_name(name or path.name) or "upload",
        options.model_dump(mode="json", exclude_defaults=True, exclude={"sheet"})
        | ({"sheet": sheet} if sheet else {}),
        content=f"{checksum(path)} {sheet or ''}",
        own_ids=options.source is not None,
        dataset=dataset_listing(options.dataset) if options.dataset else None,
    )


def _undo_other_tries(store: Store, new: NewImport, progress: Progress) -> list[int]:
    with store.read() as connection:
        tries = tries_at(connection, new.content or "")
    others = [tried.id for tried in tries if tried.options != new.options]
    for tried in reversed(tries):
        if tried.id in others or tried.state == "undoing":
            undo_import(store, tried.id, progress=lambda _, doing: progress(0, doing))
    return others


def preview_file(
    path: Path, options: ImportOptions | None = None, progress: Progress = silent
) -> ImportPreview:
    """Read the whole file as an import would, and store nothing."""
    first: list[dict[str, Any]] = []

    def keep_first(batch: Batch) -> None:
        for listing, record in batch.rows[: _ROWS_PREVIEWED - len(first)]:
            first.append({"drug": listing.drug, **asdict(record.review)})

    report = _read(path, options or ImportOptions(), progress, keep_first)
    return ImportPreview(**dict(report), first_rows=first)


def _read(
    path: Path, options: ImportOptions, progress: Progress, take: Callable[[Batch], None]
) -> ReadReport:
    progress(0, "checking the file")
    large = is_worth_a_process(path)
    items = prefetched(read_batches, path, options, _BATCH) if large else read_batches(path, options, _BATCH)
    while isinstance(item := next(items), Batch):
        progress(item.share_read, "reading reviews")
        take(item)
    return item
