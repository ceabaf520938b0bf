"""Named sets of stored reviews: a collection, a data set or any subject."""

from sqlalchemy import select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.names import listings
from rxpulse_services.names.collections import find_collection
from rxpulse_services.names.listings import dataset_listing
from rxpulse_services.names.lookup import find_subject


def listings_of_set(store: Store, name: str) -> list[int]:
    """Here a collection outranks a drug of its name."""
    kind, _, rest = name.partition(":")
    kinds, name = ({kind}, rest) if kind in ("collection", "dataset") else ({"collection", "dataset"}, name)
    with store.read() as connection:
        named = select(listings.c.id).where(listings.c.key == dataset_listing(name).key)
        dataset = connection.scalar(named) if "dataset" in kinds else None
        collection = find_collection(connection, name) if "collection" in kinds else None
        if dataset and collection:
            raise InvalidInputError(
                f"{name!r} could mean collection:{name} or dataset:{name}. Write one of those."
            )
        if dataset:
            return [dataset]
        if not collection and len(kinds) == 1:
            raise NotFoundError(f"There is no {kind} {name!r}.")
        return find_subject(connection, f"collection:{name}" if collection else name).listing_ids()
