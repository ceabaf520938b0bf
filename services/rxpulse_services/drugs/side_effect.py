"""The drugs whose reviewers most often report a side effect."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from rxpulse_services.core.paging import Page, Paging, page_by_rank
from rxpulse_services.db.store import Store
from rxpulse_services.drugs.answers import Answer, provenance
from rxpulse_services.drugs.display import Display, interval
from rxpulse_services.drugs.rows import Record
from rxpulse_services.drugs.summaries import reviews_link
from rxpulse_services.drugs.tallies import Cohort, Tally, tally_grid, tally_row
from rxpulse_services.drugs.view import View
from rxpulse_services.readers.story import concepts_named
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.narrowing import findings_named
from rxpulse_services.reviews.selection import Selection, select_all
from rxpulse_services.statistics.shares import share_of

# Each drug starts as if it had this many reviews at all drugs' rate.
_PRIOR_REVIEWS = 50


class ReportingDrug(Tally):
    rank: int
    at_least: float = Field(description="The low end of its share after shrinkage, which decides the rank.")


class ReportingDrugs(Answer, Page[ReportingDrug]):
    term: str
    concepts: list[str] = Field(description="What the term stands for. A review counts if it reports any.")
    overall: Tally = Field(description="Among all drugs' reviews.")
    drugs: int = Field(description="How many have a report.")


@dataclass(frozen=True)
class _AboutTerm(Selection):
    term: str


def _select(store: Store, term: str, filters: Filters) -> Selection:
    return _AboutTerm(select_all(store).pool, filters, term)


def reporting_drugs(selection: Selection, paging: Paging) -> ReportingDrugs:
    from scipy.special import betaincinv

    assert isinstance(selection, _AboutTerm)
    facts, concepts = selection.facts, concepts_named(selection.term)
    read = Cohort.read_for(selection, "side_effect")
    named = replace(read, among=lambda kind: findings_named(facts, kind, selection.term))
    reporting = named.having("side_effect", selection.term)
    totals = selection.read_by_drug("side_effect")
    counts = np.bincount(selection.by_drug_among(reporting.ids)[1], minlength=len(facts.drugs))
    codes, usual = np.flatnonzero(counts), _PRIOR_REVIEWS * (len(reporting.ids) + 0.5) / (len(read.ids) + 1)
    lows = betaincinv(usual + counts[codes], _PRIOR_REVIEWS - usual + (totals - counts)[codes], 0.025)
    ranked = sorted(zip(lows.tolist(), codes.tolist(), strict=True), key=lambda entry: -entry[0])
    page, names = page_by_rank(list(enumerate(ranked, 1)), paging.limit, paging.cursor), list(facts.drugs)
    return ReportingDrugs(
        items=[
            ReportingDrug(
                rank=rank,
                name=names[code],
                reviews=counts[code],
                of=totals[code],
                share=share_of(counts[code], totals[code]),
                at_least=low,
                **reviews_link(names[code], reporting.given),
            )
            for rank, (low, code) in page.items
        ],
        next_cursor=page.next_cursor,
        term=selection.term,
        concepts=concepts,
        overall=reporting.share_of(read, "all drugs"),
        drugs=len(codes),
        **provenance(facts, read.ids),
    )


def _rows(found: ReportingDrugs) -> Iterator[Record]:
    for drug in found.items:
        yield tally_row(drug, term=found.term, rank=drug.rank) | {"at_least": drug.at_least}


def _display(found: ReportingDrugs, _: Filters) -> Display:
    named = (
        found.concepts[0] if len(found.concepts) == 1 else f"{found.term} ({len(found.concepts)} concepts)"
    )
    return [
        f"{named}: {interval(found.overall.share)} of {found.overall.of:,} texts, "
        f"under {found.drugs:,} drugs.",
        tally_grid("Drug", found.items),
        "The order allows for chance, so a drug with few reviews cannot lead on a handful of reports.",
    ]


VIEW = View(Paging, ReportingDrugs, reporting_drugs, _rows, _display, _select)
