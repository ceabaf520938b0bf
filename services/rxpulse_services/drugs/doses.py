"""Satisfaction and side effects by the dose that a review states."""

from collections.abc import Iterator

from pydantic import Field

from rxpulse_ml.labels import Aspect
from rxpulse_services.core.paging import Page, Paging, page_by_rank
from rxpulse_services.drugs.answers import SubjectAnswer, about
from rxpulse_services.drugs.display import Display, Grid, interval
from rxpulse_services.drugs.rows import Record, flat
from rxpulse_services.drugs.summaries import Counted
from rxpulse_services.drugs.tallies import Cohort, Tally, tally_row, waiting
from rxpulse_services.drugs.view import View
from rxpulse_services.readers.story import dose_written
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.finding_filters import ANY
from rxpulse_services.reviews.selection import Selection
from rxpulse_services.statistics.shares import Share

_MOST_EFFECTS = 5


class Dose(Tally):
    """Its share is of the reviews that state a dose. One that names two doses counts under both."""

    amount: float
    unit: str | None
    positive: Share = Field(description="The positive share of the stars.")
    any_side_effect: Tally
    side_effects: list[Tally] = Field(description="The commonest at this dose.")


class Doses(SubjectAnswer, Page[Dose], Counted):
    """The commonest doses first. `reviews` counts those whose text was read."""

    waiting: int = Field(description="Reviews with text that has yet to be read.")
    stating: Tally = Field(description="Those that state a dose.")
    aspect: Aspect


def doses(selection: Selection, paging: Paging) -> Doses:
    read, aspect = Cohort.read_for(selection, "dose"), selection.filters.aspect
    stating = read.having("dose", ANY)
    written = {tally.name: dose_written(tally.name) for tally in stating.tallies("dose")}
    # A dose with a unit also counts its bare number, so each amount stands once, with its commonest unit.
    by_amount: dict[float, str] = {}
    for name in sorted(written, key=lambda name: written[name][1] is None):
        by_amount.setdefault(written[name][0], name)
    names = [name for name in written if by_amount[written[name][0]] == name]
    page = page_by_rank(names, paging.limit, paging.cursor)
    items = []
    for name in page.items:
        own, (amount, unit) = read.having("dose", name), written[name]
        items.append(
            Dose(
                **dict(own.share_of(stating, name)),
                amount=amount,
                unit=unit,
                positive=own.positive(aspect),
                any_side_effect=own.having("side_effect", ANY).share_of(own, "any side effect"),
                side_effects=own.tallies("side_effect", _MOST_EFFECTS),
            )
        )
    return Doses(
        items=sorted(items, key=lambda dose: -dose.reviews),
        next_cursor=page.next_cursor,
        reviews=len(read.ids),
        waiting=waiting(selection, read),
        stating=stating.share_of(read, "states a dose"),
        aspect=aspect,
        **read.link,
        **about(selection, read.ids),
    )


def _commonest(dose: Dose) -> str:
    return "; ".join(f"{effect.name} {effect.reviews:,}" for effect in dose.side_effects[:3])


def _rows(found: Doses) -> Iterator[Record]:
    for dose in found.items:
        figures = {"positive": dose.positive, "any_side_effect": dose.any_side_effect.share}
        row = tally_row(dose, drug=found.subject.name, amount=dose.amount, unit=dose.unit)
        yield row | flat(figures) | {"side_effects": _commonest(dose)}


def _display(found: Doses, _: Filters) -> Display:
    rows = [
        (d.name, f"{d.reviews:,}", interval(d.positive), interval(d.any_side_effect.share), _commonest(d))
        for d in sorted(found.items, key=lambda dose: dose.amount)
    ]
    return [
        f"{found.subject.name}: {found.stating.reviews:,} of {found.reviews:,} texts state a dose.",
        Grid(("Dose", "Reviews", "Stars positive", "Any side effect", "Commonest"), rows),
        "People who move to a higher dose differ from those who do not, so this shows no effect of the dose.",
    ]


VIEW = View(Paging, Doses, doses, _rows, _display)
