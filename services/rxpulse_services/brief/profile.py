"""One subject's answers, each worked out once and from one selection."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from rxpulse_ml.labels import Aspect
from rxpulse_services.brief.wording import capital
from rxpulse_services.drugs.course import Course, course
from rxpulse_services.drugs.sentiment import Sentiment, sentiment
from rxpulse_services.drugs.side_effects import Reports, reports_of
from rxpulse_services.drugs.summaries import reviews_link
from rxpulse_services.drugs.tallies import Cohort, Tally
from rxpulse_services.drugs.topics import TopicOptions, Topics, topics
from rxpulse_services.reviews.selection import Selection
from rxpulse_services.statistics.periods import Interval


@dataclass(frozen=True)
class Profile:
    selection: Selection

    @property
    def name(self) -> str:
        """As it stands within a sentence."""
        subject = self.selection.subject
        return capital(subject.name) if subject.kind == "brand" else subject.name

    @property
    def aspect(self) -> Aspect:
        return self.selection.filters.aspect

    @cached_property
    def sentiment(self) -> Sentiment:
        return sentiment(self.selection)

    @cached_property
    def course(self) -> Course:
        return course(self.selection)

    @cached_property
    def topics(self) -> Topics:
        return topics(self.selection, TopicOptions(interval=fitting_interval(self)))

    @cached_property
    def reports(self) -> Reports:
        """Against all other drugs."""
        return reports_of(self.selection)

    @cached_property
    def stopped(self) -> Cohort:
        return self.read("course").having("course", "stopped")

    def read(self, kind: str) -> Cohort:
        """Those that a finding's share is of."""
        return self.stopped if kind == "reason" else Cohort.read_for(self.selection, kind)

    def having(self, kind: str, word: str) -> Tally:
        read = self.read(kind)
        return read.having(kind, word).share_of(read, word)

    def stars(self, rating: str, aspect: Aspect | None = None) -> Tally:
        aspect = aspect or self.aspect
        rated = self.sentiment.ratings[aspect]
        share = getattr(rated, rating)
        given = self.selection.filters.given() | {"aspect": aspect, "rating": rating}
        return Tally(
            name=aspect,
            reviews=round((share.share or 0) * rated.n),
            of=rated.n,
            share=share,
            **reviews_link(self.selection.subject.name, given),
        )


def fitting_interval(*profiles: Profile) -> Interval:
    """As fine as leaves each of them a few dozen reviews in a period."""
    fitting = {_interval_for(profile.sentiment) for profile in profiles}
    finest_first: tuple[Interval, ...] = get_args(Interval)
    return max(fitting, key=finest_first.index)


def _interval_for(found: Sentiment) -> Interval:
    first, last = found.first_date, found.last_date
    months = (last - first).days / 30 + 1 if first and last else 1
    if months <= 6 or (months <= 36 and found.reviews / months >= 30):
        return "month"
    return "quarter" if months <= 36 or (months <= 96 and found.reviews / months >= 10) else "year"
