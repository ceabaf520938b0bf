"""Finding and listing drugs by name."""

from dataclasses import dataclass
from difflib import get_close_matches

from pydantic import BaseModel
from sqlalchemy import Connection, func, or_, select

from rxpulse_services.db.tables import brands, links_with_listings, listings, review_listings
from rxpulse_services.drugs.names import drug_name, known_names, name_key, product_name
from rxpulse_services.errors import NotFoundError
from rxpulse_services.paging import DEFAULT_LIMIT, Page, page_by_name
from rxpulse_services.store import Store


class Drug(BaseModel):
    name: str
    products: list[str]


class ListedDrug(Drug):
    reviews: int


@dataclass(frozen=True)
class FoundDrug:
    name: str
    listings: dict[int, str]

    @property
    def products(self) -> list[str]:
        return sorted({name_key(name): name for name in self.listings.values()}.values(), key=name_key)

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


def canonical_name(connection: Connection, name: str) -> str:
    """The drug that an ingredient, brand or product name stands for, whether or not it has reviews."""
    drug = drug_name(name)
    return connection.scalar(select(brands.c.drug).where(brands.c.name == drug)) or drug


def find_drug(connection: Connection, name: str) -> FoundDrug:
    drug = canonical_name(connection, name)
    if found := _listings_of(connection, drug):
        return FoundDrug(drug, found)
    known = dict(
        connection.execute(select(listings.c.name, listings.c.drug).where(listings.c.drug != "")).all()
    )
    # A page's title, such as "Praluent (alirocumab)", names its drug too.
    for product, owner in known.items():
        if name_key(product) == name_key(name):
            return FoundDrug(owner, _listings_of(connection, owner))
    if not known:
        raise NotFoundError("No drug has reviews yet. Import a file or scrape a drug first.")
    drugs = set(known.values())
    names = {*drugs, *connection.scalars(select(brands.c.name))}
    names |= {other for other, owner in known_names().items() if owner in drugs}
    close = [*get_close_matches(drug, names, 5, 0.7), *sorted(n for n in names if drug and drug in n)]
    raise NotFoundError(f"No reviews are stored for {name!r}.", list(dict.fromkeys(close))[:5])


def _listings_of(connection: Connection, drug: str) -> dict[int, str]:
    query = select(listings.c.id, listings.c.name).where(listings.c.drug == drug).order_by(listings.c.id)
    return dict(connection.execute(query).all())


def list_drugs(
    store: Store, q: str = "", limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> Page[ListedDrug]:
    """Drugs in alphabetical order, where the drug, a brand or a product contains `q`."""
    part = name_key(q)
    matches = or_(
        listings.c.drug.contains(part, autoescape=True),
        func.lower(listings.c.name).contains(part, autoescape=True),
        listings.c.drug.in_(select(brands.c.drug).where(brands.c.name.contains(part, autoescape=True))),
        listings.c.drug.in_({drug for name, drug in known_names().items() if part in name}),
    )
    with store.read() as connection:
        names = connection.scalars(select(listings.c.drug).where(listings.c.drug != "", matches).distinct())
        page = page_by_name(names.all(), str, limit, cursor)
        on_page = listings.c.drug.in_(page.items)
        counted = func.count(review_listings.c.review_id.distinct())
        query = select(listings.c.drug, counted).select_from(links_with_listings).where(on_page)
        counts = dict(connection.execute(query.group_by(listings.c.drug)).all())
        found = {name: FoundDrug(name, {}) for name in page.items}
        for row in connection.execute(select(listings).where(on_page).order_by(listings.c.id)):
            found[row.drug].listings[row.id] = row.name
    items = [
        ListedDrug(name=d.name, products=d.products, reviews=counts.get(d.name, 0)) for d in found.values()
    ]
    return Page(items=items, next_cursor=page.next_cursor)
