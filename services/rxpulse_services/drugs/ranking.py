"""A condition's drugs in order, with small samples drawn towards the typical drug."""

from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.labels import Aspect
from rxpulse_services.drugs.answers import Stated, stated
from rxpulse_services.drugs.names import name_key
from rxpulse_services.drugs.shares import Share
from rxpulse_services.drugs.summaries import Summary, source_of, star_counts, summarise
from rxpulse_services.errors import NotFoundError
from rxpulse_services.facts.selection import DRUG_FILTERS, narrow, period_of
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.paging import DEFAULT_LIMIT, Page, page_by_rank
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.store import Store

# However unlike the drugs seem, a few reviews do not outweigh the prior; however alike, hundreds do.
_STRENGTHS = np.geomspace(10, 200, 14)
_MEANS = np.linspace(0.02, 0.98, 49)


class RankedDrug(Summary):
    rank: int
    drug: str
    shrunk: Share = Field(description="The positive share after shrinkage. Its `low` decides the rank.")
    first_date: date | None
    last_date: date | None


class Prior(BaseModel):
    """Each drug starts as if it had `strength` reviews with this positive `share`."""

    share: float
    strength: float


class Ranking(Stated, Page[RankedDrug]):
    conditions: list[str]
    aspect: Aspect
    drugs: int
    prior: Prior | None


def rank_drugs(
    store: Store,
    condition: str,
    filters: Filters | None = None,
    limit: int = DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Ranking:
    """A `condition` among the filters is ranked together with the named one."""
    from scipy.special import betaincinv

    facts, filters = current_facts(store), filters or Filters()
    if unfit := DRUG_FILTERS & filters.given().keys():
        raise InvalidInputError(f"{', '.join(sorted(unfit))} applies to one drug only. Leave it out.")
    known = facts.traits["condition"]
    for name in (condition, *filters.condition):
        if known.find(name) < 0:
            raise NotFoundError.among(
                f"No review is for {name!r}.", name_key(name), [*map(name_key, known.names)]
            )
    conditions = list(
        dict.fromkeys(known.names[known.find(name)] for name in (condition, *filters.condition))
    )
    filters = filters.but(condition=conditions)
    ids, drugs = facts.counted
    chosen = facts.mask(narrow(facts, np.arange(len(facts["day"]), dtype=np.int32), filters)).take(ids)
    ids, drugs, names = ids[chosen], drugs[chosen], list(facts.drugs)
    counts = star_counts(facts, ids, filters.aspect, drugs, len(names))
    rated = np.flatnonzero(counts.any(axis=1))
    positive, other = counts[rated, -1], counts[rated, :-1].sum(axis=1)
    prior = fit_prior(positive, other) if len(rated) else None
    a, b = (prior.share * prior.strength, (1 - prior.share) * prior.strength) if prior else (1, 1)
    low, high = (betaincinv(a + positive, b + other, tail) for tail in (0.025, 0.975))
    mean = (a + positive) / (a + b + positive + other)
    page = page_by_rank(list(enumerate(np.argsort(-low, kind="stable").tolist(), 1)), limit, cursor)
    items = []
    for rank, place in page.items:
        drug, own = names[rated[place]], ids[drugs == rated[place]]
        first, last = period_of(facts, own) or (None, None)
        shrunk = Share(share=mean[place], low=low[place], high=high[place])
        items.append(
            (own, {"rank": rank, "drug": drug, "shrunk": shrunk, "first_date": first, "last_date": last})
        )
    sources = [source_of(str(fields["drug"]), filters.given()) | fields for _, fields in items]
    members = np.arange(len(items)).repeat([len(own) for own, _ in items])
    summaries = summarise(facts, np.concatenate([ids[:0], *(own for own, _ in items)]), members, sources)
    return Ranking(
        items=[RankedDrug(**summary) for summary in summaries],
        next_cursor=page.next_cursor,
        conditions=conditions,
        aspect=filters.aspect,
        drugs=len(rated),
        prior=prior,
        **stated(facts, ids),
    )


def fit_prior(positive: NDArray[Any], other: NDArray[Any]) -> Prior:
    """The beta distribution of drugs' true shares under which these counts are likeliest."""
    from scipy.special import betaln

    (positive, other), drugs = np.unique([positive, other], axis=1, return_counts=True)
    a, b = (np.outer(means, _STRENGTHS)[:, :, None] for means in (_MEANS, 1 - _MEANS))
    likelihood = ((betaln(a + positive, b + other) - betaln(a, b)) * drugs).sum(axis=2)
    mean, strength = np.unravel_index(likelihood.argmax(), likelihood.shape)
    return Prior(share=_MEANS[mean], strength=_STRENGTHS[strength])
