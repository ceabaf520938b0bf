"""Where a drug's writers go, and where they come from."""

from collections import Counter, defaultdict

import numpy as np
from pydantic import Field

from rxpulse_services.drugs.summaries import reviews_link
from rxpulse_services.drugs.tallies import Cohort, Tally
from rxpulse_services.facts.snapshot import Ids
from rxpulse_services.reviews.finding_filters import with_finding
from rxpulse_services.reviews.selection import Selection
from rxpulse_services.statistics.shares import share_of

_MOST_SWITCHES = 25


class Switch(Tally):
    """`name` is the other drug."""

    reasons: dict[str, int] = Field(
        description="Why the earlier of the two drugs was left, where that is said."
    )


def switches(cohort: Cohort, kind: str) -> list[Switch]:
    """Those that the cohort's own reviews tell of. `kind` is `switched_from` or `switched_to`."""
    found = cohort.findings(kind)
    reasons = _reasons(cohort, kind, found.reviews, found.values, found.details)
    return [
        Switch(**dict(tally), reasons=reasons[found.names.index(tally.name)])
        for tally in cohort.tallies(kind, _MOST_SWITCHES)
    ]


def switches_told_elsewhere(selection: Selection, kind: str) -> list[Switch]:
    """Other drugs' reviews that name this one. Each share is of that other drug's reviews.

    A text names an ingredient, so a brand gets its ingredient's. A class gets none.
    """
    facts, subject = selection.facts, selection.subject
    if len(subject.drugs) != 1:
        return []
    [drug], everything = subject.drugs, selection.everything()
    named = facts.findings[kind].of([drug])
    ids, drugs = everything.by_drug()
    read = facts.findings[kind].read.take(ids) & (drugs != facts.drugs.get(drug, -1))
    telling = read & named.mask().take(ids)
    totals, counts = (np.bincount(drugs[rows], minlength=len(facts.drugs)) for rows in (read, telling))
    given = with_finding(everything.filters.given() | {"read_for": kind}, kind, drug)
    details = named.details.take(named.reviews.searchsorted(ids[telling]))
    reasons = _reasons(
        Cohort(facts, np.unique(ids[telling]), "", given), kind, ids[telling], drugs[telling], details
    )
    names = list(facts.drugs)
    return [
        Switch(
            name=names[code],
            reviews=counts[code],
            of=totals[code],
            share=share_of(counts[code], totals[code]),
            reasons=reasons[code],
            **reviews_link(names[code], given),
        )
        for code in np.argsort(-counts, kind="stable")[:_MOST_SWITCHES].tolist()
        if counts[code]
    ]


def _reasons(cohort: Cohort, kind: str, ids: Ids, keys: Ids, details: Ids) -> dict[int, dict[str, int]]:
    """For each key. Leaving the reviewed drug has the review's reasons, and leaving another the switch's."""
    counts = defaultdict[int, Counter[str]](Counter)
    if kind == "switched_from":
        names = cohort.facts.findings[kind].detail_names
        for key, detail in zip(keys.tolist(), details.tolist(), strict=True):
            counts[key].update([names[detail]] if detail else [])
    else:
        stops, own = cohort.findings("reason"), defaultdict[int, list[str]](list)
        for review, value in zip(stops.reviews.tolist(), stops.values.tolist(), strict=True):
            own[review].append(stops.names[value])
        for key, review in zip(keys.tolist(), ids.tolist(), strict=True):
            counts[key].update(own[review])
    return {key: dict(counted.most_common()) for key, counted in counts.items()}
