"""A condition's drugs in order, with small samples drawn towards the typical drug."""

from collections.abc import Iterator
from datetime import date

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rxpulse_ml.labels import Aspect
from rxpulse_services.core.paging import Page, Paging, page_by_rank
from rxpulse_services.db.store import Store
from rxpulse_services.drugs.answers import Answer, provenance, reading_of
from rxpulse_services.drugs.display import FIGURES, Display, Grid, figures, interval
from rxpulse_services.drugs.rows import Record, by_aspect, flat
from rxpulse_services.drugs.summaries import Summary, reviews_link, star_counts, summarise_parts
from rxpulse_services.drugs.view import View
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import Selection, period_of, select_all
from rxpulse_services.statistics.shares import Share
from rxpulse_services.statistics.shrinkage import Prior, shrink

FEWEST_TO_LEAD = 10  # ratings


class RankedDrug(Summary):
    rank: int
    drug: str
    shrunk: Share = Field(description="The positive share after shrinkage. Its `low` decides the rank.")
    few: bool = Field(description=f"Under {FEWEST_TO_LEAD} ratings, so it is kept from the top ranks.")
    first_date: date | None
    last_date: date | None


class Ranking(Answer, Page[RankedDrug]):
    conditions: list[str]
    aspect: Aspect
    drugs: int
    prior: Prior | None
    method: str = Field(description="How the order came about, in a sentence or two.")


def select_condition(store: Store, condition: str, filters: Filters) -> Selection:
    """A `condition` among the filters is ranked together with the named one."""
    everything = select_all(store, filters)
    names = (everything.facts.conditions.named(name).name for name in (condition, *filters.condition))
    return everything.but(condition=[*dict.fromkeys(names)])


def ranking(selection: Selection, paging: Paging) -> Ranking:
    facts, filters, names = selection.facts, selection.filters, list(selection.facts.drugs)
    ids, drugs = selection.by_drug
    counts = star_counts(facts, ids, filters.aspect, drugs, len(names))
    rated = np.flatnonzero(counts.any(axis=1))
    sizes = counts.sum(axis=1)
    prior, shrunk = shrink(counts[rated, -1], (sizes - counts[:, -1])[rated]) if len(rated) else (None, [])
    few = sizes < FEWEST_TO_LEAD
    order = [(rated[place], shrunk[place]) for place in _order(shrunk, few[rated], prior)] if prior else []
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
                shrunk=share,
                few=few[drug],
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
        method=_method(few[rated]),
        **provenance(facts, ids, reading_of([selection], "scores")),
    )


def _order(shrunk: list[Share], few: NDArray[np.bool_], prior: Prior) -> list[int]:
    """By the low end, except that the few-rated wait for the best of the rest, and for all above typical."""
    order = sorted(range(len(shrunk)), key=lambda place: -(shrunk[place].low or 0))
    enough = [place for place in order if not few[place]]
    good = [rank for rank, place in enumerate(enough) if (shrunk[place].share or 0) >= prior.share]
    return list(dict.fromkeys(enough[: max(good, default=0) + 1] + order))


def _method(few: NDArray[np.bool_]) -> str:
    shrinkage = (
        "Each share is drawn towards the typical drug's, and the low end of its interval sets the rank."
    )
    if few.all():
        return f"{shrinkage} No drug here has {FEWEST_TO_LEAD} ratings, so the order says little."
    return (
        f"{shrinkage} A drug with under {FEWEST_TO_LEAD} ratings cannot lead, "
        "and follows every better-known drug that is rated above the typical one."
    )


def _rows(found: Ranking) -> Iterator[Record]:
    for ranked in found.items:
        own = flat(ranked.model_dump(include={"rank", "drug", "shrunk", "few", "first_date", "last_date"}))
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
        found.method,
    ]


VIEW = View(Paging, Ranking, ranking, _rows, _display, select_condition)
