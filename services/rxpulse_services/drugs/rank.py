"""A condition's drugs in order, with small samples drawn towards the typical drug."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from rxpulse_ml.labels import Aspect
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.paging import Page, Paging, page_by_rank
from rxpulse_services.db.store import Store
from rxpulse_services.drugs.answers import Answer, provenance
from rxpulse_services.drugs.display import FIGURES, Display, Grid, figures, interval
from rxpulse_services.drugs.rows import Record, by_aspect, flat
from rxpulse_services.drugs.summaries import Summary, reviews_link, star_counts, summarise_parts
from rxpulse_services.drugs.view import View
from rxpulse_services.facts.snapshot import Facts
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import Selection, period_of, select_all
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


class Ranking(Answer, Page[RankedDrug]):
    conditions: list[str]
    aspect: Aspect
    drugs: int
    prior: Prior | None


def select_condition(store: Store, condition: str, filters: Filters) -> Selection:
    """A `condition` among the filters is ranked together with the named one."""
    everything = select_all(store, filters)
    return everything.but(condition=_as_stored(everything.facts, [condition, *filters.condition]))


def ranking(selection: Selection, paging: Paging) -> Ranking:
    facts, filters, names = selection.facts, selection.filters, list(selection.facts.drugs)
    ids, drugs = selection.by_drug()
    counts = star_counts(facts, ids, filters.aspect, drugs, len(names))
    rated = np.flatnonzero(counts.any(axis=1))
    prior, shrunk = _shrink(counts[rated, -1], counts[rated, :-1].sum(axis=1))
    order = sorted(zip(rated.tolist(), shrunk, strict=True), key=lambda entry: -entry[1]["low"])
    page = page_by_rank(list(enumerate(order, 1)), paging.limit, paging.cursor)
    parts = [ids[drugs == drug] for _, (drug, _) in page.items]
    links = [reviews_link(names[drug], filters.given()) for _, (drug, _) in page.items]
    items = []
    for (rank, (drug, share)), part, summary in zip(
        page.items, parts, summarise_parts(facts, parts, links), strict=True
    ):
        first, last = period_of(facts, part) or (None, None)
        items.append(
            RankedDrug(
                rank=rank,
                drug=names[drug],
                shrunk=Share(**share),
                first_date=first,
                last_date=last,
                **summary,
            )
        )
    return Ranking(
        items=items,
        next_cursor=page.next_cursor,
        conditions=filters.condition,
        aspect=filters.aspect,
        drugs=len(rated),
        prior=prior,
        **provenance(facts, ids),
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


def _rows(found: Ranking) -> Iterator[Record]:
    for ranked in found.items:
        own = flat(ranked.model_dump(include={"rank", "drug", "shrunk", "first_date", "last_date"}))
        yield from (row for row in by_aspect(own, ranked) if row["aspect"] == found.aspect)


def _display(found: Ranking, _: Filters) -> Display:
    rows = [
        (d.rank, d.drug, interval(d.shrunk), *figures(d, found.aspect), d.first_date, d.last_date)
        for d in found.items
    ]
    return [
        f"{found.drugs:,} drugs for {', '.join(found.conditions)}, "
        f"by the low end of their shrunk {found.aspect}",
        Grid(("Rank", "Drug", "Shrunk positive", *FIGURES, "From", "To"), rows),
    ]


VIEW = View(Paging, Ranking, ranking, _rows, _display, select_condition)
