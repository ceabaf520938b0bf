"""Importing a file of reviews."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rxpulse_ml.progress import Progress, silent
from rxpulse_services.core.prefetch import prefetched
from rxpulse_services.db.bulk import refresh_statistics
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import review_listings, reviews
from rxpulse_services.files.batches import Batch, ImportOptions, ReadReport, read_batches
from rxpulse_services.names.listings import dataset_listing
from rxpulse_services.reviews.writer import ReviewWriter

_BATCH = 5000
_BYTES_WORTH_A_PROCESS = 8 * 2**20
_ROWS_PREVIEWED = 3


class ImportSummary(ReadReport):
    """rows = added + already_known + rejected."""

    added: int
    already_known: int


class ImportPreview(ReadReport):
    first_rows: list[dict[str, Any]]


def import_file(
    store: Store, path: Path, options: ImportOptions | None = None, progress: Progress = silent
) -> ImportSummary:
    """Store a table of reviews, or a WebMD page saved from a browser."""
    options = options or ImportOptions()
    writer = ReviewWriter(store, dataset_listing(options.dataset) if options.dataset else None)
    report = _read(path, options, progress, lambda batch: writer.write(batch.rows))
    if writer.tally.added > _BATCH:
        with store.write() as connection:
            refresh_statistics(connection, reviews, review_listings, listings)
    return ImportSummary(**dict(report), **asdict(writer.tally))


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
    large = path.is_file() and path.stat().st_size > _BYTES_WORTH_A_PROCESS
    items = prefetched(read_batches, path, options, _BATCH) if large else read_batches(path, options, _BATCH)
    while isinstance(item := next(items), Batch):
        progress(item.share_read, "reading reviews")
        take(item)
    return item
