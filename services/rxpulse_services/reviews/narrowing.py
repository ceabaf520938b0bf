"""The filters that need neither a listing nor the text."""

from datetime import date

import numpy as np

from rxpulse_ml.labels import ASPECTS, LABELS
from rxpulse_services.facts.building import STATUSES, TRAITS, UNRATED
from rxpulse_services.facts.findings import Findings
from rxpulse_services.facts.scans import kept, looked_up
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.readers.catalog import kinds
from rxpulse_services.readers.terms import kind_named, values_named
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.finding_filters import ANY, FindingFilters


def narrow(facts: Facts, ids: Ids, filters: Filters) -> Ids:
    if filters.condition:
        meant = np.any([*map(facts.conditions.labels_meant, filters.condition)], axis=0)
        ids = kept(ids, looked_up(meant, looked_up(facts["condition_label"], ids)))
    for trait in TRAITS:
        if trait != "condition" and (wanted := getattr(filters, trait)):
            ids = ids[facts[trait].take(ids) == facts.traits[trait].find(wanted)]
    for name, _, value in (pair.partition("=") for pair in filters.field):
        codes, values = facts.kept_field(name, ids)
        ids = ids[codes == values.find(value)]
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
    if filters.reads_as:
        first = ASPECTS.index(filters.aspect) * len(LABELS)
        chances = facts.chances(ids)[:, first : first + len(LABELS)]
        ids = ids[chances.any(axis=1) & (chances.argmax(axis=1) == LABELS.index(filters.reads_as))]
    if filters.status == "read":
        ids = ids[facts["read"].take(ids)]
    elif filters.status:
        ids = ids[facts["status"].take(ids) == STATUSES.index(filters.status)]
    return _by_findings(facts, ids, filters)


def findings_named(facts: Facts, kind: str, *words: str) -> Findings:
    return named_among(facts.findings[kind], kind, *words)


def named_among(found: Findings, kind: str, *words: str) -> Findings:
    """Those that any of the words stands for: a value, a synonym, a group, or `any`."""
    if ANY in map(name_key, words):
        return found
    return found.of({value for word in words for value in values_named(kinds()[kind], word, found.names)})


def _by_findings(facts: Facts, ids: Ids, filters: FindingFilters) -> Ids:
    if filters.read_for:
        ids = facts.findings[kind_named(filters.read_for).name].read_among(ids)
    wanted = [(kind, word) for kind in kinds() for word in getattr(filters, kind, ())]
    if filters.switch_reason and not any(kind == "switched_from" for kind, _ in wanted):
        wanted.append(("switched_from", ANY))
    for kind, word in wanted:
        found = findings_named(facts, kind, word)
        if kind == "switched_from" and filters.switch_reason:
            found = found.with_detail(values_named(kinds()["reason"], filters.switch_reason))
        ids = ids[found.mask().take(ids)]
    if filters.any_side_effect:
        ids = ids[findings_named(facts, "side_effect", *filters.any_side_effect).mask().take(ids)]
    for word in filters.without_side_effect:
        found = findings_named(facts, "side_effect", word)
        ids = found.read_among(ids[~found.mask().take(ids) & _looked_for(facts, found, word)])
    return ids


def _looked_for(facts: Facts, found: Findings, word: str) -> bool:
    """An outgoing reader that has found a concept nowhere may never have known it."""
    if not facts.readers.pending or name_key(word) == ANY:
        return True
    seen = {name for name, count in zip(found.names, found.counts(), strict=True) if count}
    return seen.issuperset(values_named(kinds()["side_effect"], word, found.names))
