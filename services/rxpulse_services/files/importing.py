"""Importing a file of reviews."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.progress import Progress, silent
from rxpulse_services.db.bulk import refresh_statistics
from rxpulse_services.db.tables import listings, review_listings, reviews
from rxpulse_services.drugs.listings import dataset_listing, product_listing
from rxpulse_services.errors import ScrapeError
from rxpulse_services.files.formats.source import Source
from rxpulse_services.files.reader import Reading, ReadOptions, Rejected, ReviewFile
from rxpulse_services.files.tables import format_of
from rxpulse_services.reviews.filters import Name
from rxpulse_services.reviews.review import Listing, Review
from rxpulse_services.reviews.writer import ReviewWriter
from rxpulse_services.store import Store

_BATCH = 5000
_REJECTIONS_KEPT = 1000
_ROWS_PREVIEWED = 3


class ImportOptions(ReadOptions):
    drug: Name | None = Field(None, description="The drug of rows that name none.")
    dataset: Name | None = Field(None, description="A data set for the rows, which then need no drug.")


class _Outcome(BaseModel):
    rows: int
    rejected: int
    rejections: list[Rejected] = Field(description=f"The first {_REJECTIONS_KEPT:,}.")
    reading: Reading
    warnings: list[str]


class ImportSummary(_Outcome):
    """rows = added + already_known + rejected."""

    added: int
    already_known: int


class ImportPreview(_Outcome):
    first_rows: list[dict[str, Any]]


def import_file(
    store: Store, path: Path, options: ImportOptions | None = None, progress: Progress = silent
) -> ImportSummary:
    """Store a table of reviews, or a WebMD page saved from a browser."""
    progress(0, "checking the file")
    options = options or ImportOptions()
    rows = _Rows(path, options)
    writer = ReviewWriter(store, dataset_listing(options.dataset) if options.dataset else None)
    # While the database takes one batch, the next is read.
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: None)
        for batch in rows.batches(progress, "storing reviews"):
            writing.result()
            writing = pool.submit(writer.write, batch)
        writing.result()
    if writer.tally.added > _BATCH:
        with store.write() as connection:
            refresh_statistics(connection, reviews, review_listings, listings)
    return ImportSummary(**rows.outcome(), **vars(writer.tally))


def preview_file(
    path: Path, options: ImportOptions | None = None, progress: Progress = silent
) -> ImportPreview:
    """Read the whole file as an import would, and store nothing."""
    rows, first = _Rows(path, options or ImportOptions()), list[dict[str, Any]]()
    for batch in rows.batches(progress, "reading rows"):
        first = first or [
            {"drug": listing.drug, **asdict(review)} for listing, review in batch[:_ROWS_PREVIEWED]
        ]
    return ImportPreview(**rows.outcome(), first_rows=first)


class _Rows:
    """A file's usable reviews under their listings, with an account of the rest."""

    def __init__(self, path: Path, options: ImportOptions) -> None:
        self._count, self._rejected, self._rejections = 0, 0, list[Rejected]()
        self._file: ReviewFile | None = None
        self._usable: Iterator[tuple[Listing, Review]]
        if format_of(source := Source(path)) == "html":
            self._usable = _saved_page(source)
            return
        self._file = ReviewFile(path, options)
        if options.drug or options.dataset:
            default = (
                product_listing(options.drug) if options.drug else dataset_listing(options.dataset or "")
            )
        elif "drug" in self._file.places:
            default = None
        else:
            raise InvalidInputError(
                "The file has no drug column. Name the drug with --drug, "
                "or keep the rows for training and evaluation only with --dataset NAME."
            )
        self._usable = self._listed(self._file, default)

    def batches(self, progress: Progress, step: str) -> Iterator[list[tuple[Listing, Review]]]:
        while batch := list(islice(self._usable, _BATCH)):
            self._count += len(batch)
            progress(self._file.table.share_read if self._file else 1, step)
            yield batch

    def outcome(self) -> dict[str, Any]:
        return {
            "rows": self._count + self._rejected,
            "rejected": self._rejected,
            "rejections": self._rejections,
            "reading": self._file.reading() if self._file else Reading(source="webmd", scale=5),
            "warnings": self._file.warnings() if self._file else [],
        }

    def _listed(self, file: ReviewFile, default: Listing | None) -> Iterator[tuple[Listing, Review]]:
        for row in file:
            if not isinstance(row, Rejected):
                line, drug, review = row
                if listing := product_listing(drug) if drug else default:
                    yield listing, review
                    continue
                row = Rejected(line, "it names no drug")
            self._rejected += 1
            if self._rejected <= _REJECTIONS_KEPT:
                self._rejections.append(row)


def _saved_page(source: Source) -> Iterator[tuple[Listing, Review]]:
    from rxpulse_services.webmd.client import MAX_BODY_BYTES
    from rxpulse_services.webmd.naming import listing_of
    from rxpulse_services.webmd.parser import parse_page

    with source.open() as content:
        html = content.read(MAX_BODY_BYTES + 1)
    if len(html) > MAX_BODY_BYTES:
        raise InvalidInputError(f'The page is over {MAX_BODY_BYTES >> 20} MB. Save it as "HTML only".')
    try:
        page = parse_page(html.decode(errors="replace"))
    except ScrapeError as error:
        raise InvalidInputError(str(error)) from None
    return ((listing_of(page, page.name), review) for review in page.reviews)
