"""Listings: the names that reviews appear under, and the drug each belongs to."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from sqlalchemy import Connection, select

from rxpulse_services.db.bulk import is_one_of, upsert
from rxpulse_services.db.tables import brands, listings
from rxpulse_services.drugs.names import drug_name, known_names, name_key
from rxpulse_services.reviews.review import Listing


@lru_cache(maxsize=20_000)
def product_listing(name: str) -> Listing:
    return Listing(f"product:{name_key(name)}", " ".join(name.split()), drug_name(name))


def dataset_listing(name: str) -> Listing:
    return Listing(f"dataset:{name_key(name)}", " ".join(name.split()), None)


def ensure_listings(connection: Connection, wanted: Mapping[str, Listing]) -> dict[str, tuple[int, str]]:
    """For each key, the listing's id and its drug (for a data set, the key). Needs the corpus lock."""
    query = select(listings).where(is_one_of(connection, listings.c.key, wanted))
    rows = connection.execute(query).all()
    present = {row.key for row in rows}
    if new := [listing for key, listing in wanted.items() if key not in present]:
        named = is_one_of(connection, brands.c.name, {listing.drug for listing in new} - {None})
        ingredient = {row.name: row.drug for row in connection.execute(select(brands).where(named))}
        connection.execute(
            listings.insert(),
            [{"key": n.key, "name": n.name, "drug": ingredient.get(n.drug, n.drug)} for n in new],
        )
        rows = connection.execute(query).all()
    return {row.key: (row.id, row.drug or row.key) for row in rows}


def learn_brands(connection: Connection, names: Iterable[str], drug: str) -> None:
    """File the given brands under their ingredient from now on. Needs the corpus lock."""
    # The built-in table outranks a page, whose title may list anything.
    for name in {drug_name(name) for name in names} - {drug, *known_names()}:
        statement = upsert(connection, brands).values(name=name, drug=drug).on_conflict_do_nothing()
        if connection.execute(statement.returning(brands.c.name)).first():
            connection.execute(listings.update().where(listings.c.drug == name).values(drug=drug))
