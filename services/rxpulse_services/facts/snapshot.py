"""The facts of all reviews at one moment. Each use asks the database whether they are still current."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.features.arrays import Arrays
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import blocks, corpus
from rxpulse_services.facts.building import TRAITS, Block, Trait
from rxpulse_services.facts.conditions import ConditionIndex
from rxpulse_services.facts.findings import Findings, Ids, finding_arrays, findings_from
from rxpulse_services.facts.packing import load_blocks
from rxpulse_services.facts.reposts import find_reposts
from rxpulse_services.models.registry import AGGREGATE_MODEL_ID, AggregateModel, aggregate_model
from rxpulse_services.names.conditions import condition_names
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.readers.catalog import kinds
from rxpulse_services.readers.versions import Rollout, label_of, read_rollout
from rxpulse_services.records.vocabulary import UNKNOWN, field_key

__all__ = ["Codes", "Facts", "Ids", "current_facts"]


class Codes:
    """Numbers the values of a trait, whatever their case. It only grows, so old snapshots stay valid."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = [UNKNOWN]
        self._codes = {UNKNOWN: 0}
        self._spelled: dict[str | None, int] = {None: 0}
        for name in names:
            self.add(name)

    def find(self, name: str) -> int:
        """-1 if no review has it."""
        return self._codes.get(name_key(name), -1)

    def add(self, name: str | None) -> int:
        if name not in self._spelled and name is not None:
            if self.find(name) < 0:
                self.names.append(name)
                self._codes[name_key(name)] = len(self.names) - 1
            self._spelled[name] = self.find(name)
        return self._spelled[name]


@dataclass(frozen=True)
class Facts:
    """`facts[name]` is an array of `building`, over all blocks; a review's place in it is its id."""

    revision: int
    model: AggregateModel
    readers: Rollout
    arrays: Arrays
    findings: dict[str, Findings]  # by kind. Of a kind that no reader in use gives, no review is read.
    traits: dict[Trait, Codes]
    conditions: ConditionIndex
    drugs: dict[str, int]  # in the order of their codes
    listings: dict[int, tuple[str, str]]  # each product's name and drug
    link_drugs: NDArray[np.int32]  # the code of each link's drug; -1 for a data set
    field_pairs: list[str]  # the `name=value` of each code of a kept field

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.arrays[name]

    @property
    def reader(self) -> str:
        """The versions that gave the findings, or that will give the first."""
        return label_of(self.readers.in_use or None)

    @cached_property
    def link_is_repost(self) -> NDArray[np.bool_]:
        return find_reposts(self.arrays, self.link_drugs)

    @cached_property
    def link_counts(self) -> NDArray[np.bool_]:
        """Whether the link's review counts under the link's drug."""
        return np.asarray(
            (self.link_drugs >= 0) & ~self.link_is_repost & ~self["advert"].take(self["link_review"])
        )

    @cached_property
    def counted(self) -> tuple[Ids, NDArray[np.int32]]:
        """Each review with each drug that it counts under, once."""
        return self.reviews_and_drugs_of(self.link_counts)

    @cached_property
    def counts_anywhere(self) -> NDArray[np.bool_]:
        return self.mask(self["link_review"][self.link_counts])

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
        codes, of_review = of_pair.take(self["field.pair"]), np.zeros(len(self["day"]), dtype=np.int32)
        of_review[self["field.review"][codes > 0]] = codes[codes > 0]
        return of_review.take(ids), values

    def ages(self, ids: Ids) -> NDArray[np.int64]:
        """Numbers that order reviews by day and then id. The undated come first."""
        return np.asarray(self["day"].take(ids).astype(np.int64) << 32 | ids)

    def newest_first(self, ids: Ids, most: int | None = None) -> Ids:
        return np.sort(self.ages(ids))[::-1][:most] & (2**32 - 1)

    def reviews_of(self, links: NDArray[Any]) -> Ids:
        """Each review once. `links` is a mask, or rising positions."""
        ids = self["link_review"][links]
        return np.asarray(ids[np.diff(ids, prepend=-1) != 0])

    def reviews_and_drugs_of(self, links: NDArray[Any]) -> tuple[Ids, NDArray[np.int32]]:
        """Each pair of a review and a drug's code once."""
        cells = self["link_review"][links].astype(np.int64) << 32 | self.link_drugs[links]
        cells.sort(kind="stable")  # quick, since they are sorted by review already
        cells = cells[np.diff(cells, prepend=-1) != 0]
        return (cells >> 32).astype(np.int32), cells.astype(np.int32)

    def mask(self, ids: Ids) -> NDArray[np.bool_]:
        chosen = np.zeros(len(self["day"]), dtype=np.bool_)
        chosen[ids] = True
        return chosen


