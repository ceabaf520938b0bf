"""A file as batches of reviews under their listings, followed by a report of the reading."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import ScrapeError
from rxpulse_services.core.fields import Name
from rxpulse_services.names.listings import Listing, dataset_listing, product_listing
from rxpulse_services.records.reader import Reading, ReadOptions, Rejected, ReviewFile
from rxpulse_services.reviews.identity import Record
from rxpulse_services.tables.opening import format_of
from rxpulse_services.tables.source import Source

_REJECTIONS_KEPT = 1000


class ImportOptions(ReadOptions):
    drug: Name | None = Field(None, description="The drug of rows that name none.")
    dataset: Name | None = Field(None, description="A data set for the rows, which then need no drug.")


class Batch(NamedTuple):
    rows: list[tuple[Listing, Record]]
    share_read: float


class ReadReport(BaseModel):
    rows: int = 0
    rejected: int = 0
    rejections: list[Rejected] = Field([], description=f"The first {_REJECTIONS_KEPT:,}.")
    reading: Reading
    warnings: list[str] = []


def read_batches(path: Path, options: ImportOptions, size: int) -> Iterator[Batch | ReadReport]:
    if format_of(source := Source(path)) == "html":
        rows = _saved_page(source)
        yield Batch(rows, 1)
        yield ReadReport(rows=len(rows), reading=Reading(source="webmd", scale=5))
        return
    file = ReviewFile(path, options)
    report = ReadReport(reading=file.reading())
    usable = _usable_rows(file, _default_listing(file, options), report)
    while rows := list(islice(usable, size)):
        report.rows += len(rows)
        yield Batch(rows, file.table.share_read)
    report.rows += report.rejected
    report.warnings = file.warnings()
    yield report


def _default_listing(file: ReviewFile, options: ImportOptions) -> Listing | None:
    if options.drug:
        return product_listing(options.drug)
    if options.dataset:
        return dataset_listing(options.dataset)
    if "drug" not in file.places:
        raise InvalidInputError(
            "The file has no drug column. Name the drug with --drug, "
            "or keep the rows for training and evaluation only with --dataset NAME."
        )
    return None


def _usable_rows(
    file: ReviewFile, default: Listing | None, report: ReadReport
) -> Iterator[tuple[Listing, Record]]:
    for row in file:
        if not isinstance(row, Rejected):
            line, drug, review = row
            if listing := product_listing(drug) if drug else default:
                yield listing, Record.of(review)
                continue
            row = Rejected(line, "it names no drug")
        report.rejected += 1
        if report.rejected <= _REJECTIONS_KEPT:
            report.rejections.append(row)


def _saved_page(source: Source) -> list[tuple[Listing, Record]]:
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
    return [(listing_of(page, page.name), Record.of(review)) for review in page.reviews]
