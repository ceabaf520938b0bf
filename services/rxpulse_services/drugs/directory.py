"""Listing the drugs that have reviews."""

from collections import Counter

from pydantic import BaseModel
from sqlalchemy import exists, select

from rxpulse_services.core.paging import DEFAULT_LIMIT, EVERY_ROW, Page, page_by_name
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.imports import import_listings, imports
from rxpulse_services.db.tables.names import brands, listings
from rxpulse_services.db.tables.reviews import review_listings
from rxpulse_services.drugs.classes import list_classes
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.names.brands import brands_of
from rxpulse_services.names.built_in import built_in_names
from rxpulse_services.names.ingredients import known_names, name_key, names_of
from rxpulse_services.names.subjects import Drug, Subject

_SUGGESTED = 10
# A push has moved this name's last review to another. The listing stays only so that this can be undone.
_ABANDONED = ~exists().where(review_listings.c.listing_id == listings.c.id) & exists().where(
    import_listings.c.listing_id == listings.c.id,
    import_listings.c.import_id == imports.c.id,
    imports.c.kind == "push",
)


class ListedDrug(Drug):
    reviews: int


class Suggestion(BaseModel):
    name: str
    drug: str


def list_drugs(
    store: Store, q: str = "", limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> Page[ListedDrug]:
    """Drugs in alphabetical order, where the drug, a brand or a product contains `q`."""
    part, counts = name_key(q), reviews_by_drug(store)
    with store.read() as connection:
        other_names = {**dict(connection.execute(select(brands)).all()), **known_names()}
        query = select(listings.c.id, listings.c.name, listings.c.drug).where(
            listings.c.drug != "", ~_ABANDONED
        )
        rows = connection.execute(query.order_by(listings.c.id)).all()
    branded = {drug for name, drug in other_names.items() if part in name}
    matching = {drug for _, name, drug in rows if drug in branded or part in drug or part in name.casefold()}
    page = page_by_name(list(matching), str, limit, cursor)
    found = {name: Subject(name, {}) for name in page.items}
    for id_, name, drug in rows:
        if drug in found:
            found[drug].listings[id_] = name
    items = [ListedDrug(**dict(d.described()), reviews=counts[d.name]) for d in found.values()]
    return Page(items=items, next_cursor=page.next_cursor)


def reviews_by_drug(store: Store) -> Counter[str]:
    """The drugs that have reviews, in alphabetical order."""
    facts = current_facts(store)
    counts = zip(facts.drugs, facts.reviews_by_drug.tolist(), strict=True)
    return Counter({name: count for name, count in counts if count})


def suggest_names(store: Store, q: str) -> list[Suggestion]:
    """Subjects whose names contain `q`: those that start with it first, then the most reviewed."""
    if not (part := name_key(q)):
        return []
    drugs = {drug.name: drug for drug in list_drugs(store, q, EVERY_ROW).items}
    listed = {
        brand: drug.name
        for drug in drugs.values()
        for product in drug.products
        for names in brands_of(product, drug.name)
        for brand in names
    }
    names = {name: drug for drug in drugs for name in names_of(drug) & built_in_names().curated} | listed
    names |= {name: name for name in drugs}
    sizes = {name: drugs[drug].reviews for name, drug in names.items() if part in name}
    counts = reviews_by_drug(store)
    for one in list_classes(store, q, EVERY_ROW).items:
        if any(name_key(name).startswith(part) for name in (one.name, *one.synonyms)):
            # A class ranks with its largest member, or the broad ones would crowd out every drug.
            names[one.name], sizes[one.name] = one.name, max(counts[drug] for drug in one.drugs)
    order = sorted(
        sizes, key=lambda name: (not name_key(name).startswith(part), -sizes[name], len(name), name)
    )
    return [Suggestion(name=name, drug=names[name]) for name in order[:_SUGGESTED]]
