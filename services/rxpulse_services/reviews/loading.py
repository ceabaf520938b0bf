"""Reading the stored reviews that records could be merged with. All of it needs the corpus lock."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, func, select, union

from rxpulse_services.db.bulk import is_one_of
from rxpulse_services.db.tables.imports import import_rows, imports
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import (
    corpus,
    erased_texts,
    erasures,
    review_listings,
    review_versions,
    reviews,
)
from rxpulse_services.records.review import REVIEW_FIELDS, Review
from rxpulse_services.reviews.fingerprints import form_of, parts_of, unrepaired
from rxpulse_services.reviews.identity import Authority, Origin, Place, Record, Stored, narrower_keys
from rxpulse_services.reviews.merging import Past

# Opens the key of a listing that no answer shows, and that only tells the drug of erased reviews.
ONLY_ERASED = "erased:"
RECORD_COLUMNS = ("text_hash", "match_key", *REVIEW_FIELDS)

_AUTHORITIES = {"file": Authority.NAMED_SOURCE, "push": Authority.CALLER}


class ImportRow(NamedTuple):
    import_id: int
    position: int
    review_id: int
    listing_id: int
    version: int


class Loaded(NamedTuple):
    reviews: dict[int, Stored]  # in the order of their first rows
    rows: list[ImportRow]  # in the order in which they were merged
    origins: dict[int, Origin]
    earlier: set[int]  # the imports that stand for what was stored before imports were recorded


def neighbours(
    connection: Connection, records: Sequence[Record], *, by_id: bool = False
) -> tuple[set[int], Past]:
    """The ids of all reviews that share a key with one of the records.

    With `by_id`, a review that has an id is found by that alone.
    """
    site_ids = {record.review.site_id for record in records} - {None}
    times = [record.review.posted_at for record in records if record.review.posted_at]
    untimed = [record.match_key for record in records if not record.review.posted_at]
    timed = [record.match_key for record in records if record.review.posted_at]
    any_version = select(review_versions.c.review_id).limit(1).scalar_subquery()
    first_erased = select(func.min(erasures.c.review_id)).scalar_subquery()
    state = select(corpus.c.last_earlier_id, any_version, first_erased)
    last_earlier, versioned, erased = connection.execute(state).one()

    lookups = []
    for id_ in (reviews.c.id, *([review_versions.c.review_id] if versioned else [])):
        table = id_.table
        if site_ids:
            lookups.append(select(id_).where(is_one_of(connection, table.c.site_id, site_ids)))
        by_content = select(id_).where(table.c.site_id.is_(None)) if by_id else select(id_)
        for column, values in ((table.c.posted_at, times), (table.c.match_key, untimed)):
            if values:
                lookups.append(by_content.where(is_one_of(connection, column, values)))
        if timed:  # where both have a time, it alone decides
            same_key = is_one_of(connection, table.c.match_key, timed)
            lookups.append(by_content.where(same_key, table.c.posted_at.is_(None)))

    past = Past()
    if last_earlier or erased:
        # A text that was erased before it could be repaired is known only in its old form.
        past.forms = _forms(records, with_unrepaired=bool(erased and erased <= last_earlier))
    if last_earlier and not by_id:
        lookups += _narrower(connection, records, past, last_earlier)
    if erased:
        hashes = {record.text_hash for record in records} - {None}
        hashes |= {form.hash for forms in past.forms.values() for form in forms if form.distinctive}
        known = select(erased_texts).where(is_one_of(connection, erased_texts.c.hash, hashes))
        past.erased = {(row.hash, row.kind): row.review_id for row in connection.execute(known)}
    found = set(connection.scalars(union(*lookups))) if lookups else set()
    return found | set(past.erased.values()), past


def _forms(records: Sequence[Record], *, with_unrepaired: bool) -> dict[str, Any]:
    texts = {record.review.text for record in records} - {""}
    others = ((text, parts_of(text) + (unrepaired(text) if with_unrepaired else [])) for text in texts)
    return {text: [*map(form_of, found)] for text, found in others if found}


def _narrower(connection: Connection, records: Sequence[Record], past: Past, last_earlier: int) -> list[Any]:
    keys = {
        key for record in records for key in narrower_keys(record, past.forms.get(record.review.text, ()))
    }
    # One with a time and no text is found by its time.
    unfound = reviews.c.posted_at.is_(None) | reviews.c.text_hash.is_not(None)
    same_key = is_one_of(connection, reviews.c.match_key, keys)
    return [select(reviews.c.id).where(same_key, unfound, reviews.c.id + 0 <= last_earlier)]


def load(connection: Connection, ids: Collection[int], claimant: int = 0) -> Loaded:
    """The reviews as the import `claimant` meets them."""
    if not ids:
        return Loaded({}, [], {}, set())
    versions = defaultdict(list)
    numbered = _records(review_versions, "review_id").order_by(*review_versions.primary_key)
    for id_, *values in connection.execute(
        numbered.where(is_one_of(connection, review_versions.c.review_id, ids))
    ):
        versions[id_].append(_record(*values))
    found = {}
    query = _records(reviews, "id", "verdict").where(is_one_of(connection, reviews.c.id, ids))
    for id_, verdict, *values in connection.execute(query).all():
        record = _record(*values)
        found[id_] = Stored(
            id_, record, tuple(versions.get(id_, (record,))), (0, id_), erased=verdict == "erased"
        )

    linked = select(review_listings).where(is_one_of(connection, review_listings.c.review_id, ids))
    links = connection.execute(linked).all()
    places = places_of(connection, {listing_id for listing_id, _ in links})
    for listing_id, review_id in links:
        found[review_id].places += (places[listing_id],)

    vouching = select(import_rows).where(is_one_of(connection, import_rows.c.review_id, ids))
    rows = [*map(ImportRow._make, connection.execute(vouching).all())]
    origins, earlier = _origins(connection, {row.import_id for row in rows})
    rows.sort(key=lambda row: (row.import_id not in earlier, row))
    for import_id, position, review_id, listing_id, version in reversed(rows):
        stored = found[review_id]
        stored.rank = import_id, position
        if stored.versions[version].review.site_id:
            stored.authority = max(stored.authority, origins[import_id].authority)
        if import_id in earlier:
            stored.earlier += (listing_id,)
        if import_id == claimant:
            stored.claimed_by, stored.claimed = claimant, (*stored.claimed, listing_id)
    return Loaded(dict(sorted(found.items(), key=lambda item: item[1].rank)), rows, origins, earlier)


def places_of(connection: Connection, listing_ids: Collection[int]) -> dict[int, Place]:
    query = select(listings.c.id, func.coalesce(listings.c.drug, listings.c.key))
    rows = connection.execute(query.where(is_one_of(connection, listings.c.id, listing_ids)))
    return {id_: Place(id_, drug.removeprefix(ONLY_ERASED)) for id_, drug in rows}


def origin_of(connection: Connection, entry: Any) -> Origin:
    """From a row of `imports`."""
    authority = _AUTHORITIES.get(entry.kind, Authority.SOURCE_ITSELF)
    dataset = places_of(connection, [entry.dataset_id])[entry.dataset_id] if entry.dataset_id else None
    return Origin(entry.id, authority if entry.own_ids else Authority.FILE, dataset)


def _origins(connection: Connection, import_ids: set[int]) -> tuple[dict[int, Origin], set[int]]:
    entries = connection.execute(select(imports).where(is_one_of(connection, imports.c.id, import_ids))).all()
    earlier = {entry.id for entry in entries if entry.kind == "earlier"}
    return {entry.id: origin_of(connection, entry) for entry in entries}, earlier


def _records(table: Table, *first: str) -> Any:
    return select(*(table.c[name] for name in (*first, *RECORD_COLUMNS)))


def _record(text_hash: int | None, match_key: int, *values: Any) -> Record:
    review = Review(*values)
    if kept := values[-1]:
        review.fields = json.loads(kept)
    return Record(review, text_hash, match_key)
