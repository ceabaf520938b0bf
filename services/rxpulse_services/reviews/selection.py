"""Choosing reviews. Statistics, lists and exports share this, so all count the same rows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rxpulse_services.db.store import Store
from rxpulse_services.facts.findings import Findings
from rxpulse_services.facts.reposts import find_reposts
from rxpulse_services.facts.scans import counts_of, is_among, kept, looked_up, places_of
from rxpulse_services.facts.snapshot import Facts, Ids, current_facts
from rxpulse_services.names.brands import brand_of
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.names.lookup import find_subject
from rxpulse_services.names.routes import route_of
from rxpulse_services.names.subjects import Subject
from rxpulse_services.records.vocabulary import UNKNOWN
from rxpulse_services.reviews.asking import ask_for
from rxpulse_services.reviews.filters import (
    SEVERAL_BRANDS,
    SEVERAL_DRUGS,
    SEVERAL_PRODUCTS,
    SEVERAL_ROUTES,
    Filters,
)
from rxpulse_services.reviews.finding_filters import FindingFilters
from rxpulse_services.reviews.narrowing import narrow
from rxpulse_services.reviews.search import holding_words

ALL_DRUGS = "all drugs"


class ListingTrait(NamedTuple):
    """What a review has by the listings that it appears under."""

    filter: str
    value_of: Callable[[str, str], str | None]  # from a listing's name and drug
    several: str


OF_LISTINGS = {
    "product": ListingTrait("only_product", lambda name, _: name, SEVERAL_PRODUCTS),
    "brand": ListingTrait("only_brand", brand_of, SEVERAL_BRANDS),
    "drug": ListingTrait("only_drug", lambda _, drug: drug, SEVERAL_DRUGS),
    "route": ListingTrait("route", lambda name, _: route_of(name), SEVERAL_ROUTES),
}


@dataclass(frozen=True)
class Pool:
    """All that is stored under a subject, at one moment. Selections from it share its searches."""

    store: Store
    facts: Facts
    subject: Subject
    _matches: dict[tuple[str, ...], NDArray[np.bool_]] = field(default_factory=dict)
    _findings: dict[str, Findings] = field(default_factory=dict)
    is_everything: bool = False

    @cached_property
    def links(self) -> NDArray[np.intp]:
        return np.flatnonzero(is_among(self.facts["link_listing"], self.subject.listings))

    @cached_property
    def ids(self) -> Ids:
        """Flagged or not."""
        return self.facts.reviews_of(self.links)

    def findings(self, kind: str) -> Findings:
        """At least those of its own reviews. They are few, so that each further step is quick."""
        if kind not in self._findings:
            found = self.facts.findings[kind]
            self._findings[kind] = found if self.is_everything else found.within(self.ids)
        return self._findings[kind]

    @property
    def is_waiting(self) -> bool:
        """Whether any of its texts has yet to be read."""
        return bool(self.facts["status"].take(self.ids)[~self.facts["read"].take(self.ids)].any())

    @cached_property
    def coverage(self) -> tuple[date, date] | None:
        """From the first to the last review that counts, whatever the filters."""
        return period_of(self.facts, self.reviews_under(Filters()))

    @cached_property
    def is_repost(self) -> NDArray[np.bool_]:
        """For each of the links. A long text counts once in a subject, whatever other subjects hold."""
        facts, links = self.facts, self.links
        if self.subject.kind == "ingredient" and len(self.subject.drugs) != 1:
            return facts.link_is_repost[links]
        ids, places = np.unique(facts["link_review"][links], return_inverse=True)
        own = {name: facts[name].take(ids) for name in ("advert", "genuine", "day")}
        own["long_text"] = facts.arrays.rows("long_text", ids)
        return find_reposts(own | {"link_review": places}, np.zeros(len(links), dtype=np.int32))

    def reviews_under(self, filters: Filters) -> Ids:
        if self.counts_all(filters):
            return self.facts.counted_reviews
        return self.facts.reviews_of(self.links_under(filters))

    def counts_all(self, filters: Filters) -> bool:
        """Whether its links under these filters are all that count."""
        return self.is_everything and not (filters.flagged or filters.product)

    def links_under(self, filters: Filters) -> NDArray[Any]:
        """Those that `flagged` and `product` allow, as positions or as a mask."""
        if self.counts_all(filters):
            return self.facts.link_counts
        facts, links = self.facts, self.links
        adverts = facts["advert"].take(facts["link_review"][links])
        if filters.flagged:
            links = links[adverts if filters.flagged == "advert" else self.is_repost]
        else:
            links = links[~(adverts | self.is_repost)]
        if filters.product:
            links = links[np.isin(facts["link_listing"][links], self.subject.listing_ids(filters.product))]
        return links

    def matching(self, *searches: str) -> NDArray[np.bool_]:
        """By id. It holds only for the pool's own reviews."""
        if searches not in self._matches:
            size = self.facts.arrays.size
            ids = np.arange(size, dtype=np.int32) if self.is_everything else self.ids
            self._matches[searches] = holding_words(self.store, ids, searches, size)
        return self._matches[searches]

    def by_listing(self, ids: Ids, dimension: str) -> tuple[NDArray[Any], list[str]]:
        """Each review's one value, as codes and their names. Listings without a value do not count."""
        _, value_of, several = OF_LISTINGS[dimension]
        known = self.facts.listings  # which lacks a listing that is newer than the facts
        values = {id_: value_of(*known[id_]) for id_ in self.subject.listings if id_ in known}
        names = [UNKNOWN, *sorted({value for value in values.values() if value}, key=name_key), several]
        listings = self.facts["link_listing"][self.links]
        by_listing = np.zeros(max([listings.max(initial=0), *values]) + 1, dtype=np.int64)
        code = {name: index for index, name in enumerate(names)}
        by_listing[list(values)] = [code[value or UNKNOWN] for value in values.values()]
        codes = by_listing[listings]
        starts = np.flatnonzero(np.diff(self.facts["link_review"][self.links], prepend=-1))
        highest = np.maximum.reduceat(codes, starts)
        lowest = np.minimum.reduceat(np.where(codes == 0, len(names), codes), starts)
        return np.where(lowest < highest, len(names) - 1, highest)[places_of(ids, self.ids)], names


