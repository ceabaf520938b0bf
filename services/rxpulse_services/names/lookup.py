"""Finding a drug by any of its names."""

from dataclasses import dataclass

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.tables.names import brands, listings
from rxpulse_services.names.ingredients import known_names, name_key, product_name
from rxpulse_services.names.mapping import look_up
from rxpulse_services.names.routes import ROUTES, route_of


class Drug(BaseModel):
    name: str
    products: list[str]
    routes: list[str] = Field(description="Those that the products' names state.")


@dataclass(frozen=True)
class Subject:
    """What a question is about: the listings of one drug, of several, or of all."""

    name: str
    listings: dict[int, str]

    @property
    def products(self) -> list[str]:
        return sorted({name_key(name): name for name in self.listings.values()}.values(), key=name_key)

    def described(self) -> Drug:
        routes = {route_of(name) for name in self.listings.values()}
        return Drug(name=self.name, products=self.products, routes=[r for r in ROUTES if r in routes])

    def listing_ids(self, product: str | None = None) -> list[int]:
        """All listings, or those of one product: its full name, or that name without its form."""
        if product is None:
            return list(self.listings)
        wanted = name_key(product)
        ids = [id_ for id_, name in self.listings.items() if wanted in _product_names(name)]
        if not ids:
            raise NotFoundError(f"{self.name} has no product {product!r}.", self.products)
        return ids


def _product_names(listing: str) -> set[str]:
    key = name_key(listing)
    return {key, key.removesuffix(" oral"), key.partition(" (")[0], product_name(listing)}


def find_drug(connection: Connection, name: str) -> Subject:
    drug = look_up(connection, name).drug
    if found := _listings_of(connection, drug):
        return Subject(drug, found)
    known = dict(
        connection.execute(select(listings.c.name, listings.c.drug).where(listings.c.drug != "")).all()
    )
    # A page's title, such as "Praluent (alirocumab)", names its drug too.
    for product, owner in known.items():
        if name_key(product) == name_key(name):
            return Subject(owner, _listings_of(connection, owner))
    if not known:
        raise NotFoundError("No drug has reviews yet. Import a file or scrape a drug first.")
    drugs = set(known.values())
    names = {*drugs, *connection.scalars(select(brands.c.name))}
    names |= {other for other, owner in known_names().items() if owner in drugs}
    raise NotFoundError.among(f"No reviews are stored for {name!r}.", drug, names)


def _listings_of(connection: Connection, drug: str) -> dict[int, str]:
    query = select(listings.c.id, listings.c.name).where(listings.c.drug == drug).order_by(listings.c.id)
    return dict(connection.execute(query).all())
