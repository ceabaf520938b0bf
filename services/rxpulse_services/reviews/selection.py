"""Choosing reviews. Statistics, lists and exports share this, so all count the same rows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rxpulse_services.db.store import Store
from rxpulse_services.facts.snapshot import Facts, Ids, current_facts
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.names.lookup import Subject, find_drug
from rxpulse_services.names.routes import route_of
from rxpulse_services.records.vocabulary import UNKNOWN
from rxpulse_services.reviews.filters import SEVERAL_PRODUCTS, SEVERAL_ROUTES, Filters
from rxpulse_services.reviews.narrowing import narrow
from rxpulse_services.reviews.search import holding_words

ALL_DRUGS = "all drugs"


@dataclass(frozen=True)
class Pool:
    """All that is stored under a subject, at one moment. Selections from it share its searches."""

    store: Store
    facts: Facts
    subject: Subject
    _matches: dict[str, NDArray[np.bool_]] = field(default_factory=dict)

    @cached_property
    def links(self) -> NDArray[np.intp]:
        listed = self.facts["link_listing"]
        return np.flatnonzero(np.isin(listed, list(self.subject.listings), kind="table"))

    @cached_property
    def coverage(self) -> tuple[date, date] | None:
        """From the first to the last review that counts, whatever the filters."""
        return period_of(self.facts, self.facts.reviews_of(self.links_under(Filters())))

    def links_under(self, filters: Filters) -> NDArray[np.intp]:
        """Those that `flagged` and `product` allow."""
        facts, links = self.facts, self.links
        if filters.flagged == "advert":
            links = links[facts["advert"][facts["link_review"][links]]]
        else:
            links = links[(facts.link_is_repost if filters.flagged else facts.link_counts)[links]]
        if filters.product:
            links = links[np.isin(facts["link_listing"][links], self.subject.listing_ids(filters.product))]
        return links

    def matching(self, words: str) -> NDArray[np.bool_]:
        if words not in self._matches:
            found = holding_words(self.store, self.facts.reviews_of(self.links), words)
            self._matches[words] = self.facts.mask(found)
        return self._matches[words]

    def products(self, ids: Ids) -> tuple[NDArray[Any], list[str]]:
        return self._by_listing(ids, lambda listing: listing, SEVERAL_PRODUCTS)

    def routes(self, ids: Ids) -> tuple[NDArray[Any], list[str]]:
        return self._by_listing(ids, route_of, SEVERAL_ROUTES)

    def _by_listing(
        self, ids: Ids, value_of: Callable[[str], str | None], several: str
    ) -> tuple[NDArray[Any], list[str]]:
        """Each review's one value, as codes and their names. Listings without a value do not count."""
        values = {id_: value_of(name) for id_, name in self.subject.listings.items()}
        names = [UNKNOWN, *sorted({value for value in values.values() if value}, key=name_key), several]
        listings = self.facts["link_listing"][self.links]
        by_listing = np.zeros(max([listings.max(initial=0), *values]) + 1, dtype=np.int64)
        code = {name: index for index, name in enumerate(names)}
        by_listing[list(values)] = [code[value or UNKNOWN] for value in values.values()]
        codes = by_listing[listings]
        reviews, starts = np.unique(self.facts["link_review"][self.links], return_index=True)
        highest = np.maximum.reduceat(codes, starts)
        lowest = np.minimum.reduceat(np.where(codes == 0, len(names), codes), starts)
        return np.where(lowest < highest, len(names) - 1, highest)[reviews.searchsorted(ids)], names


@dataclass(frozen=True)
class Selection:
    """The reviews of a pool that pass the filters."""

    pool: Pool
    filters: Filters

    @property
    def facts(self) -> Facts:
        return self.pool.facts

    @property
    def subject(self) -> Subject:
        return self.pool.subject

    @cached_property
    def ids(self) -> Ids:
        pool, filters = self.pool, self.filters
        ids = narrow(self.facts, self.facts.reviews_of(pool.links_under(filters)), filters)
        for wanted, grouping in ((filters.only_product, pool.products), (filters.route, pool.routes)):
            if wanted:
                codes, names = grouping(ids)
                ids = ids[np.array([name_key(name) == name_key(wanted) for name in names])[codes]]
        return ids[pool.matching(filters.q).take(ids)] if filters.q else ids

    def but(self, **changes: Any) -> "Selection":
        return Selection(self.pool, self.filters.but(**changes))

    def of(self, name: str) -> "Selection":
        """Another subject's reviews, under the same filters and at the same moment."""
        return select_subject(self.pool.store, name, self.filters, self.facts)

    def background(self, **changes: Any) -> Ids:
        """The other drugs' reviews that pass the same filters. A product names the subject, so is dropped."""
        filters = self.filters.but(product=None, only_product=None, **changes)
        ids = select_all(self.pool.store, filters, self.facts).ids
        return ids[~self.facts.mask(self.facts["link_review"][self.pool.links]).take(ids)]

    def by_drug(self) -> tuple[Ids, NDArray[np.int32]]:
        """Each review with the code of each drug whose own selection holds it."""
        facts, filters = self.facts, self.filters
        links = self.pool.links_under(filters)
        chosen = facts.mask(self.but(only_product=None, route=None).ids)
        ids, drugs = facts.reviews_and_drugs_of(links[chosen.take(facts["link_review"][links])])
        if not (filters.only_product or filters.route):
            return ids, drugs
        # These two ask what else a review is listed under, which each drug answers for itself.
        own = Filters(only_product=filters.only_product, route=filters.route, flagged=filters.flagged)
        names, kept = list(facts.drugs), np.zeros(len(ids), dtype=np.bool_)
        for code in np.unique(drugs):
            listed = {id_: name for id_, (name, drug) in facts.listings.items() if drug == names[code]}
            pool = Pool(self.pool.store, facts, Subject(names[code], listed))
            kept[drugs == code] = np.isin(ids[drugs == code], Selection(pool, own).ids)
        return ids[kept], drugs[kept]


def select_subject(
    store: Store, name: str, filters: Filters | None = None, facts: Facts | None = None
) -> Selection:
    with store.read() as connection:
        subject = find_drug(connection, name)
    return Selection(Pool(store, facts or current_facts(store), subject), filters or Filters())


def select_all(store: Store, filters: Filters | None = None, facts: Facts | None = None) -> Selection:
    facts = facts or current_facts(store)
    everything = Subject(ALL_DRUGS, {id_: name for id_, (name, _) in facts.listings.items()})
    return Selection(Pool(store, facts, everything), filters or Filters())


def period_of(facts: Facts, ids: Ids) -> tuple[date, date] | None:
    days = facts["day"].take(ids)
    days = days[days != 0]
    return (date.fromordinal(days.min()), date.fromordinal(days.max())) if len(days) else None
