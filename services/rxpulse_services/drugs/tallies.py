"""How many reviews have each finding of a kind, each count with the way to its reviews."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import Field

from rxpulse_ml.labels import LABELS
from rxpulse_services.drugs.display import Grid, interval
from rxpulse_services.drugs.rows import Record, flat
from rxpulse_services.drugs.summaries import Counted, ReviewsLink, reviews_link
from rxpulse_services.facts.building import UNRATED
from rxpulse_services.facts.findings import Findings
from rxpulse_services.facts.scans import once_each
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.reviews.filters import FilterValues
from rxpulse_services.reviews.finding_filters import with_finding
from rxpulse_services.reviews.narrowing import named_among
from rxpulse_services.reviews.selection import Selection
from rxpulse_services.statistics.shares import Share, share_of


class Tally(Counted):
    name: str
    of: int = Field(description="The denominator of `share`.")
    share: Share = Field(description="With Wilson's interval, which leaves out the reader's error.")


@dataclass(frozen=True)
class Cohort:
    """Reviews that serve as a denominator, with the subject and the filters that list them."""

    facts: Facts
    ids: Ids
    subject: str
    given: FilterValues
    among: Callable[[str], Findings] | None = None  # for each kind, some findings that include its own
    _findings: dict[str, Findings] = field(default_factory=dict, init=False)

    @classmethod
    def read_for(cls, selection: Selection, kind: str) -> "Cohort":
        ids = selection.facts.findings[kind].read_among(selection.ids)
        given = selection.filters.given() | {"read_for": kind}
        return cls(selection.facts, ids, selection.subject.name, given, selection.pool.findings)

    @property
    def link(self) -> ReviewsLink:
        return reviews_link(self.subject, self.given)

    def findings(self, kind: str) -> Findings:
        if kind not in self._findings:
            wider = self.among(kind) if self.among else self.facts.findings[kind]
            self._findings[kind] = wider.within(self.ids)
        return self._findings[kind]

    def having(self, kind: str, word: str) -> "Cohort":
        """`word` is a value, or stands for several."""
        ids = once_each(named_among(self.findings(kind), kind, word).reviews)
        return replace(self, ids=ids, given=with_finding(self.given, kind, word))

    def share_of(self, whole: "Cohort", name: str) -> Tally:
        return whole.tally(name, len(self.ids), self.given)

    def tally(self, name: str, count: int, given: FilterValues) -> Tally:
        n = len(self.ids)
        return Tally(
            name=name, reviews=count, of=n, share=share_of(count, n), **reviews_link(self.subject, given)
        )

    def tallies(
        self,
        kind: str,
        most: int | None = None,
        always: Collection[str] = (),
        only: Collection[str] | None = None,
    ) -> list[Tally]:
        """The commonest first. Those of `always` are listed even if no review has them."""
        found = self.findings(kind) if only is None else self.findings(kind).of(only)
        counts = found.counts()
        counted = dict.fromkeys(always, 0) | {found.names[c]: int(counts[c]) for c in np.flatnonzero(counts)}
        names = sorted(counted, key=lambda name: (-counted[name], name))[:most]
        return [self.tally(name, counted[name], with_finding(self.given, kind, name)) for name in names]

    def positive(self, aspect: str) -> Share:
        """Of the stars."""
        labels = self.facts[aspect].take(self.ids)
        return share_of(int((labels == LABELS.index("positive")).sum()), int((labels != UNRATED).sum()))


def waiting(selection: Selection, read: Cohort) -> int:
    """The reviews with text that have yet to be read."""
    return int(np.count_nonzero(selection.facts["status"].take(selection.ids))) - len(read.ids)


def tally_row(tally: Tally, **lead: object) -> Record:
    return {**lead, **flat(tally.model_dump(include={"name", "reviews", "of", "share", "reviews_url"}))}


def tally_grid(heading: str, tallies: Collection[Tally]) -> Grid:
    rows = [(t.name.replace("_", " "), f"{t.reviews:,} of {t.of:,}", interval(t.share)) for t in tallies]
    return Grid((heading, "Reviews", "Share"), rows)
