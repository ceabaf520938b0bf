"""The filters that need neither a listing nor the text."""

from datetime import date

import numpy as np

from rxpulse_ml.labels import LABELS
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.facts.building import STATUSES, TRAITS, UNRATED
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.reviews.filters import Filters


def narrow(facts: Facts, ids: Ids, filters: Filters) -> Ids:
    if filters.condition:
        meant = np.any([*map(facts.conditions.labels_meant, filters.condition)], axis=0)
        ids = ids[meant.take(facts["condition_label"].take(ids))]
    for trait in TRAITS:
        if trait != "condition" and (wanted := getattr(filters, trait)):
            ids = ids[facts[trait].take(ids) == facts.traits[trait].find(wanted)]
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
    effects = facts.findings["side_effect"]
    for name in filters.side_effect:
        ids = ids[effects.of([_concept(facts, name)]).mask().take(ids)]
    for name in filters.without_side_effect:
        found = effects.of([_concept(facts, name)])
        # An outgoing reader that has found a concept nowhere may never have known it.
        looked_for = len(found.reviews) > 0 or not facts.readers.pending
        ids = effects.read_among(ids[~found.mask().take(ids) & looked_for])
    return ids


def _concept(facts: Facts, name: str) -> str:
    known = facts.findings["side_effect"].names
    if name_key(name) not in known:
        raise NotFoundError.among(f"The vocabulary has no side effect {name!r}.", name_key(name), known)
    return name_key(name)
