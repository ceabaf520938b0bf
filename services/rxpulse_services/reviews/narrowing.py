"""The filters that need neither a listing nor the text."""

from datetime import date

import numpy as np

from rxpulse_ml.labels import LABELS
from rxpulse_ml.side_effects.vocabulary import concepts
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.facts.building import STATUSES, TRAITS, UNRATED
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.reviews.filters import Filters


def narrow(facts: Facts, ids: Ids, filters: Filters) -> Ids:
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


def _concept_code(name: str) -> int:
    known = list(concepts())
    if name_key(name) not in known:
        raise NotFoundError.among(f"The vocabulary has no side effect {name!r}.", name_key(name), known)
    return known.index(name_key(name))
