"""Listing the drugs and conditions that have reviews."""

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from sqlalchemy import select

from rxpulse_services.db.tables import brands, listings
from rxpulse_services.drugs.lookup import Drug, FoundDrug
from rxpulse_services.drugs.names import known_names, name_key
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.paging import DEFAULT_LIMIT, Page, page_by_name
from rxpulse_services.store import Store


class ListedDrug(Drug):
    reviews: int


class ListedCondition(BaseModel):
    name: str
    reviews: int


def list_drugs(
    store: Store, q: str = "", limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> Page[ListedDrug]:
    """Drugs in alphabetical order, where the drug, a brand or a product contains `q`."""
    part, facts = name_key(q), current_facts(store)
    with store.read() as connection:
        other_names = {**dict(connection.execute(select(brands)).all()), **known_names()}
        query = select(listings.c.id, listings.c.name, listings.c.drug).where(listings.c.drug != "")
        rows = connection.execute(query.order_by(listings.c.id)).all()
    branded = {drug for name, drug in other_names.items() if part in name}
    matching = {drug for _, name, drug in rows if drug in branded or part in drug or part in name.casefold()}
    page = page_by_name(list(matching), str, limit, cursor)
    found = {name: FoundDrug(name, {}) for name in page.items}
    for id_, name, drug in rows:
        if drug in found:
            found[drug].listings[id_] = name
    counts = dict(zip(facts.drugs, _tally(facts.counted[1], len(facts.drugs)), strict=True))
    items = [ListedDrug(**dict(d.described()), reviews=counts.get(d.name, 0)) for d in found.values()]
    return Page(items=items, next_cursor=page.next_cursor)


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
