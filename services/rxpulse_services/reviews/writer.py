"""Storing the reviews of one import, each of them once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from rxpulse_services.core.errors import ConflictError
from rxpulse_services.db.bulk import insert_rows
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.imports import import_rows, imports
from rxpulse_services.db.tables.reviews import corpus
from rxpulse_services.names.listings import Listing, ensure_listings
from rxpulse_services.reviews.erasing import remember_erased
from rxpulse_services.reviews.identity import Origin, Place, Record, is_edit, shared_keys
from rxpulse_services.reviews.imports import NewImport, add_import, enter_listings, tries_at
from rxpulse_services.reviews.loading import ImportRow, load, neighbours, origin_of
from rxpulse_services.reviews.merging import Merger
from rxpulse_services.reviews.saving import as_saved, save


@dataclass
class Tally:
    added: int = 0
    already_known: int = 0
    updated: int = 0


class ReviewWriter:
    """Each batch is one transaction, and a second try at the same table goes on where the first broke off."""

    def __init__(self, store: Store, new: NewImport) -> None:
        self.tally = Tally()
        self._store, self._new = store, new
        self._position = 0
        with store.write() as connection:
            lock_corpus(connection)
            for tried in tries_at(connection, new.content) if new.content else ():
                if tried.state == "unfinished" and tried.options == new.options:
                    self.import_id = tried.id
                    return
            dataset = {new.dataset.key: new.dataset} if new.dataset else {}
            dataset_id = next((id_ for id_, _ in ensure_listings(connection, dataset).values()), None)
            self.import_id = add_import(connection, new, "unfinished", dataset_id)
            self.enter(connection, dataset)

    def write(self, incoming: Sequence[tuple[Listing, Record]]) -> None:
        this = imports.c.id == self.import_id
        with self._store.write() as connection:
            last_id = lock_corpus(connection)
            entry = connection.execute(select(imports).where(this, imports.c.state != "undoing")).first()
            if entry is None:
                raise ConflictError(f"Import {self.import_id} was undone while it ran.")
            position = entry.added + entry.already_known
            fresh = incoming[position - self._position :]
            added, updated = self._merge(connection, origin_of(connection, entry), fresh, position, last_id)
            connection.execute(
                imports.update()
                .where(this)
                .values(
                    added=entry.added + added,
                    already_known=entry.already_known + len(fresh) - added,
                    updated=entry.updated + updated,
                )
            )
        self._position += len(incoming)
        self.tally.added += added
        self.tally.already_known += len(incoming) - added
        self.tally.updated += updated

    def finish(self, rejected: int = 0) -> None:
        this, finish = imports.c.id == self.import_id, imports.update().where(imports.c.state == "unfinished")
        with self._store.write() as connection:
            lock_corpus(connection)
            connection.execute(finish.where(this).values(state="finished", rejected=rejected))
            if self._new.kind == "scrape":  # it has gone on where those broke off
                same = imports.c.kind == "scrape", imports.c.name == self._new.name
                connection.execute(finish.where(*same).values(state="finished"))

    def _merge(
        self,
        connection: Connection,
        origin: Origin,
        incoming: Sequence[tuple[Listing, Record]],
        first: int,
        last_id: int,
    ) -> tuple[int, int]:
        """Returns how many reviews were added, and how many edited."""
        # Backwards, so that a listing is spelled as in its first row.
        places = self.enter(connection, {listing.key: listing for listing, _ in reversed(incoming)})
        records = [record for _, record in incoming]
        ids, past = neighbours(connection, records)
        known = load(connection, ids, self.import_id).reviews.values()
        before, merger, rows = as_saved(known), Merger(origin, known, past, last_id), []
        shared = shared_keys([*records, *(record for stored in known for record in stored.records())])
        plain, also = [], [origin.dataset.listing_id] if origin.dataset else []
        for position, (listing, record) in enumerate(incoming, first):
            place = places[listing.key]
            if merger.is_stranger(record, shared):
                # Most rows share no key with any other, and are spared the matching.
                id_, version = merger.new_id(), 0
                plain.append((id_, record, {place[0], *also}))
            else:
                stored, version = merger.take(record, place, position)
                id_ = stored.id
            rows.append((self.import_id, position, id_, place[0], version))
        save(connection, before, merger.reviews, plain)
        for stored, record in merger.erased_copies:
            remember_erased(connection, stored.id, record.review.text)
        insert_rows(connection, import_rows, ImportRow._fields, rows)
        connection.execute(corpus.update().values(last_review_id=merger.last_id))
        edited = sum(is_edit(old.current, merger.reviews[id_].current) for id_, old in before.items())
        return merger.last_id - last_id, edited

    def enter(self, connection: Connection, wanted: Mapping[str, Listing]) -> dict[str, Place]:
        return enter_listings(connection, self.import_id, wanted)
