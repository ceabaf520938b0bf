"""Listing the drugs and conditions that have reviews."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from sqlalchemy import select

from rxpulse_services.core.paging import DEFAULT_LIMIT, EVERY_ROW, Page, page_by_name
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.names import brands, listings
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.names.ingredients import known_names, name_key, product_name
from rxpulse_services.names.subjects import Drug, Subject

_SUGGESTED = 10


class ListedDrug(Drug):
    reviews: int


class Suggestion(BaseModel):
    name: str
    drug: str


class ListedCondition(BaseModel):
    name: str
    reviews: int


def list_drugs(
    store: Store, q: str = "", limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> Page[ListedDrug]:
    """Drugs in alphabetical order, where the drug, a brand or a product contains `q`."""
    part, counts = name_key(q), reviews_by_drug(store)
    with store.read() as connection:
        other_names = {**dict(connection.execute(select(brands)).all()), **known_names()}
        query = select(listings.c.id, listings.c.name, listings.c.drug).where(listings.c.drug != "")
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
    counts = zip(facts.drugs, _tally(facts.counted[1], len(facts.drugs)), strict=True)
    return Counter({name: count for name, count in counts if count})


def suggest_names(store: Store, q: str) -> list[Suggestion]:
    """Ingredients and brands that contain `q`: those that start with it first, then the most reviewed."""
    if not (part := name_key(q)):
        return []
    drugs = {drug.name: drug for drug in list_drugs(store, q, EVERY_ROW).items}
    names = {product_name(product): drug.name for drug in drugs.values() for product in drug.products}
    names |= {name: drug for name, drug in known_names().items() if drug in drugs and part in name}
    names |= {name: name for name in drugs}
    found = [Suggestion(name=name, drug=drug) for name, drug in names.items() if part in name]
    found.sort(key=lambda s: (not s.name.startswith(part), -drugs[s.drug].reviews, len(s.name)))
    return found[:_SUGGESTED]


def list_conditions(
    store: Store, q: str = "", limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> Page[ListedCondition]:
    """Conditions in alphabetical order, where the name contains `q`."""
    facts = current_facts(store)
    names = list(facts.traits["condition"].names)
    counts = _tally(facts["condition"].take(facts.reviews_of(facts.link_counts)), len(names))
    found = [
        ListedCondition(name=name, reviews=count)
        for name, count in zip(names[1:], counts[1:], strict=True)
        if count and name_key(q) in name_key(name)
    ]
    return page_by_name(found, lambda condition: name_key(condition.name), limit, cursor)


def _tally(codes: NDArray[np.int32], size: int) -> list[int]:
    return list(np.bincount(codes, minlength=size).tolist())
