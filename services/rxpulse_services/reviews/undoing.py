"""Taking an import back, so that the store is what the other imports alone would have made."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, exists, func, literal, select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.progress import Progress, silent
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.db.blocks import next_revision
from rxpulse_services.db.bulk import insert_rows, is_one_of, upsert
from rxpulse_services.db.changes import note_changes
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.imports import import_listings, import_rows, imports
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import (
    corpus,
    erasures,
    links_with_listings,
    review_listings,
    review_versions,
    reviews,
)
from rxpulse_services.db.tables.webmd import webmd_pages
from rxpulse_services.names.listings import Listing, ensure_listings
from rxpulse_services.reviews.fingerprints import Form
from rxpulse_services.reviews.identity import Authority, Origin
from rxpulse_services.reviews.imports import Import, NewImport, add_import, get_import
from rxpulse_services.reviews.loading import ONLY_ERASED, ImportRow, Loaded, load, neighbours, places_of
from rxpulse_services.reviews.merging import Merger, Past
from rxpulse_services.reviews.saving import as_saved, remove, save
from rxpulse_services.reviews.sets import listings_of_set

_BATCH = 5000

_ReviewId = Annotated[int, Field(ge=1, lt=2**31)]


class Part(Strict):
    """Narrows the undoing of an `earlier` import, which may hold many files."""

    drug: Name | None = Field(None, description="Only the reviews of this drug, collection or data set.")
    without_text: bool = Field(False, description="Only the reviews that were stored without a text.")
    first_review: _ReviewId | None = Field(None, description="Review ids rise in the order of storing.")
    last_review: _ReviewId | None = None


class Undone(BaseModel):
    id: int
    name: str
    removed: int = Field(0, description="Reviews that are gone.")
    kept: int = Field(0, description="Reviews that stay, because another import has them too.")

    @property
    def sentence(self) -> str:
        kept = f" {self.kept:,} stay, because another import has them too." if self.kept else ""
        return f"Undid import {self.id} ({self.name}): {self.removed:,} reviews are removed.{kept}"


def undo_import(
    store: Store, import_id: int, part: Part | None = None, progress: Progress = silent
) -> Undone:
    """Each batch is one transaction, so the same call finishes what a crash left."""
    entry, part = get_import(store, import_id), part or Part()
    done = Undone(id=entry.id, name=entry.name)
    if part.model_dump(exclude_defaults=True):
        targets = _split_off(store, entry, part)
    else:
        targets = [entry.id]
        with store.write() as connection:
            lock_corpus(connection)
            connection.execute(imports.update().where(imports.c.id == entry.id).values(state="undoing"))
    for target in targets:
        while _undo_batch(store, target, done):
            progress(min((done.removed + done.kept) / (entry.rows or 1), 1), f"undoing {entry.name}")
    return done


def _undo_batch(store: Store, import_id: int, done: Undone) -> bool:
    """False once the import is gone."""
    own = import_rows.c.import_id == import_id
    with store.write() as connection:
        last_id = lock_corpus(connection)
        first = select(import_rows.c.review_id).where(own).order_by(import_rows.c.position).limit(_BATCH)
        if not (ids := set(connection.scalars(first))):
            _forget_import(connection, import_id)
            return False
        erased = set(
            connection.scalars(
                select(erasures.c.review_id).where(is_one_of(connection, erasures.c.review_id, ids))
            )
        )
        # An erased review keeps its keys, whoever brought them. The sum keeps SQLite on the index of reviews.
        of_erased = is_one_of(connection, import_rows.c.review_id, erased)
        connection.execute(import_rows.delete().where(of_erased, import_rows.c.import_id + 0 == import_id))
        ids -= erased
        others = is_one_of(connection, import_rows.c.review_id, ids) & (import_rows.c.import_id != import_id)
        shared = set(connection.scalars(select(import_rows.c.review_id).where(others)))
        remove(connection, ids - shared)
        done.removed += len(ids - shared)
        if shared:
            _merge_again(connection, shared, import_id, last_id, done)
    return True


def _merge_again(connection: Connection, ids: set[int], without: int, last_id: int, done: Undone) -> None:
    """Replay the other imports' rows, since the undone ones may have joined or parted them."""
    loaded, past = _with_neighbours(connection, ids)
    before = as_saved(stored for stored in loaded.reviews.values() if not stored.erased)
    old_rows = [row for row in loaded.rows if row.review_id in before]
    places = places_of(connection, {row.listing_id for row in old_rows})
    merger, rows = Merger(Origin(0, Authority.FILE), (), Past(past.forms), last_id), set()
    for import_id, position, review_id, listing_id, version in old_rows:
        if import_id == without:
            continue
        if import_id != merger.matcher.origin.import_id:
            merger.matcher.begin(loaded.origins[import_id])
        take = merger.keep if import_id in loaded.earlier else merger.take
        stored, number = take(before[review_id].versions[version], places[listing_id], position, review_id)
        rows.add((import_id, position, stored.id, listing_id, number))
    _delete_rows(connection, (row for row in old_rows if row not in rows))
    save(connection, before, merger.reviews)
    insert_rows(connection, import_rows, ImportRow._fields, sorted(rows.difference(old_rows)))
    connection.execute(corpus.update().values(last_review_id=merger.last_id))
    vouched = {row.review_id for row in old_rows if row.import_id == without}
    done.kept += len(vouched & merger.reviews.keys())
    done.removed += len(before.keys() - merger.reviews.keys())


