"""What a drug's reviewers report having had, what goes with it, and whether it is unusual."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rxpulse_ml.labels import Aspect
from rxpulse_ml.side_effects.vocabulary import concepts, groups
from rxpulse_services.core.fields import Name
from rxpulse_services.core.paging import Page, Paging, page_by_rank
from rxpulse_services.drugs.answers import SubjectAnswer, about
from rxpulse_services.drugs.background import Against, Background, background_of
from rxpulse_services.drugs.display import Display, Grid, interval, points, quoted
from rxpulse_services.drugs.rows import Record, flat
from rxpulse_services.drugs.summaries import Counted, one_group, reviews_link, star_counts
from rxpulse_services.drugs.tallies import Cohort, Tally, tally_grid
from rxpulse_services.drugs.view import View
from rxpulse_services.facts.findings import Findings
from rxpulse_services.facts.scans import Ids
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.finding_filters import with_finding
from rxpulse_services.reviews.quotations import Quotation, quotations
from rxpulse_services.reviews.selection import Selection
from rxpulse_services.statistics.differences import Difference, difference_of
from rxpulse_services.statistics.disproportionality import Disproportionality, disproportionality
from rxpulse_services.statistics.shares import Share, share_of

_QUOTED_EFFECTS = 5


class SideEffectOptions(Paging):
    against: Against = Field("all", description="Which other drugs' reviews are the norm.")
    drug_class: Name | None = Field(
        None, description="The class or collection that `against` refers to. By default, the main class."
    )
    sort: Literal["reviews", "impact", "signal", "serious"] = Field(
        "reviews",
        description="Most reported; most weight on the ratings; most disproportionate; serious events first.",
    )


class SideEffect(Counted):
    concept: str
    body_system: str
    serious: bool = Field(description="Of the group `serious`: a report to read, whatever its count.")
    share: Share = Field(description="Of the reviews whose text was read.")
    positive_with: Share = Field(description="The positive share of the stars, among those who report it.")
    positive_without: Share
    satisfaction_change: Difference | None = Field(
        description="With less without. An association, not a cause."
    )
    impact: float | None = Field(description="The drug's positive share, less that of reviews without it.")
    share_of_negative: Share = Field(description="How many of the negative reviews report it.")
    disproportionality: Disproportionality | None = Field(description="Null if no other drug has reviews.")
    quotations: list[Quotation] = Field([])


class SideEffects(SubjectAnswer, Page[SideEffect], Counted):
    """`reviews` counts those whose text was read."""

    aspect: Aspect
    waiting: int = Field(description="Reviews with text that has yet to be read.")
    background: Background
    serious: list[Tally] = Field(description="The serious events among all of `items`' pages.")
    withdrawal: list[Tally] = Field(description="On stopping or missing a dose. These are no side effects.")
    wanted: list[Tally] = Field(description="Effects that the writers welcome. These are no side effects.")


class Reports(NamedTuple):
    """The side effects of a selection's reviews that were read, set against a background."""

    ids: Ids
    found: Findings
    counts: NDArray[np.intp]
    background: Background
    unusual: list[Any]  # for each concept's code, a `Disproportionality` or None

    def ranked(self, first: Callable[[int], float]) -> list[int]:
        """The codes of those that are reported. Of equals, the commonest comes first."""
        reported = np.flatnonzero(self.counts).tolist()
        return sorted(reported, key=lambda code: (first(code), -self.counts[code], self.found.names[code]))

    def by_signal(self, code: int) -> float:
        return -self.unusual[code].ic025 if self.unusual[code] else 0


def reports_of(selection: Selection, against: Against = "all", drug_class: str | None = None) -> Reports:
    every = selection.facts.findings["side_effect"]
    ids = every.read_among(selection.ids)
    found = selection.pool.findings("side_effect").within(ids)
    counts = found.counts()
    background, others = background_of(selection, ids, against, drug_class)
    unusual: list[Any] = [None] * len(counts)
    if len(ids) and background.reviews:
        unusual = disproportionality(counts, len(ids), every.counts_within(others), background.reviews)
    return Reports(ids, found, counts, background, unusual)


