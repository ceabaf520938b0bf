"""Reviews that another system adds, edits and erases under its own ids."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, time
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, ValidationError
from sqlalchemy import Connection, select, union
from typing_extensions import TypedDict

from rxpulse_ml.text.repair import printable
from rxpulse_services.core.errors import ForbiddenError, NotFoundError
from rxpulse_services.core.sources import source_named
from rxpulse_services.db.bulk import insert_rows, is_one_of
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.imports import import_rows, imports
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import corpus, review_versions, reviews
from rxpulse_services.facts.adverts import NOT_ERASED
from rxpulse_services.names.listings import Listing
from rxpulse_services.records.checks import MAX_ID_LENGTH, UnusableReviewError
from rxpulse_services.records.pushed import OwnId, PushReader
from rxpulse_services.reviews.erasing import erase, remember_erased
from rxpulse_services.reviews.identity import Authority, Origin, Record, Stored
from rxpulse_services.reviews.imports import NewImport, add_import, enter_listings
from rxpulse_services.reviews.loading import ImportRow, load, neighbours
from rxpulse_services.reviews.merging import Merger, Past
from rxpulse_services.reviews.purging import purge
from rxpulse_services.reviews.saving import as_saved, save

MAX_PUSHED = 1000  # in one call over HTTP, and in one transaction

Outcome = Literal["added", "updated", "unchanged", "rejected"]

_OWN_ID = TypeAdapter(OwnId)
_ERASED = "it was erased, and stays erased"


class PushResult(TypedDict):
    id: Annotated[str | int | None, Field(description="As it was sent.")]
    review_id: Annotated[int | None, Field(description="Null if it is rejected.")]
    outcome: Outcome
    error: Annotated[str | None, Field(description="Why it is rejected.")]


_Item = tuple[PushResult, Listing, Record]


def push_reviews(store: Store, source: str, items: Sequence[Any]) -> list[PushResult]:
    """In order. An item that cannot be stored fails alone, and repeating a call writes nothing."""
    source = source_named(source)
    reader, results, usable, last = PushReader(source), [], list[_Item](), {}
    for item in items:
        result = PushResult(id=_id_of(item), review_id=None, outcome="unchanged", error=None)
        results.append(result)
        try:
            listing, review = reader.read(item)
        except UnusableReviewError as error:
            _reject(result, str(error))
            continue
        usable.append((result, listing, Record.of(review)))
        last[review.site_id] = listing.key, review
    for result, listing, record in usable:
        # Applying both would edit the review back and forth with each repeat of the call.
        if (listing.key, record.review) != last[record.review.site_id]:
            _reject(result, "a later item has the same id, and replaces it")
    usable = [item for item in usable if not item[0]["error"]]
    for start in range(0, len(usable), MAX_PUSHED):
        with store.write() as connection:
            _store(connection, source, usable[start : start + MAX_PUSHED])
    return results


def erase_pushed(store: Store, source: str, own_id: str, within: Collection[str] | None = None) -> list[int]:
    """Returns the review's id, and those of the reposts that went with it. Repeating is harmless.

    With `within`, nothing is erased if that would reach a review of any other source.
    """
    source = source_named(source)
    with store.write() as connection:
        lock_corpus(connection)
        found = _known_as(connection, source, own_id)
        live = select(reviews.c.id).where(NOT_ERASED)
        erased = erase(connection, connection.scalars(live.where(reviews.c.id.in_(found))).all())
        if within is not None and _sources_of(connection, erased).difference(within):
            raise ForbiddenError(
                "Another source has this review or its text too, and would lose it. "
                "Nothing is erased: send this call with an admin key."
            )
    if not found:
        raise NotFoundError(f"The source {source!r} has no review {own_id[:MAX_ID_LENGTH]!r}.")
    purge(store, at_once=True)
    return erased or list(found)


def _store(connection: Connection, source: str, items: list[_Item]) -> None:
    last_id = lock_corpus(connection)
    ids, past = neighbours(connection, [record for _, _, record in items], by_id=True)
    known = load(connection, ids).reviews
    news, of_erased = _news(connection, items, known, past)
    if news:
        _merge(connection, source, news, known, past, last_id)
    for review_id, text in of_erased:
        remember_erased(connection, review_id, text)


def _merge(
    connection: Connection,
    source: str,
    items: list[_Item],
    known: dict[int, Stored],
    past: Past,
    last_id: int,
) -> None:
    entry = _todays_import(connection, source)
    before = as_saved(known.values())
    merger = Merger(Origin(entry.id, Authority.CALLER), known.values(), past, last_id)
    places = enter_listings(connection, entry.id, {listing.key: listing for _, listing, _ in reversed(items)})
    first, rows, taken, updated = entry.added + entry.already_known, list[ImportRow](), dict[Any, int](), 0
    for result, listing, record in items:
        if (own_id := record.review.site_id) not in taken:
            place, position = places[listing.key], first + len(rows)
            stored, version = merger.take(record, place, position)
            rows.append(ImportRow(entry.id, position, stored.id, place.listing_id, version))
            taken[own_id] = stored.id
            if (old := before.get(stored.id)) is None:
                result["outcome"] = "added"
            elif old.current != stored.current or set(old.places) != set(stored.places):
                result["outcome"], updated = "updated", updated + 1
        result["review_id"] = taken[own_id]
    save(connection, before, merger.reviews)
    insert_rows(connection, import_rows, ImportRow._fields, rows)
    connection.execute(corpus.update().values(last_review_id=merger.last_id))
    added = merger.last_id - last_id
    connection.execute(
        imports.update()
        .where(imports.c.id == entry.id)
        .values(
            added=entry.added + added,
            already_known=entry.already_known + len(rows) - added,
            updated=entry.updated + updated,
        )
    )


def _news(
    connection: Connection, items: list[_Item], known: dict[int, Stored], past: Past
) -> tuple[list[_Item], list[tuple[int, str]]]:
    """Answer the items that are erased or were pushed just so before.

    Returns the others, and the texts that were sent for erased reviews.
    """
    erased = {
        (record.review.source, record.review.site_id): stored
        for stored in known.values()
        if stored.erased
        for record in stored.records()
    }
    pushed = {
        (stored.current.review.source, stored.current.review.site_id): stored
        for stored in known.values()
        if stored.authority == Authority.CALLER
    }
    keys = is_one_of(connection, listings.c.key, {listing.key for _, listing, _ in items})
    listing_ids = dict(connection.execute(select(listings.c.key, listings.c.id).where(keys)).all())
    news, of_erased = [], []
    for result, listing, record in items:
        name = record.review.source, record.review.site_id
        if stored := erased.get(name):
            of_erased.append((stored.id, record.review.text))
            _reject(result, _ERASED)
        elif (
            (stored := pushed.get(name))
            and stored.current == record
            and any(place.listing_id == listing_ids.get(listing.key) for place in stored.places)
        ):
            result["review_id"] = stored.id
        elif past.erased and past.erased_review(record):
            _reject(result, f"its text is that of another review; {_ERASED}")
        else:
            news.append((result, listing, record))
    return news, of_erased


def _todays_import(connection: Connection, source: str) -> Any:
    """One import holds a source's pushes of a day, so that the list of imports stays short."""
    content = f"push {source}"
    query = select(imports).where(
        imports.c.content == content,
        imports.c.state == "finished",
        imports.c.created_at >= datetime.combine(now().date(), time.min, UTC),
    )
    if (entry := connection.execute(query).first()) is None:
        made = add_import(connection, NewImport("push", source, content=content), "finished")
        entry = connection.execute(select(imports).where(imports.c.id == made)).one()
    return entry


def _known_as(connection: Connection, source: str, own_id: str) -> Sequence[int]:
    """Also by an id that a file gave to a copy."""
    try:
        _OWN_ID.validate_python(own_id)
    except ValidationError:
        return []
    lookups = (
        select(id_).where(id_.table.c.site_id == own_id, id_.table.c.source == source)
        for id_ in (reviews.c.id, review_versions.c.review_id)
    )
    return connection.scalars(union(*lookups)).all()


def _sources_of(connection: Connection, ids: Collection[int]) -> set[str]:
    """Also those whose review a push has taken over."""
    lookups = (
        select(id_.table.c.source).where(is_one_of(connection, id_, ids))
        for id_ in (reviews.c.id, review_versions.c.review_id)
    )
    return set(connection.scalars(union(*lookups)))


def _id_of(item: Any) -> str | int | None:
    sent = item.get("id") if isinstance(item, dict) else None
    if isinstance(sent, float) and sent.is_integer():
        return int(sent)
    return printable(sent[:1000]) if isinstance(sent, str) else sent if type(sent) is int else None


def _reject(result: PushResult, reason: str) -> None:
    result["outcome"], result["error"] = "rejected", f"{reason}."
