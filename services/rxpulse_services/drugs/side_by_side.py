"""One kind of finding for several subjects: their side effects, reasons for stopping or topics."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.fields import AS_LIST, Name
from rxpulse_services.core.paging import Page, Paging, page_by_rank
from rxpulse_services.drugs.answers import Answer, provenance, reading_of
from rxpulse_services.drugs.compare import MAX_DRUGS
from rxpulse_services.drugs.display import Display, Grid, interval
from rxpulse_services.drugs.needs import drugs_named
from rxpulse_services.drugs.rows import Record
from rxpulse_services.drugs.tallies import Cohort, Tally, tally_row
from rxpulse_services.drugs.view import View
from rxpulse_services.names.subjects import AnsweredSubject
from rxpulse_services.readers.terms import kind_named
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.finding_filters import with_finding
from rxpulse_services.reviews.selection import Selection, select_all


class SideBySideOptions(Paging):
    drugs: Annotated[list[Name], AS_LIST] = Field(
        max_length=MAX_DRUGS, description="One or more: repeat it, or use commas."
    )
    kind: Name = Field(
        "side_effect", description="The kind of finding, such as `topic`, `course` or `reason`."
    )


class Row(BaseModel):
    name: str
    drugs: list[Tally] = Field(description="In the order of `subjects`.")


class SideBySide(Answer, Page[Row]):
    """The commonest first. Shares are of the texts read; those of reasons, of the writers who stopped."""

    kind: str
    subjects: list[AnsweredSubject]


def side_by_side(everything: Selection, options: SideBySideOptions) -> SideBySide:
    names = drugs_named(options.drugs)
    if not 1 <= len(names) <= MAX_DRUGS:
        raise InvalidInputError(f"Name 1 to {MAX_DRUGS} drugs.")
    kind, selections = kind_named(options.kind).name, [*map(everything.of, names)]
    cohorts = [Cohort.read_for(selection, kind) for selection in selections]
    if kind == "reason":
        cohorts = [cohort.having("course", "stopped") for cohort in cohorts]
    counts = np.array([cohort.findings(kind).counts() for cohort in cohorts])
    # By the mean of the shares, so that the largest subject does not set the order alone.
    weight = (counts / np.array([max(len(cohort.ids), 1) for cohort in cohorts])[:, None]).sum(axis=0)
    values = everything.facts.findings[kind].names
    codes = sorted(np.flatnonzero(weight).tolist(), key=lambda code: (-weight[code], values[code]))
    page = page_by_rank(codes, options.limit, options.cursor)
    rows = [
        Row(
            name=values[code],
            drugs=[
                cohort.tally(cohort.subject, int(count), with_finding(cohort.given, kind, values[code]))
                for cohort, count in zip(cohorts, counts[:, code], strict=True)
            ],
        )
        for code in page.items
    ]
    return SideBySide(
        items=rows,
        next_cursor=page.next_cursor,
        kind=kind,
        subjects=[selection.subject.answered() for selection in selections],
        **provenance(
            everything.facts,
            np.concatenate([cohort.ids for cohort in cohorts]),
            reading_of(selections, "findings"),
        ),
    )


def _rows(found: SideBySide) -> Iterator[Record]:
    for row in found.items:
        yield from (tally_row(own, drug=own.name, kind=found.kind) | {"name": row.name} for own in row.drugs)


def _display(found: SideBySide, _: Filters) -> Display:
    totals = [f"{own.name} (of {own.of:,})" for row in found.items[:1] for own in row.drugs]
    rows = [(row.name.replace("_", " "), *(interval(own.share) for own in row.drugs)) for row in found.items]
    return [
        Grid((found.kind.replace("_", " ").capitalize(), *totals), rows),
        *(subject.note for subject in found.subjects if subject.note),
    ]


VIEW = View(
    SideBySideOptions,
    SideBySide,
    side_by_side,
    _rows,
    _display,
    lambda store, _, filters: select_all(store, filters),
)
