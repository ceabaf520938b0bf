"""A condition's drugs in order, with small samples drawn towards the typical drug."""

from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.labels import Aspect
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.paging import DEFAULT_LIMIT, Page, page_by_rank
from rxpulse_services.db.store import Store
from rxpulse_services.drugs.answers import Stated, stated
from rxpulse_services.drugs.summaries import Summary, source_of, star_counts, summarise_parts
from rxpulse_services.facts.snapshot import Facts, current_facts
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import DRUG_FILTERS, narrow, period_of
from rxpulse_services.statistics.shares import Share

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
    facts, filters = current_facts(store), filters or Filters()
    if unfit := DRUG_FILTERS & filters.given().keys():
        raise InvalidInputError(f"{', '.join(sorted(unfit))} applies to one drug only. Leave it out.")
    conditions = _as_stored(facts, [condition, *filters.condition])
    filters = filters.but(condition=conditions)
    ids, drugs = facts.counted
    chosen = facts.mask(narrow(facts, np.arange(len(facts["day"]), dtype=np.int32), filters)).take(ids)
    ids, drugs, names = ids[chosen], drugs[chosen], list(facts.drugs)
    counts = star_counts(facts, ids, filters.aspect, drugs, len(names))
    rated = np.flatnonzero(counts.any(axis=1))
    prior, shrunk = _shrink(counts[rated, -1], counts[rated, :-1].sum(axis=1))
    order = sorted(zip(rated.tolist(), shrunk, strict=True), key=lambda entry: -entry[1]["low"])
    page = page_by_rank(list(enumerate(order, 1)), limit, cursor)
    parts, sources = [], []
    for rank, (drug, share) in page.items:
        parts.append(ids[drugs == drug])
        first, last = period_of(facts, parts[-1]) or (None, None)
        fields = {"rank": rank, "drug": names[drug], "shrunk": share, "first_date": first, "last_date": last}
        sources.append(source_of(names[drug], filters.given()) | fields)
    return Ranking(
        items=[RankedDrug(**summary) for summary in summarise_parts(facts, parts, sources)],
        next_cursor=page.next_cursor,
        conditions=conditions,
        aspect=filters.aspect,
        drugs=len(rated),
        prior=prior,
        **stated(facts, ids),
    )


def _as_stored(facts: Facts, conditions: list[str]) -> list[str]:
    """Each condition once, spelt as its reviews have it."""
    known = facts.traits["condition"]
    for name in conditions:
        if known.find(name) < 0:
            raise NotFoundError.among(
                f"No review is for {name!r}.", name_key(name), [*map(name_key, known.names)]
            )
    return list(dict.fromkeys(known.names[known.find(name)] for name in conditions))


def _shrink(positive: NDArray[Any], other: NDArray[Any]) -> tuple[Prior | None, list[dict[str, float]]]:
    """The prior, and the fields of each drug's `Share` under it."""
    from scipy.special import betaincinv

    if not len(positive):
        return None, []
    prior = fit_prior(positive, other)
    a, b = prior.share * prior.strength + positive, (1 - prior.share) * prior.strength + other
    figures = np.column_stack([a / (a + b), betaincinv(a, b, 0.025), betaincinv(a, b, 0.975)])
    return prior, [{"share": share, "low": low, "high": high} for share, low, high in figures.tolist()]


def fit_prior(positive: NDArray[Any], other: NDArray[Any]) -> Prior:
    """The beta distribution of drugs' true shares under which these counts are likeliest."""
    from scipy.special import betaln

    (positive, other), drugs = np.unique([positive, other], axis=1, return_counts=True)
    a, b = (np.outer(means, _STRENGTHS)[:, :, None] for means in (_MEANS, 1 - _MEANS))
    likelihood = ((betaln(a + positive, b + other) - betaln(a, b)) * drugs).sum(axis=2)
    mean, strength = np.unravel_index(likelihood.argmax(), likelihood.shape)
    return Prior(share=_MEANS[mean], strength=_STRENGTHS[strength])
