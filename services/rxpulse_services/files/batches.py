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
from rxpulse_services.records.checks import Checks, UnusableReviewError, check_drug_name
from rxpulse_services.records.layout import Reading
from rxpulse_services.records.reader import ReadOptions, Rejected, ReviewFile
from rxpulse_services.records.review import Review
from rxpulse_services.reviews.identity import Record
from rxpulse_services.tables.opening import format_of
from rxpulse_services.tables.source import Source

_REJECTIONS_KEPT = 1000

_Rows = Iterator[tuple[int, Listing | None, Review] | Rejected]


class ImportOptions(ReadOptions):
    drug: Name | None = Field(None, description="The drug of rows that name none.")
    dataset: Name | None = Field(None, description="A data set for the rows, which then need no drug.")

    def drug_given(self) -> str | None:
        return self.drug

    def needs_drug_column(self) -> bool:
        return not (self.drug or self.dataset)


class Batch(NamedTuple):
    rows: list[tuple[Listing, Record]]
    share_read: float
    sheet: str | None = None


class ReadReport(BaseModel):
    rows: int = 0
    rejected: int = 0
    rejections: list[Rejected] = Field([], description=f"The first {_REJECTIONS_KEPT:,}.")
    reading: Reading
    warnings: list[str] = []


def read_batches(path: Path, options: ImportOptions, size: int) -> Iterator[Batch | ReadReport]:
    if format_of(source := Source(path)) == "html":
        report, checks = ReadReport(reading=Reading(source="webmd", scale=5)), Checks()
        yield Batch(list(_usable_rows(_saved_page(source, checks), None, report)), 1)
        report.warnings = checks.warnings()
        yield report
        return
    file = ReviewFile(path, options)
    report = ReadReport(reading=file.layout.reading())
    usable = _usable_rows(file.listed(), _default_listing(options), report)
    while rows := list(islice(usable, size)):
        yield Batch(rows, file.layout.table.share_read, report.reading.sheet)
    report.warnings = file.warnings()
    yield report


def _default_listing(options: ImportOptions) -> Listing | None:
    if options.drug:
        return product_listing(options.drug)
    return dataset_listing(options.dataset) if options.dataset else None


def _usable_rows(
    rows: _Rows, default: Listing | None, report: ReadReport
) -> Iterator[tuple[Listing, Record]]:
    usable = 0
    for row in rows:
        if not isinstance(row, Rejected):
            line, listing, review = row
            if listing := listing or default:
                usable += 1
                yield listing, Record.of(review)
                continue
            row = Rejected(line, "it names no drug")
        report.rejected += 1
        if report.rejected <= _REJECTIONS_KEPT:
            report.rejections.append(row)
    report.rows = usable + report.rejected


def _saved_page(source: Source, checks: Checks) -> _Rows:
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
    for number, review in enumerate(page.reviews, 1):
        try:
            yield number, listing_of(page, check_drug_name(page.name)), checks.check(review)
        except UnusableReviewError as error:
            yield Rejected(number, str(error))
