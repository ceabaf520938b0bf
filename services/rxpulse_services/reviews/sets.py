"""Named sets of stored reviews: a collection, a data set or a drug."""

from sqlalchemy import Connection, select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.names import listings
from rxpulse_services.names.collections import list_collections
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.names.listings import dataset_listing
from rxpulse_services.names.lookup import find_drug
from rxpulse_services.names.mapping import look_up


def listings_of_set(store: Store, name: str) -> list[int]:
    kind, _, rest = name.partition(":")
    kinds, name = ({kind}, rest) if kind in ("collection", "dataset") else ({"collection", "dataset"}, name)
    collection = next((c for c in list_collections(store) if c.name == name_key(name)), None)
    with store.read() as connection:
        dataset = connection.scalar(select(listings.c.id).where(listings.c.key == dataset_listing(name).key))
        found = {}
        if dataset and "dataset" in kinds:
            found["dataset"] = [dataset]
        if collection and "collection" in kinds:
            found["collection"] = _listings_of_drugs(connection, collection.drugs)
        if len(found) == 2:
            raise InvalidInputError(
                f"{name!r} could mean collection:{name} or dataset:{name}. Write one of those."
            )
        if not found and len(kinds) == 1:
            raise NotFoundError(f"There is no {kind} {name!r}.")
        ids = next(iter(found.values())) if found else find_drug(connection, name).listing_ids()
    if not ids:
        raise NotFoundError(f"No drug of the collection {name} has reviews yet. Import or scrape some.")
    return ids


def _listings_of_drugs(connection: Connection, names: list[str]) -> list[int]:
    drugs = {look_up(connection, name).drug for name in names}
    return list(connection.scalars(select(listings.c.id).where(listings.c.drug.in_(drugs))))
