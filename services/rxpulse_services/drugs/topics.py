"""What a drug's reviewers praise and complain of."""

from collections.abc import Iterator

from pydantic import Field

from rxpulse_ml.labels import Aspect
from rxpulse_ml.story.findings import TOPICS
from rxpulse_services.core.fields import Strict
from rxpulse_services.core.paging import Page
from rxpulse_services.drugs.answers import SubjectAnswer, about
from rxpulse_services.drugs.change import ChangeTest, change_test
from rxpulse_services.drugs.display import Display, Grid, interval, quoted
from rxpulse_services.drugs.rate import GroupRate, rates_by
from rxpulse_services.drugs.rows import Record, flat
from rxpulse_services.drugs.summaries import Counted
from rxpulse_services.drugs.tallies import Cohort, Tally, tally_row, waiting
from rxpulse_services.drugs.view import View
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.quotations import Quotation, quotations
from rxpulse_services.reviews.selection import Selection
from rxpulse_services.statistics.periods import Interval
from rxpulse_services.statistics.shares import Share


class TopicOptions(Strict):
    interval: Interval = Field("year", description="Of each topic's periods.")


class Topic(Tally):
    positive: Share = Field(description="The positive share of the stars, among those who speak of it.")
    periods: list[GroupRate]
    test: ChangeTest | None = Field(description="A straight line, which can miss a passing shortage.")
    quotations: list[Quotation]


class Topics(SubjectAnswer, Page[Topic], Counted):
    """`reviews` counts those whose text was read."""

    waiting: int = Field(description="Reviews with text that has yet to be read.")
    aspect: Aspect
    positive: Share = Field(description="The positive share of the stars of all that were read.")


def topics(selection: Selection, options: TopicOptions) -> Topics:
    read, aspect = Cohort.read_for(selection, "topic"), selection.filters.aspect
    tallies, found = read.tallies("topic", always=TOPICS), read.findings("topic")
    examples = quotations(selection.pool.store, found, "topic", [tally.name for tally in tallies])
    days = read.facts["day"].take(read.ids)
    items = [
        Topic(
            **dict(tally),
            positive=read.having("topic", tally.name).positive(aspect),
            periods=rates_by(selection, "topic", [tally.name], [options.interval]),
            test=change_test(days, found.of([tally.name]).mask().take(read.ids)),
            quotations=said,
        )
        for tally, said in zip(tallies, examples, strict=True)
    ]
    return Topics(
        items=items,
        reviews=len(read.ids),
        waiting=waiting(selection, read),
        aspect=aspect,
        positive=read.positive(aspect),
        **read.link,
        **about(selection, read.ids),
    )


def _rows(found: Topics) -> Iterator[Record]:
    for topic in found.items:
        figures = flat({"positive": topic.positive, "trend": topic.test and topic.test.direction})
        yield tally_row(topic, drug=found.subject.name, period="all") | figures
        for period in topic.periods:
            yield tally_row(period, drug=found.subject.name, period=period.name) | {"name": topic.name}


def _display(found: Topics, _: Filters) -> Display:
    rows = [
        (
            t.name,
            f"{t.reviews:,}",
            interval(t.share),
            interval(t.positive),
            t.test.direction if t.test else "–",
        )
        for t in found.items
    ]
    return [
        f"{found.subject.name}: {found.reviews:,} texts read, {found.waiting:,} waiting. "
        f"{interval(found.positive)} of them are positive on {found.aspect}.",
        Grid(("Topic", "Reviews", "Share", "Stars positive", "Over time"), rows),
        *(quoted(topic.name, quotation) for topic in found.items for quotation in topic.quotations[:1]),
    ]


VIEW = View(TopicOptions, Topics, topics, _rows, _display)
