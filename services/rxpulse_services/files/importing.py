"""Importing a file of reviews."""

from pathlib import Path

from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.progress import Progress, silent
from rxpulse_services.db.bulk import refresh_statistics
from rxpulse_services.db.tables import listings, review_listings, reviews
from rxpulse_services.drugs.listings import dataset_listing, product_listing
from rxpulse_services.files.reader import ReadOptions, Rejected, ReviewFile
from rxpulse_services.reviews.filters import Name
from rxpulse_services.reviews.review import Listing, Review
from rxpulse_services.reviews.writer import ReviewWriter
from rxpulse_services.store import Store

_BATCH = 5000
_REJECTIONS_KEPT = 1000


class ImportOptions(ReadOptions):
    drug: Name | None = Field(None, description="The drug of rows that name none.")
    dataset: Name | None = Field(None, description="The data set for rows without a drug.")


class ImportSummary(BaseModel):
    rows: int = Field(description="added + already_known + rejected.")
    added: int
    already_known: int
    rejected: int
    rejections: list[Rejected] = Field(description=f"The first {_REJECTIONS_KEPT:,}.")
    columns: dict[str, str] = Field(description="The heading that each field was read from.")
    scale: int
    warnings: list[str]


def import_file(
    store: Store, path: Path, options: ImportOptions | None = None, progress: Progress = silent
) -> ImportSummary:
    options = options or ImportOptions()
    progress(0, "checking the file")
    file = ReviewFile(path, options)
    default = None
    if options.drug:
        default = product_listing(options.drug)
    elif options.dataset:
        default = dataset_listing(options.dataset)
    elif "drug" not in file.places:
        raise InvalidInputError(
            "The file has no drug column. Name the drug with --drug, "
            "or keep the rows for training and evaluation only with --dataset NAME."
        )

    writer = ReviewWriter(store)
    batch: list[tuple[Listing, Review]] = []
    rejected, rejections = 0, list[Rejected]()
    for row in file:
        if not isinstance(row, Rejected):
            line, drug, review = row
            if listing := product_listing(drug) if drug else default:
                batch.append((listing, review))
            else:
                row = Rejected(line, "it names no drug")
        if isinstance(row, Rejected):
            rejected += 1
            if rejected <= _REJECTIONS_KEPT:
                rejections.append(row)
        elif len(batch) == _BATCH:
            progress(file.table.share_read, "storing reviews")
            writer.write(batch)
            batch = []
    writer.write(batch)
    if writer.tally.added > _BATCH:
        with store.write() as connection:
            refresh_statistics(connection, reviews, review_listings, listings)

    warnings = [
        f"{n:,} {field} values were not understood and count as unknown."
        for field, n in file.unrecognised.items()
    ]
    if "text" not in file.places:
        warnings.append("No text column was found; name one with --column text=NAME.")
    return ImportSummary(
        rows=writer.tally.added + writer.tally.already_known + rejected,
        added=writer.tally.added,
        already_known=writer.tally.already_known,
        rejected=rejected,
        rejections=rejections,
        columns={field: file.table.header[place] for field, place in file.places.items()},
        scale=file.scale,
        warnings=warnings,
    )
