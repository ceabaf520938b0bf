"""Where a drug's writers go, and where they come from."""

from collections import defaultdict

import numpy as np
from pydantic import Field

from rxpulse_services.drugs.summaries import reviews_link
from rxpulse_services.drugs.tallies import Cohort, Tally
from rxpulse_services.facts.scans import places_of
from rxpulse_services.facts.snapshot import Facts, Ids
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
    reasons = _reasons(cohort.facts, kind, found.reviews, found.values, found.details)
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
    ids, drugs = everything.by_drug_among(named.reviews)
    telling = drugs != facts.drugs.get(drug, -1)
    ids, drugs, totals = ids[telling], drugs[telling], everything.read_by_drug(kind)
    counts = np.bincount(drugs, minlength=len(facts.drugs))
    given = with_finding(everything.filters.given() | {"read_for": kind}, kind, drug)
    reasons = _reasons(facts, kind, ids, drugs, named.details.take(named.reviews.searchsorted(ids)))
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


def _reasons(facts: Facts, kind: str, ids: Ids, keys: Ids, details: Ids) -> dict[int, dict[str, int]]:
    """For each key. Leaving the reviewed drug has the review's reasons, and leaving another the switch's."""
    if kind == "switched_from":
        names, keys, reasons = facts.findings[kind].detail_names, keys[details != 0], details[details != 0]
    else:
        stops = facts.findings["reason"]
        each = stops.reviews.searchsorted(ids, side="right") - stops.reviews.searchsorted(ids)
        names, keys, reasons = stops.names, keys.repeat(each), stops.values[places_of(ids, stops.reviews)]
    cells, counts = np.unique(keys.astype(np.int64) * len(names) + reasons, return_counts=True)
    counted = defaultdict[int, dict[str, int]](dict)
    for place in np.argsort(-counts, kind="stable").tolist():
        key, reason = divmod(int(cells[place]), len(names))
        counted[key][names[reason]] = int(counts[place])
    return counted
