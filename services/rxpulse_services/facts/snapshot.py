"""The facts of all reviews at one moment. Each use asks the database whether they are still current."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.features.arrays import Arrays
from rxpulse_services.db.blocks import BLOCK_SIZE
from rxpulse_services.db.bulk import scan_lightly
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import blocks, corpus
from rxpulse_services.facts.building import TRAITS, Trait
from rxpulse_services.facts.codes import Codebook, Codes
from rxpulse_services.facts.columns import Columns, Lazy
from rxpulse_services.facts.conditions import ConditionIndex
from rxpulse_services.facts.findings import Findings, finding_arrays, findings_from
from rxpulse_services.facts.held import HeldBlocks
from rxpulse_services.facts.packing import BlockReader
from rxpulse_services.facts.reposts import RepeatedTexts, find_reposts
from rxpulse_services.facts.scans import Ids, counts_of, kept, looked_up, mask_of, once_each, places_of
from rxpulse_services.models.registry import AGGREGATE_MODEL_ID, AggregateModel, aggregate_model
from rxpulse_services.names.conditions import ConditionNames, condition_names
from rxpulse_services.readers.catalog import kinds
from rxpulse_services.readers.versions import Rollout, label_of, read_rollout
from rxpulse_services.records.vocabulary import field_key

__all__ = ["Codes", "Facts", "Ids", "current_facts", "facts_on_demand", "passing_facts"]


@dataclass(frozen=True)
class Facts:
    """`facts[name]` is an array of `building`, over all blocks; a review's place in it is its id."""

    revision: int
    model: AggregateModel
    readers: Rollout
    arrays: Columns
    drugs: dict[str, int]  # in the order of their codes
    listings: dict[int, tuple[str, str]]  # each product's name and drug
    _drug_of_listing: NDArray[np.int32]
    _codebook: Codebook
    _condition_names: ConditionNames
    _repeats: RepeatedTexts | None
    _findings: dict[str, Findings] = field(default_factory=dict)
    _read_by_drug: dict[str, NDArray[np.intp]] = field(default_factory=dict)

    def __getitem__(self, name: str) -> NDArray[Any]:
        match name:
            case "read":
                return self._read_for("side_effect")
            case "condition_label":
                return self.arrays["condition"]
            case "condition":
                return self._condition
        return self.arrays[name]

    @property
    def findings(self) -> Mapping[str, Findings]:
        """By kind. Of a kind that no reader in use gives, no review is read."""
        return Lazy(kinds(), self._findings_of)

    @property
    def traits(self) -> Mapping[Trait, Codes]:
        return Lazy(TRAITS, self._codes_of)

    @cached_property
    def conditions(self) -> ConditionIndex:
        self._labels("condition")
        return self._codebook.conditions(self._condition_names)

    @cached_property
    def link_drugs(self) -> NDArray[np.int32]:
        """The code of each link's drug; -1 for a data set."""
        return looked_up(self._drug_of_listing, self["link_listing"])

    @cached_property
    def field_pairs(self) -> list[str]:
        """The `name=value` of each code of a kept field."""
        return self._words("field.pair")

    @property
    def reader(self) -> str:
        """The versions that gave the findings, or that will give the first."""
        return label_of(self.readers.in_use or None)

    @cached_property
    def link_is_repost(self) -> NDArray[np.bool_]:
        return self.reposts_among(self.link_drugs)

    def reposts_among(self, link_drugs: NDArray[np.int32]) -> NDArray[np.bool_]:
        """For each link, whether it repeats a text of the drug with its code."""
        arrays = {name: self[name] for name in ("link_review", "advert", "genuine", "day")}
        return find_reposts(arrays | {"long_text": self.arrays.once("long_text")}, link_drugs, self._repeats)

    @cached_property
    def link_counts(self) -> NDArray[np.bool_]:
        """Whether the link's review counts under the link's drug."""
        counts = (self.link_drugs >= 0) & ~self.link_is_repost
        counts[self.links_of(np.flatnonzero(self["advert"]))] = False
        return np.asarray(counts)

    @cached_property
    def counted(self) -> tuple[Ids, NDArray[np.int32]]:
        """Each review with each drug that it counts under, once."""
        return self.reviews_and_drugs_of(self.link_counts)

    @cached_property
    def counted_reviews(self) -> Ids:
        return self.reviews_of(self.link_counts)

    @cached_property
    def counts_anywhere(self) -> NDArray[np.bool_]:
        return self.mask(kept(self["link_review"], self.link_counts))

    @cached_property
    def reviews_by_drug(self) -> NDArray[np.intp]:
        """For each drug's code, how many reviews count."""
        return counts_of(self.link_drugs, len(self.drugs), self._link_counts_once)

    def chances(self, ids: Ids) -> NDArray[np.float32]:
        """A row of probabilities for each review, by aspect and label; zeros where it has no score."""
        return self.arrays.rows("probabilities", ids)

    def any_is_from(self, source: str, ids: Ids) -> bool:
        if self.arrays.held and self._codebook.traits["source"].find(source) < 0:
            return False
        own = self.arrays.rows("source", ids)  # the codebook learns the sources of these as they are loaded
        return self._codebook.traits["source"].find(source) in own

    def is_condition(self, codes: NDArray[Any]) -> NDArray[np.bool_]:
        """Two reviews for an unknown condition, or for WebMD's "Other", are not for the same one."""
        return np.asarray((codes != 0) & (codes != self.traits["condition"].find("other")))

    def field_sizes(self, ids: Ids | None = None) -> Counter[str]:
        """The kept fields that these reviews have, or any, each with its number of values."""
        pairs = self["field.pair"]
        if ids is not None and len(pairs):
            pairs = pairs[self.mask(ids).take(self["field.review"])]
        used = np.flatnonzero(np.bincount(pairs)).tolist()
        return Counter(self.field_pairs[pair].partition("=")[0] for pair in used)

    def kept_field(self, name: str, ids: Ids) -> tuple[NDArray[np.int32], Codes]:
        """The code of each review's value. A mistyped name is refused, since it would make all unknown."""
        if (name := field_key(name)) not in (known := self.field_sizes()):
            kept = f"There are: {', '.join(sorted(known))}." if known else "A column can be kept on import."
            raise InvalidInputError(f"No review has the field {name!r}. {kept}")
        values, parts = Codes(), (pair.partition("=") for pair in self.field_pairs)
        of_pair = np.array([values.add(value) if key == name else 0 for key, _, value in parts], np.int32)
        codes, of_review = of_pair.take(self["field.pair"]), np.zeros(self.arrays.size, dtype=np.int32)
        of_review[self["field.review"][codes > 0]] = codes[codes > 0]
        return of_review.take(ids), values

    def reviews_of(self, links: NDArray[Any]) -> Ids:
        """Each review once. `links` is a mask, or rising positions."""
        return once_each(kept(self["link_review"], links))

    def links_of(self, ids: Ids) -> NDArray[np.intp]:
        return places_of(ids, self["link_review"])

    def reviews_and_drugs_of(self, links: NDArray[Any]) -> tuple[Ids, NDArray[np.int32]]:
        """Each pair of a review and a drug's code once."""
        ids, drugs = kept(self["link_review"], links), kept(self.link_drugs, links)
        first = ~mask_of(_repeated_pairs(ids, drugs), len(ids))
        return kept(ids, first), kept(drugs, first)

    def mask(self, ids: Ids) -> NDArray[np.bool_]:
        return mask_of(ids, self.arrays.size)

    def count_by_drug(self, chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
        """For each drug's code, how many of the reviews that count are in this mask."""
        links = looked_up(chosen, self["link_review"]) & self._link_counts_once
        return counts_of(self.link_drugs, len(self.drugs), links)

    def read_by_drug(self, kind: str) -> NDArray[np.intp]:
        """For each drug's code, how many of the reviews that count were read for this kind."""
        if kind not in self._read_by_drug:
            self._read_by_drug[kind] = self.count_by_drug(self._read_for(kind))
        return self._read_by_drug[kind]

    @cached_property
    def _link_counts_once(self) -> NDArray[np.bool_]:
        """Of a review's links to one drug, only the first."""
        once = self.link_counts.copy()
        once[_repeated_pairs(self["link_review"], self.link_drugs, self.link_counts)] = False
        return once

    @cached_property
    def _condition(self) -> NDArray[np.int32]:
        return looked_up(self.conditions.of_label, self["condition_label"])

    @cached_property
    def _condition_codes(self) -> Codes:
        return Codes(condition.name for condition in self.conditions.conditions)

    def _codes_of(self, trait: Trait) -> Codes:
        return self._condition_codes if trait == "condition" else self._labels(trait)

    def _labels(self, trait: Trait) -> Codes:
        self.arrays[trait]  # the codebook learns an array's values as it is loaded
        return self._codebook.traits[trait]

    def _words(self, array: str) -> list[str]:
        self.arrays[array]
        return [*self._codebook.codes_of(array)]

    def _is_looked_for(self, kind: str) -> bool:
        return any(kind in reader.kinds for reader in self.readers.in_use)

    def _read_for(self, kind: str) -> NDArray[np.bool_]:
        """A reader reads a review for all of its kinds at once, so one's array serves them all."""
        for reader in self.readers.in_use:
            if kind in reader.kinds:
                return self[f"{reader.kinds[0]}.read"]
        return np.zeros(self.arrays.size, np.bool_)

    def _findings_of(self, kind: str) -> Findings:
        """The same each time, although the codebook grows."""
        return self._findings.get(kind) or self._findings.setdefault(kind, self._load_findings(kind))

    def _load_findings(self, kind: str) -> Findings:
        if self._is_looked_for(kind):
            arrays: Arrays = self.arrays
            names, details = self._words(f"{kind}.value"), self._words(f"{kind}.detail")
        else:
            arrays = finding_arrays([kind], {})[0]
            names, details = [*self._codebook.codes_of(f"{kind}.value")], [""]
        return findings_from(arrays, kind, names, details, self._read_for(kind))


def _repeated_pairs(ids: Ids, drugs: NDArray[np.int32], among: NDArray[np.bool_] | None = None) -> Ids:
    """The places where a review and a drug stand again. Few reviews have several links."""
    several = np.flatnonzero(ids[1:] == ids[:-1])
    several = once_each(np.sort(np.append(several, several + 1)))
    several = several if among is None else several[among[several]]
    several = several[np.lexsort((drugs[several], ids[several]))]
    return np.asarray(several[1:][(np.diff(ids[several]) == 0) & (np.diff(drugs[several]) == 0)])


@dataclass
class _Cache:
    lock: Lock = field(default_factory=Lock)
    facts: Facts | None = None
    held: HeldBlocks | None = None


_caches: WeakKeyDictionary[Store, _Cache] = WeakKeyDictionary()
_on_demand = ContextVar[tuple[Store, Facts] | None]("facts_on_demand", default=None)


def current_facts(store: Store) -> Facts:
    if (lent := _on_demand.get()) and lent[0] is store:
        return lent[1]
    cached = _caches.setdefault(store, _Cache())
    with store.read() as connection:
        state = tuple(connection.execute(select(corpus.c.revision, AGGREGATE_MODEL_ID)).one())
    # Whoever waits here holds no connection, and often finds the work done.
    with cached.lock:
        facts = cached.facts
        if facts is None or facts.revision < state[0] or facts.model.id != state[1]:
            with store.read_one_moment() as connection:
                facts = cached.facts = _refreshed(connection, cached)
    return facts


@contextmanager
def facts_on_demand(store: Store, only: Sequence[int] | None = None) -> Iterator[None]:
    """For one question: within, `current_facts` fetches an array when it is used, and keeps none after.

    With `only`, it knows the reviews of those blocks alone. One transaction lasts throughout.
    """
    with store.read_one_moment() as connection, scan_lightly(connection):
        model, readers, codebook = aggregate_model(connection), read_rollout(connection), Codebook()
        last = connection.scalar(select(func.max(blocks.c.number))) or 0
        numbers = sorted(number for number in only or range(last + 1) if number <= last) or [0]
        fetch = BlockReader(connection, model.id, readers.in_use, codebook).fetch
        columns = Columns((last + 1) * BLOCK_SIZE, fetch, numbers)
        token = _on_demand.set((store, _facts(connection, model, readers, columns, codebook)))
        try:
            yield
        finally:
            _on_demand.reset(token)


def passing_facts(store: Store) -> AbstractContextManager[None]:
    """For one piece of work: the facts that this process keeps, if it does, and else facts on demand."""
    return nullcontext() if store in _caches else facts_on_demand(store)


def _refreshed(connection: Connection, cached: _Cache) -> Facts:
    model, readers, held = aggregate_model(connection), read_rollout(connection), cached.held
    cached.facts = None  # what no request still uses may go before the new arrays come
    if held is None or (held.model_id, held.readers) != (model.id, readers.in_use):
        held = cached.held = HeldBlocks(model.id, readers.in_use)
    return _facts(connection, model, readers, held.refresh(connection), held.codebook, held.repeats)


def _facts(
    connection: Connection,
    model: AggregateModel,
    readers: Rollout,
    columns: Columns,
    codebook: Codebook,
    repeats: RepeatedTexts | None = None,
) -> Facts:
    owners = connection.execute(select(listings.c.id, listings.c.name, listings.c.drug)).all()
    products = {id_: (name, drug) for id_, name, drug in owners if drug}
    drugs = {drug: code for code, drug in enumerate(sorted({drug for _, drug in products.values()}))}
    by_listing = np.full(max((id_ for id_, _, _ in owners), default=0) + 1, -1, dtype=np.int32)
    by_listing[list(products)] = [drugs[drug] for _, drug in products.values()]
    revision = connection.execute(select(corpus.c.revision)).scalar_one()
    names = condition_names(connection)
    return Facts(revision, model, readers, columns, drugs, products, by_listing, codebook, names, repeats)
