"""Listings: the names that reviews appear under, and the drug each belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import Connection, select

from rxpulse_services.db.bulk import is_one_of
from rxpulse_services.db.tables.names import listings
from rxpulse_services.names.built_in import built_in_version
from rxpulse_services.names.ingredients import drug_name, name_key
from rxpulse_services.names.mapping import product_key, resolve

DATASET_PREFIX = "dataset:"  # opens a data set's key


@dataclass(frozen=True)
class Listing:
    """A name that reviews appear under."""

    key: str
    name: str
    drug: str | None  # None for a data set


@lru_cache(maxsize=20_000)
def product_listing(name: str, ingredient: str | None = None) -> Listing:
    """A file that has both gives its brand as the name, and its ingredient as the drug."""
    key, drug = product_key(name), drug_name(name)
    if ingredient and drug_name(ingredient) != drug:
        # One brand, such as "Unisom" or "Generic", may be sold with different ingredients.
        key, drug = f"{key}:{name_key(ingredient)}", drug_name(ingredient)
    return Listing(key, " ".join(name.split()), drug)


def dataset_listing(name: str) -> Listing:
    return Listing(DATASET_PREFIX + name_key(name), " ".join(name.split()), None)


def ensure_listings(connection: Connection, wanted: Mapping[str, Listing]) -> dict[str, tuple[int, str]]:
    """For each key, the listing's id and its drug (for a data set, the key). Needs the corpus lock."""
    query = select(listings).where(is_one_of(connection, listings.c.key, wanted))
    rows = connection.execute(query).all()
    present = {row.key for row in rows}
    if new := [listing for key, listing in wanted.items() if key not in present]:
        products = [listing for listing in new if listing.drug]
        resolved = resolve(connection, [(listing.name, listing.drug or "") for listing in products])
        drugs = {listing.key: found.drug for listing, found in zip(products, resolved, strict=True)}
        connection.execute(
            listings.insert().values(names_version=built_in_version()),
            [{"key": n.key, "name": n.name, "stated_drug": n.drug, "drug": drugs.get(n.key)} for n in new],
        )
        rows = connection.execute(query).all()
    return {row.key: (row.id, row.drug or row.key) for row in rows}
