"""Why people stop a drug, what they switch to, and what they come from."""

from collections.abc import Iterator

import numpy as np
from pydantic import BaseModel, Field

from rxpulse_ml.story.findings import COURSE_STATUSES, REASONS
from rxpulse_services.drugs.answers import SubjectAnswer, about
from rxpulse_services.drugs.display import Display, Grid, interval, quoted
from rxpulse_services.drugs.rate import rates_by
from rxpulse_services.drugs.rows import Record, flat
from rxpulse_services.drugs.summaries import Counted
from rxpulse_services.drugs.switches import Switch, switches, switches_told_elsewhere
from rxpulse_services.drugs.tallies import Cohort, Tally, tally_grid, tally_row, waiting
from rxpulse_services.drugs.view import NoOptions, View
from rxpulse_services.readers.accuracy import accuracy_of_reasons
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.quotations import Quotation, quotations
from rxpulse_services.reviews.selection import Selection
from rxpulse_services.statistics.shares import Share, share_of

_MOST_EFFECTS, _SWITCHES_SHOWN = 15, 6


class Reason(Tally):
    quotations: list[Quotation]


class OtherDrugs(BaseModel):
    """Under the same filters."""

    reviews: int
    stopped: Share
    reasons: dict[str, Share] = Field(description="Of those who stopped.")


class Course(SubjectAnswer, Counted):
    """`reviews` counts those whose text was read."""

    waiting: int = Field(description="Reviews with text that has yet to be read.")
    statuses: list[Tally]
    reasons: list[Reason] = Field(description="Of those who stopped. A review may give several, or none.")
    side_effects: list[Tally] = Field(description="What those who stopped for side effects report.")
    by_time_on_drug: list[Tally] = Field(description="The share who stopped, in each band.")
    switched_from: list[Switch] = Field(description="What this drug replaced, by its own reviews.")
    switched_to: list[Switch] = Field(description="What replaced it, by its own reviews.")
    left_for: list[Switch] = Field(description="Other drugs whose reviews say that they replaced this one.")
    came_from: list[Switch] = Field(description="Other drugs whose reviews say that this one replaced them.")
    other_drugs: OtherDrugs
    accuracy: str = Field(description="How well the reader finds each reason.")


def course(selection: Selection, _: NoOptions | None = None) -> Course:
    other_drugs = _other_drugs(selection)  # first, while its passing arrays add least to a command's memory
    read = Cohort.read_for(selection, "course")
    stopped = read.having("course", "stopped")
    reasons = stopped.tallies("reason", always=REASONS)
    examples = quotations(
        selection.pool.store, stopped.findings("reason"), "reason", [r.name for r in reasons]
    )
    stated = about(selection, read.ids, "everything")
    return Course(
        reviews=len(read.ids),
        waiting=waiting(selection, read),
        statuses=sorted(
            read.tallies("course", always=COURSE_STATUSES), key=lambda t: COURSE_STATUSES.index(t.name)
        ),
        reasons=[Reason(**dict(r), quotations=said) for r, said in zip(reasons, examples, strict=True)],
        side_effects=stopped.having("reason", "side_effects").tallies("side_effect", _MOST_EFFECTS),
        by_time_on_drug=[*rates_by(selection, "course", ["stopped"], ["time_on_drug"])],
        switched_from=switches(read, "switched_from"),
        switched_to=switches(read, "switched_to"),
        left_for=switches_told_elsewhere(selection, "switched_from"),
        came_from=switches_told_elsewhere(selection, "switched_to"),
        other_drugs=other_drugs,
        **read.link,
        accuracy=accuracy_of_reasons(stated["reader"]),
        **stated,
    )


def _other_drugs(selection: Selection) -> OtherDrugs:
    found = selection.facts.findings
    read = selection.background() & found["course"].read
    stopped = read & found["course"].of(["stopped"]).mask()
    counts = dict(zip(found["reason"].names, found["reason"].counts_within(stopped).tolist(), strict=True))
    n, stops = int(np.count_nonzero(read)), int(np.count_nonzero(stopped))
    return OtherDrugs(
        reviews=n,
        stopped=share_of(stops, n),
        reasons={name: share_of(counts[name], stops) for name in sorted(counts, key=lambda r: -counts[r])},
    )


def _rows(found: Course) -> Iterator[Record]:
    others = {"statuses": {"stopped": found.other_drugs.stopped}, "reasons": found.other_drugs.reasons}
    for part, tallies in found:
        for tally in tallies if isinstance(tallies, list) else ():
            row = tally_row(tally, drug=found.subject.name, part=part)
            row |= flat({"other_drugs": others.get(part, {}).get(tally.name, Share())})
            yield row | {"reasons": _reasons(tally) if isinstance(tally, Switch) else None}


def _reasons(switch: Switch) -> str:
    return "; ".join(f"{reason.replace('_', ' ')} {n:,}" for reason, n in switch.reasons.items())


def _display(found: Course, _: Filters) -> Display:
    others = found.other_drugs
    reasons = tally_grid("Why they stopped", found.reasons)
    flows = {
        "Switched to": found.switched_to,
        "Switched from": found.switched_from,
        "Left it for (other drugs' reviews)": found.left_for,
        "Came to it from (other drugs' reviews)": found.came_from,
    }
    return [
        f"{found.subject.name}: {found.reviews:,} texts read, {found.waiting:,} waiting.",
        tally_grid("Course", found.statuses),
        f"Of other drugs' {others.reviews:,} texts, {interval(others.stopped)} stopped.",
        Grid(
            (*reasons.headings, "Other drugs"),
            [
                (*row, interval(others.reasons[r.name]))
                for row, r in zip(reasons.rows, found.reasons, strict=True)
            ],
        ),
        found.accuracy,
        tally_grid("Side effects of those who stopped for them", found.side_effects[:_SWITCHES_SHOWN]),
        tally_grid("Stopped, by time on drug", found.by_time_on_drug),
        *(
            Grid(
                (title, "Reviews", "Why"), [(s.name, s.reviews, _reasons(s)) for s in flow[:_SWITCHES_SHOWN]]
            )
            for title, flow in flows.items()
            if flow
        ),
        *(quoted(r.name, quotation) for r in found.reasons for quotation in r.quotations[:1]),
    ]


VIEW = View(NoOptions, Course, course, _rows, _display)