@dataclass
class _Cache:
    lock: Lock = field(default_factory=Lock)
    facts: Facts | None = None
    held: dict[int, tuple[int, Arrays]] = field(default_factory=dict)  # by block: its revision and arrays
    traits: dict[Trait, Codes] = field(default_factory=lambda: {trait: Codes() for trait in TRAITS})
    words: dict[str, dict[str, int]] = field(default_factory=dict)  # the codes of each array of findings

    def codes_of(self, array: str) -> dict[str, int]:
        """A kind's known values come first, in their own order."""
        if array not in self.words:
            kind, _, part = array.partition(".")
            known = [""] if part == "detail" else kinds()[kind].values() if kind in kinds() else ()
            self.words[array] = {word: code for code, word in enumerate(known)}
        return self.words[array]


_caches: WeakKeyDictionary[Store, _Cache] = WeakKeyDictionary()


def current_facts(store: Store) -> Facts:
    cache = _caches.setdefault(store, _Cache())
    with store.read() as connection:
        state = tuple(connection.execute(select(corpus.c.revision, AGGREGATE_MODEL_ID)).one())
    # Whoever waits here holds no connection, and often finds the work done.
    with cache.lock:
        facts = cache.facts
        if facts is None or facts.revision < state[0] or facts.model.id != state[1]:
            with store.read_one_moment() as connection:
                facts = cache.facts = _refreshed(connection, cache)
    return facts


def _refreshed(connection: Connection, cache: _Cache) -> Facts:
    model, readers = aggregate_model(connection), read_rollout(connection)
    same = cache.facts and (cache.facts.model, cache.facts.readers.in_use) == (model, readers.in_use)
    held = cache.held = cache.held if same else {}
    revisions = dict(connection.execute(select(blocks.c.number, blocks.c.revision)).all())
    numbers = range(max(revisions, default=0) + 1)
    changed = [n for n in numbers if n not in held or held[n][0] != revisions.get(n, 0)]
    cache.facts = None  # until `held` is whole again, and so that the old arrays can be freed one by one
    for number, block in load_blocks(connection, changed, model.id, readers.in_use):
        held[number] = revisions.get(number, 0), _recoded(block, cache)
    arrays = {}
    for name in list(held[0][1]):
        parts = [held[number][1][name] for number in numbers]
        arrays[name], start = np.concatenate(parts), 0
        # Each block becomes a view of the whole, so nothing is held twice.
        for number, part in enumerate(parts):
            held[number][1][name] = arrays[name][start : (start := start + len(part))]
    owners = connection.execute(select(listings.c.id, listings.c.name, listings.c.drug)).all()
    products = {row.id: (row.name, row.drug) for row in owners if row.drug}
    drugs = {drug: code for code, drug in enumerate(sorted({drug for _, drug in products.values()}))}
    by_listing = np.full(max((row.id for row in owners), default=0) + 1, -1, dtype=np.int32)
    by_listing[list(products)] = [drugs[drug] for _, drug in products.values()]
    revision = connection.execute(select(corpus.c.revision)).scalar_one()
    findings = _findings(arrays, readers, cache)
    arrays["read"] = findings["side_effect"].read
    link_drugs = by_listing.take(arrays["link_listing"])
    conditions = ConditionIndex(cache.traits["condition"].names, condition_names(connection))
    arrays["condition_label"] = arrays["condition"]
    arrays["condition"] = conditions.of_label.take(arrays["condition_label"])
    traits = dict(cache.traits)
    traits["condition"] = Codes(condition.name for condition in conditions.conditions)
    pairs = list(cache.codes_of("field.pair"))
    return Facts(
        revision, model, readers, arrays, findings, traits, conditions, drugs, products, link_drugs, pairs
    )


def _findings(arrays: Arrays, readers: Rollout, cache: _Cache) -> dict[str, Findings]:
    nowhere = np.zeros(len(arrays["day"]), dtype=np.bool_)
    unread = finding_arrays([*kinds()], {})[0] | {f"{kind}.read": nowhere for kind in kinds()}
    return {
        kind: findings_from(
            unread | arrays, kind, [*cache.codes_of(f"{kind}.value")], [*cache.codes_of(f"{kind}.detail")]
        )
        for kind in kinds()
    }


def _recoded(block: Block, cache: _Cache) -> Arrays:
    for trait, names in block.names.items():
        kind = np.int32 if trait in ("condition", "source") else np.int16  # those two are free text
        block.arrays[trait] = np.array([*map(cache.traits[trait].add, names)], dtype=kind).take(
            block.arrays[trait]
        )
    for array, words in block.words.items():
        codes, own = cache.codes_of(array), block.arrays[array]
        block.arrays[array] = np.array([codes.setdefault(w, len(codes)) for w in words], own.dtype).take(own)
    return block.arrays