def side_effects(
    selection: Selection, options: SideEffectOptions, reports: Reports | None = None
) -> SideEffects:
    """A caller that has the reports against the options' background may pass them."""
    facts, selected, aspect = selection.facts, selection.ids, selection.filters.aspect
    reports = reports or reports_of(selection, options.against, options.drug_class)
    ids, found, counts, background, unusual = reports
    given = {"status": "read"} | selection.filters.given()
    stars = star_counts(facts, found.reviews, aspect, found.values.astype(np.intp), len(counts))
    [all_stars] = star_counts(facts, ids, aspect, one_group(ids), 1)
    names, read = found.names, Cohort(facts, ids, selection.subject.name, given, selection.pool.findings)

    orders: dict[str, Callable[[int], float]] = {
        "reviews": lambda _: 0,
        "impact": lambda code: _ratings(stars[code], all_stars)["impact"] or 0,
        "signal": reports.by_signal,
        "serious": lambda code: -(names[code] in groups()["serious"]),
    }
    page = page_by_rank(reports.ranked(orders[options.sort]), options.limit, options.cursor)
    said = quotations(selection.pool.store, found, "side_effect", [names[code] for code in page.items])
    return SideEffects(
        items=[
            SideEffect(
                concept=names[code],
                body_system=concepts().get(names[code], "other"),  # an outgoing reader may know others
                serious=names[code] in groups()["serious"],
                disproportionality=unusual[code],
                quotations=examples,
                **_ratings(stars[code], all_stars),
                reviews=counts[code],
                share=share_of(int(counts[code]), len(ids)),
                **reviews_link(selection.subject.name, with_finding(given, "side_effect", names[code])),
            )
            for code, examples in zip(page.items, said, strict=True)
        ],
        next_cursor=page.next_cursor,
        aspect=aspect,
        reviews=len(ids),
        waiting=int(np.count_nonzero(facts["status"].take(selected))) - len(ids),
        background=background,
        serious=read.tallies("side_effect", only=groups()["serious"]),
        withdrawal=Cohort.read_for(selection, "withdrawal_effect").tallies("withdrawal_effect"),
        wanted=Cohort.read_for(selection, "wanted_effect").tallies("wanted_effect"),
        **reviews_link(selection.subject.name, given),
        **about(selection, ids, "everything"),
    )


def _ratings(having: NDArray[np.intp], everyone: NDArray[np.intp]) -> dict[str, Any]:
    """From star counts by label."""
    rest = everyone - having
    with_it, without = share_of(having[-1], having.sum()), share_of(rest[-1], rest.sum())
    change = difference_of(with_it, without)
    return {
        "positive_with": with_it,
        "positive_without": without,
        "satisfaction_change": change,
        "impact": change.difference * having.sum() / everyone.sum() if change else None,
        "share_of_negative": share_of(having[0], everyone[0]),
    }


def _rows(found: SideEffects) -> Iterator[Record]:
    for effect in found.items:
        yield {
            "drug": found.subject.name,
            **effect.model_dump(include={"concept", "body_system"}),
            "aspect": found.aspect,
            "reviews_read": found.reviews,
            **flat(effect.model_dump(exclude={"quotations", "filters"})),
            "background": found.background.description,
            "quotation": next((quotation.text for quotation in effect.quotations), None),
        }


def _display(found: SideEffects, _: Filters) -> Display:
    headings = ("Side effect", "Reviews", "Share", f"Points of {found.aspect}", "In negative reviews")
    rows = [
        (
            e.concept,
            f"{e.reviews:,}",
            interval(e.share),
            points(e.satisfaction_change),
            interval(e.share_of_negative),
        )
        + ((f"{d.prr.value:.1f}", f"{d.ic025:z.2f}", "yes" * d.signal) if (d := e.disproportionality) else ())
        for e in found.items
    ]
    return [
        f"{found.subject.name}: {found.reviews:,} texts read, {found.waiting:,} waiting. "
        f"Compared with: {found.background.description} ({found.background.reviews:,} texts).",
        *([tally_grid("Serious events", found.serious[:_QUOTED_EFFECTS])] if found.serious else []),
        Grid((*headings, "PRR", "IC025", "Signal"), rows),
        *(
            tally_grid(title, tallies[:_QUOTED_EFFECTS])
            for title, tallies in (
                ("On stopping or missing a dose", found.withdrawal),
                ("Wanted", found.wanted),
            )
            if tallies
        ),
        *(
            quoted(e.concept, quotation)
            for e in found.items[:_QUOTED_EFFECTS]
            for quotation in e.quotations[:1]
        ),
    ]


VIEW = View(SideEffectOptions, SideEffects, side_effects, _rows, _display)