def _with_neighbours(connection: Connection, ids: set[int]) -> tuple[Loaded, Past]:
    """The reviews, and all that any chain of shared keys leads to."""
    whole = Loaded({}, [], {}, set())
    forms: dict[str, Sequence[Form]] = {}
    while ids:
        more = load(connection, ids)
        whole.reviews.update(more.reviews)
        whole.rows.extend(more.rows)
        whole.origins.update(more.origins)
        whole.earlier.update(more.earlier)
        live = (stored for stored in more.reviews.values() if not stored.erased)
        records = [record for stored in live for record in stored.records()]
        near, past = neighbours(connection, records)
        forms.update(past.forms)
        ids = near - whole.reviews.keys()
    whole.rows.sort(key=lambda row: (row.import_id not in whole.earlier, row))
    return whole, Past(forms)


def _delete_rows(connection: Connection, rows: Iterable[ImportRow]) -> None:
    positions: dict[int, list[int]] = {}
    for row in rows:
        positions.setdefault(row.import_id, []).append(row.position)
    for import_id, some in positions.items():
        chosen = import_rows.c.import_id == import_id, is_one_of(connection, import_rows.c.position, some)
        connection.execute(import_rows.delete().where(*chosen))


def _forget_import(connection: Connection, import_id: int) -> None:
    """With the listings that only it had made."""
    used = import_listings.delete().where(import_listings.c.import_id == import_id)
    ids = connection.scalars(used.returning(import_listings.c.listing_id)).all()
    connection.execute(imports.delete().where(imports.c.id == import_id))
    # The next scrape has to walk all pages again.
    connection.execute(webmd_pages.delete().where(is_one_of(connection, webmd_pages.c.listing_id, ids)))
    its, others = is_one_of(connection, listings.c.id, ids), import_listings.c.listing_id == listings.c.id
    _unlist_erased(connection, its & ~exists().where(others) & listings.c.drug.is_not(None))
    unlinked = ~exists().where(review_listings.c.listing_id == listings.c.id)
    connection.execute(listings.delete().where(its, unlinked, ~exists().where(others)))
    spelling = select(import_listings.c.name).where(others).order_by(import_listings.c.import_id).limit(1)
    name = spelling.scalar_subquery()
    respell = listings.update().where(its, listings.c.name != name).values(name=name)
    respelled = connection.scalars(respell.returning(listings.c.id)).all()
    under = is_one_of(connection, review_listings.c.listing_id, respelled)
    note_changes(connection, connection.scalars(select(review_listings.c.review_id).where(under)))
    next_revision(connection)


def _unlist_erased(connection: Connection, unused: ColumnElement[bool]) -> None:
    """Erased reviews must not keep a drug in the directory, yet a short one is recognised by its drug."""
    query = select(review_listings, listings.c.drug).select_from(links_with_listings)
    erased = erasures.c.review_id == review_listings.c.review_id
    for listing_id, review_id, drug in connection.execute(query.join(erasures, erased).where(unused)).all():
        key = ONLY_ERASED + drug
        hidden, _ = ensure_listings(connection, {key: Listing(key, drug, None)})[key]
        old = review_listings.c.listing_id == listing_id, review_listings.c.review_id == review_id
        connection.execute(review_listings.delete().where(*old))
        link = upsert(connection, review_listings).values(listing_id=hidden, review_id=review_id)
        connection.execute(link.on_conflict_do_nothing())


def _split_off(store: Store, entry: Import, part: Part) -> list[int]:
    """Move the chosen rows to an import of their own. Returns it, with any that a crash left."""
    if entry.kind != "earlier":
        raise InvalidInputError(f"Import {entry.id} can only be undone whole. Only an earlier one has parts.")
    chosen = [import_rows.c.import_id == entry.id, *_conditions(store, part)]
    content = f"part of {entry.id}"
    with store.write() as connection:
        lock_corpus(connection)
        whole = imports.c.id == entry.id
        own_ids = bool(connection.scalar(select(imports.c.own_ids).where(whole)))
        new = NewImport("earlier", entry.name, part.model_dump(exclude_defaults=True), content, own_ids)
        split = add_import(connection, new, "undoing")
        connection.execute(import_rows.update().where(*chosen).values(import_id=split))

        def listings_of(import_id: int) -> Any:
            used = select(import_rows.c.listing_id).where(import_rows.c.import_id == import_id)
            return import_listings.c.listing_id.in_(used)

        theirs = import_listings.c.import_id == entry.id
        moved = select(literal(split), import_listings.c.listing_id, import_listings.c.name)
        connection.execute(
            import_listings.insert().from_select(
                import_listings.c.keys(), moved.where(theirs, listings_of(split))
            )
        )
        connection.execute(import_listings.delete().where(theirs, ~listings_of(entry.id)))
        left = select(func.count(import_rows.c.review_id.distinct())).where(chosen[0]).scalar_subquery()
        connection.execute(imports.update().where(whole).values(added=left))
        return list(connection.scalars(select(imports.c.id).where(imports.c.content == content)))


def _conditions(store: Store, part: Part) -> list[ColumnElement[bool]]:
    review_id = import_rows.c.review_id
    found: list[ColumnElement[bool]] = []
    if part.drug:
        found.append(import_rows.c.listing_id.in_(listings_of_set(store, part.drug)))
    if part.first_review:
        found.append(review_id >= part.first_review)
    if part.last_review:
        found.append(review_id <= part.last_review)
    if part.without_text:
        first_versions = select(review_versions.c.review_id).where(
            review_versions.c.number == 0, review_versions.c.text_hash.is_(None)
        )
        found.append(review_id.in_(select(reviews.c.id).where(reviews.c.text == "").union(first_versions)))
    return found
