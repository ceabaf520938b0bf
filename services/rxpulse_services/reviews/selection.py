"""Choosing a drug's reviews. Statistics, lists and exports share this, so all count the same rows."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.labels import LABELS
from rxpulse_ml.side_effects.vocabulary import concepts
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.store import Store
from rxpulse_services.facts.building import STATUSES, TRAITS, UNRATED
from rxpulse_services.facts.snapshot import Facts, Ids, current_facts
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.names.lookup import FoundDrug, find_drug
from rxpulse_services.names.routes import route_of
from rxpulse_services.records.vocabulary import UNKNOWN
from rxpulse_services.reviews.filters import SEVERAL_PRODUCTS, SEVERAL_ROUTES, Filters, Flag
from rxpulse_services.reviews.search import holding_words

DRUG_FILTERS = frozenset({"product", "only_product", "route", "q", "flagged"})  # those that `narrow` skips


@dataclass(frozen=True)
class DrugReviews:
    """All that is stored under one drug."""

    store: Store
    facts: Facts
    drug: FoundDrug

    @cached_property
    def links(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.facts.link_drugs == self.facts.drugs.get(self.drug.name, -2))

    @cached_property
    def coverage(self) -> tuple[date, date] | None:
        """From the first to the last review that counts, whatever the filters."""
        return period_of(self.facts, self._flagged(None))

    def select(self, filters: Filters) -> Ids:
        ids = narrow(self.facts, self._flagged(filters.flagged), filters)
        if filters.product:
            listed = np.isin(self.facts["link_listing"][self.links], self.drug.listing_ids(filters.product))
            ids = ids[np.isin(ids, self.facts.reviews_of(self.links[listed]))]
        for wanted, grouping in ((filters.only_product, self.products), (filters.route, self.routes)):
            if wanted:
                codes, names = grouping(ids)
                ids = ids[np.array([name_key(name) == name_key(wanted) for name in names])[codes]]
        return holding_words(self.store, ids, filters.q) if filters.q else ids

    def products(self, ids: Ids) -> tuple[NDArray[Any], list[str]]:
        return self._by_listing(ids, lambda listing: listing, SEVERAL_PRODUCTS)

    def routes(self, ids: Ids) -> tuple[NDArray[Any], list[str]]:
        return self._by_listing(ids, route_of, SEVERAL_ROUTES)

    def _flagged(self, flag: Flag | None) -> Ids:
        facts, links = self.facts, self.links
        if flag == "advert":
            return facts.reviews_of(links[facts["advert"][facts["link_review"][links]]])
        return facts.reviews_of(links[(facts.link_is_repost if flag else facts.link_counts)[links]])

    def _by_listing(
        self, ids: Ids, value_of: Callable[[str], str | None], several: str
    ) -> tuple[NDArray[Any], list[str]]:
        """Each review's one value, as codes and their names. Listings without a value do not count."""
        values = {id_: value_of(name) for id_, name in self.drug.listings.items()}
        names = [UNKNOWN, *sorted({value for value in values.values() if value}, key=name_key), several]
        listings = self.facts["link_listing"][self.links]
        by_listing = np.zeros(max(listings.max(initial=0), *values) + 1, dtype=np.int64)
        by_listing[list(values)] = [names.index(value or UNKNOWN) for value in values.values()]
        codes = by_listing[listings]
        reviews, starts = np.unique(self.facts["link_review"][self.links], return_index=True)
        highest = np.maximum.reduceat(codes, starts)
        lowest = np.minimum.reduceat(np.where(codes == 0, len(names), codes), starts)
        return np.where(lowest < highest, len(names) - 1, highest)[reviews.searchsorted(ids)], names


def drug_reviews(store: Store, name: str, facts: Facts | None = None) -> DrugReviews:
    """Pass `facts` so that several drugs are seen at one moment."""
    with store.read() as connection:
        drug = find_drug(connection, name)
    return DrugReviews(store, facts or current_facts(store), drug)


def narrow(facts: Facts, ids: Ids, filters: Filters) -> Ids:
    """Apply the filters that need neither a drug nor the text."""
    for trait in TRAITS:
        if wanted := getattr(filters, trait):
            codes = [
                facts.traits[trait].find(name) for name in (wanted if trait == "condition" else [wanted])
            ]
            ids = ids[np.isin(facts[trait].take(ids), codes)]
    if filters.since or filters.until:
        days = facts["day"].take(ids)
        ids = ids[
            (days >= (filters.since or date.min).toordinal())
            & (days <= (filters.until or date.max).toordinal())
        ]
    if filters.dated is not None:
        ids = ids[(facts["day"].take(ids) != 0) == filters.dated]
    if filters.rating:
        labels = facts[filters.aspect].take(ids)
        ids = ids[labels != UNRATED if filters.rating == "any" else labels == LABELS.index(filters.rating)]
    if filters.status == "read":
        ids = ids[facts["read"].take(ids)]
    elif filters.status:
        ids = ids[facts["status"].take(ids) == STATUSES.index(filters.status)]
    for named, present in ((filters.side_effect, True), (filters.without_side_effect, False)):
        for concept in named:
            mentioning = facts.mask(
                facts["mention_review"][facts["mention_concept"] == _concept_code(concept)]
            )
            ids = ids[facts["read"].take(ids) & (mentioning.take(ids) == present)]
    return ids


def period_of(facts: Facts, ids: Ids) -> tuple[date, date] | None:
    days = facts["day"].take(ids)
    days = days[days != 0]
    return (date.fromordinal(days.min()), date.fromordinal(days.max())) if len(days) else None


def _concept_code(name: str) -> int:
    known = list(concepts())
    if name_key(name) not in known:
        raise NotFoundError.among(f"The vocabulary has no side effect {name!r}.", name_key(name), known)
    return known.index(name_key(name))