@dataclass(frozen=True)
class Selection:
    """The reviews of a pool that pass the filters."""

    pool: Pool
    filters: Filters
    groupings: dict[tuple[str, ...], Any] = field(default_factory=dict, init=False)  # kept by `group_reviews`

    @property
    def facts(self) -> Facts:
        return self.pool.facts

    @property
    def subject(self) -> Subject:
        return self.pool.subject

    @cached_property
    def ids(self) -> Ids:
        pool, filters = self.pool, self.filters
        ids = narrow(self.facts, pool.reviews_under(filters), filters)
        if filters.only_condition:
            conditions = self.facts.conditions
            own = conditions.find(filters.only_condition)
            ids = ids[self.facts["condition"].take(ids) == (conditions.code_of(own.name) if own else -1)]
        for dimension, trait in OF_LISTINGS.items():
            if wanted := getattr(filters, trait.filter):
                codes, names = pool.by_listing(ids, dimension)
                ids = ids[np.array([name_key(name) == name_key(wanted) for name in names])[codes]]
        return kept(ids, looked_up(pool.matching(*filters.q), ids)) if filters.q else ids

    def but(self, **changes: Any) -> "Selection":
        return Selection(self.pool, self.filters.but(**changes))

    def but_unread(self) -> "Selection":
        """Without the filters that depend on what has been read."""
        unset = {name: field.default for name, field in FindingFilters.model_fields.items()}
        return self.but(**unset, status=None, reads_as=None)

    def of(self, name: str) -> "Selection":
        """Another subject's reviews, under the same filters and at the same moment."""
        return select_subject(self.pool.store, name, self.filters, self.facts)

    def everything(self) -> "Selection":
        """All drugs' reviews under the same filters, less those that name a part of the subject."""
        return select_all(self.pool.store, self._shared_filters, self.facts)

    @property
    def _shared_filters(self) -> Filters:
        return self.filters.but(product=None, only_product=None, only_brand=None, only_drug=None)

    def background(
        self, *, within: str | None = None, outside: str | None = None, **changes: Any
    ) -> NDArray[np.bool_]:
        """By id, the other drugs' reviews that pass the same filters, within or outside a class if named.

        Filters that name a part of the subject are dropped. A brand's own ingredient is no other drug.
        """
        store, facts = self.pool.store, self.facts
        filters = self._shared_filters.but(**changes)
        others = (
            select_subject(store, within, filters, facts) if within else select_all(store, filters, facts)
        )
        drugs = {*self.subject.drugs, *(self.of(outside).subject.drugs if outside else ())}
        own = is_among(facts.link_drugs, [facts.drugs[drug] for drug in drugs if drug in facts.drugs])
        chosen = facts.counts_anywhere if others._is_whole else facts.mask(others.ids)
        return np.asarray(chosen & ~facts.mask(facts["link_review"][own]))

    @property
    def _by_listings(self) -> dict[str, str | None]:
        return {trait.filter: getattr(self.filters, trait.filter) for trait in OF_LISTINGS.values()}

    @property
    def _is_whole(self) -> bool:
        """Whether it is every review that counts, of which the facts keep totals."""
        return self.pool.is_everything and self.filters.given().keys() <= {"aspect"}

    def reviews_by_drug(self) -> NDArray[np.intp]:
        """For each drug's code, how many reviews its own selection holds."""
        if self._is_whole:
            return self.facts.reviews_by_drug
        if self.pool.counts_all(self.filters) and not any(self._by_listings.values()):
            return self.facts.count_by_drug(self.facts.mask(self.ids))
        return counts_of(self.by_drug[1], len(self.facts.drugs))

    def read_by_drug(self, kind: str) -> NDArray[np.intp]:
        """How many of those were read for this kind."""
        if self._is_whole:
            return self.facts.read_by_drug(kind)
        ids, drugs = self.by_drug
        return counts_of(drugs, len(self.facts.drugs), looked_up(self.facts.findings[kind].read, ids))

    def by_drug_among(self, ids: Ids) -> tuple[Ids, NDArray[np.int32]]:
        """`by_drug` for these reviews alone."""
        facts = self.facts
        if self._is_whole:
            links = facts.links_of(ids)
            return facts.reviews_and_drugs_of(links[facts.link_counts.take(links)])
        own, drugs = self.by_drug
        places = places_of(ids, own)
        return own.take(places), drugs.take(places)

    @cached_property
    def by_drug(self) -> tuple[Ids, NDArray[np.int32]]:
        """Each review with the code of each drug whose own selection holds it."""
        facts, filters = self.facts, self.filters
        if self._is_whole:
            return facts.counted
        links = self.pool.links_under(filters)
        by_listings = self._by_listings
        wider = self.but(**dict.fromkeys(by_listings)) if any(by_listings.values()) else self
        chosen = facts.mask(wider.ids)
        passing = looked_up(chosen, facts["link_review"])
        ids, drugs = facts.reviews_and_drugs_of(
            links & passing if links.dtype == np.bool_ else links[passing[links]]
        )
        if wider is self:
            return ids, drugs
        # These ask what else a review is listed under, which each drug answers for itself.
        own = Filters(**by_listings, flagged=filters.flagged)
        names, held = list(facts.drugs), np.zeros(len(ids), dtype=np.bool_)
        for code in np.unique(drugs):
            listed = {id_: name for id_, (name, drug) in facts.listings.items() if drug == names[code]}
            pool = Pool(self.pool.store, facts, Subject(names[code], listed))
            held[drugs == code] = np.isin(ids[drugs == code], Selection(pool, own).ids)
        return ids[held], drugs[held]


def select_subject(
    store: Store, name: str, filters: Filters | None = None, facts: Facts | None = None
) -> Selection:
    with store.read() as connection:
        subject = find_subject(connection, name)
    pool = Pool(store, facts or current_facts(store), subject)
    if pool.is_waiting:
        ask_for(store, subject.listings)
    return Selection(pool, filters or Filters())


def select_all(store: Store, filters: Filters | None = None, facts: Facts | None = None) -> Selection:
    facts = facts or current_facts(store)
    everything = Subject(ALL_DRUGS, {id_: name for id_, (name, _) in facts.listings.items()})
    return Selection(Pool(store, facts, everything, is_everything=True), filters or Filters())


def period_of(facts: Facts, ids: Ids) -> tuple[date, date] | None:
    days = facts["day"].take(ids)
    days = days[days != 0]
    return (date.fromordinal(days.min()), date.fromordinal(days.max())) if len(days) else None
