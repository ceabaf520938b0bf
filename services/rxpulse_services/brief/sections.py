"""The body of a brief. A section with nothing to show gives no blocks."""

from collections.abc import Iterator, Sequence
from datetime import date

from rxpulse_ml.labels import ASPECTS, LABELS
from rxpulse_ml.side_effects.vocabulary import groups
from rxpulse_ml.story.findings import TOPICS
from rxpulse_services.brief.document import TEXT_WIDTH, Block, Chart, Note, Quote, Series, Table
from rxpulse_services.brief.evidence import FEW, HANDFUL
from rxpulse_services.brief.profile import Profile, fitting_interval
from rxpulse_services.brief.tables import commonest, share_table
from rxpulse_services.brief.wording import capital, figure, label
from rxpulse_services.drugs.switches import Switch, switches, switches_told_elsewhere
from rxpulse_services.drugs.trend import Point, TrendOptions, trend
from rxpulse_services.facts.building import UNRATED
from rxpulse_services.records.vocabulary import UNKNOWN
from rxpulse_services.reviews.quotations import quotations
from rxpulse_services.statistics.periods import Interval
from rxpulse_services.statistics.shares import Share

_FEWEST_POINTS = 3
_NAMED = 3
_REPEATED = 2  # a rare kind of finding in one review alone is too often a misreading


def ratings(profiles: Sequence[Profile]) -> Iterator[Block]:
    rows = {aspect: [profile.stars("positive", aspect) for profile in profiles] for aspect in ASPECTS}
    rated = {str(aspect): row for aspect, row in rows.items() if any(tally.of for tally in row)}
    texts = profiles[0].sentiment.text.items()
    estimates = {str(aspect): figure(text.positive) for aspect, text in texts if text.n >= FEW}
    extra = ("Estimated from text", estimates) if estimates else None
    yield from share_table("Positive ratings", profiles, rated, extra)
    interval = fitting_interval(*profiles)
    series = [_series(profile, interval) for profile in profiles]
    if any(sum(map(bool, one.points)) >= _FEWEST_POINTS for one in series):
        yield Chart(f"Positive {label(profiles[0].aspect)} ratings by {interval}", series)
        yield Note(f"Shading is the 95% interval. A {interval} with under {HANDFUL} ratings is left out.")


def _series(profile: Profile, interval: Interval) -> Series:
    found = profile.sentiment
    if not found.first_date:
        return Series(profile.name, [])
    dated = profile.selection.but(since=found.first_date, until=found.last_date)

    def mark(point: Point) -> tuple[date, Share] | None:
        stars = point.ratings[profile.aspect] if point.ratings else None
        middle = point.since + (point.until - point.since) / 2
        return (middle, stars.positive) if stars and stars.n >= HANDFUL else None

    return Series(profile.name, [*map(mark, trend(dated, TrendOptions(interval=interval)).points)])


def stopping(profiles: Sequence[Profile]) -> Iterator[Block]:
    if not any(len(profile.stopped.ids) for profile in profiles):
        return
    stopped = {"All writers": [profile.having("course", "stopped") for profile in profiles]}
    reasons, beside = commonest([profile.stopped for profile in profiles], "reason", 6), None
    if len(profiles) == 1:
        found, others = profiles[0].course, profiles[0].course.other_drugs
        stopped |= {
            f"On it {t.name}": [t] for t in found.by_time_on_drug if t.name != UNKNOWN and t.of >= FEW
        }
        if (others.stopped.share or 0) * others.reviews >= FEW and not found.provisional:
            cells = {name: figure(share) for name, share in others.reasons.items()}
            beside = "Other drugs", cells | {"All writers": figure(others.stopped)}
    yield from share_table("Say that they stopped", profiles, stopped, beside)
    yield from share_table("Why they stopped", profiles, reasons, beside)
    blaming = [profile.stopped.having("reason", "side_effects") for profile in profiles]
    yield from share_table(
        "Reported by those who stopped for side effects", profiles, commonest(blaming, "side_effect", 4)
    )


def switching(profiles: Sequence[Profile]) -> Iterator[Block]:
    rows = []
    for profile in profiles:
        own = (switches(profile.read("course"), kind) for kind in ("switched_from", "switched_to"))
        left_for = switches_told_elsewhere(profile.selection, "switched_from")
        if any(cells := [*map(_named, (*own, left_for))]):
            rows.append([capital(profile.name), *(cell or "–" for cell in cells)])
    if rows:
        headings = (
            "Switches",
            "Its writers came from",
            "Its writers went to",
            "Other drugs' writers left it for",
        )
        yield Table(headings, [2.7, *[(TEXT_WIDTH - 2.7) / 3] * 3], rows)
        brands = any(profile.selection.subject.kind == "brand" for profile in profiles)
        yield Note(
            "Drugs named in two reviews or more. The last column is counted apart, because "
            f"one person may have written both.{' It covers all brands of an ingredient.' * brands}"
        )


def _named(found: Sequence[Switch]) -> str:
    return ", ".join(f"{one.name}\xa0({one.reviews:,})" for one in found[:_NAMED] if one.reviews >= _REPEATED)


def topics(profiles: Sequence[Profile]) -> Iterator[Block]:
    rows, extra = commonest([profile.read("topic") for profile in profiles], "topic", len(TOPICS)), None
    if len(profiles) == 1:
        rated = {t.name: figure(t.positive) for t in profiles[0].topics.items if t.reviews >= FEW}
        extra = ("Of them, positive", rated) if rated else None
    yield from share_table("Topic", profiles, rows, extra)


def side_effects(profiles: Sequence[Profile]) -> Iterator[Block]:
    serious = groups()["serious"]
    for title, kind, most, keep, least in (
        ("Serious events", "side_effect", 5, lambda name: name in serious, 1),
        ("Other side effects", "side_effect", 8, lambda name: name not in serious, 1),
        ("On stopping or missing a dose", "withdrawal_effect", 3, bool, _REPEATED),
        ("Effects that writers welcome", "wanted_effect", 2, bool, _REPEATED),
    ):
        rows = commonest([profile.read(kind) for profile in profiles], kind, most, keep, least)
        yield from share_table(title, profiles, rows)
        if rows and title == "Serious events":
            yield Note(
                "These reports are unverified, and a model found them. Read the reviews before you quote one."
            )


def quoted(profiles: Sequence[Profile]) -> Iterator[Block]:
    """Praise comes from positive reviews and harm from negative ones, or either from those without stars."""
    most = max(_NAMED // len(profiles), 1)
    said: set[str] = set()  # a brand and its ingredient share reviews
    for profile in profiles:
        effects = [tally.name for tally in profile.read("side_effect").tallies("side_effect", _NAMED)]
        for kind, values, rating in ("topic", ["benefit"], "positive"), ("side_effect", effects, "negative"):
            fresh = [one for one in _quotes(profile, kind, values, rating) if one.text not in said][:most]
            said.update(one.text for one in fresh)
            yield from fresh


def _quotes(profile: Profile, kind: str, values: list[str], rating: str) -> list[Quote]:
    """The best of each value before the second best of any, and one from a review."""
    selection = profile.selection
    labels = selection.facts[profile.aspect].take(selection.ids)
    ids = selection.ids[(labels == LABELS.index(rating)) | (labels == UNRATED)]
    found = quotations(selection.pool.store, selection.facts.findings[kind].within(ids), kind, values)
    offers = [
        (rank, value, one) for value, own in zip(values, found, strict=True) for rank, one in enumerate(own)
    ]
    chosen: dict[int, Quote] = {}
    for _, value, one in sorted(offers, key=lambda offer: offer[0]):
        source = f"{capital(profile.name)}, on {value}; review {one.review_id}"
        chosen.setdefault(
            one.review_id,
            Quote(" ".join(one.text.split()), f"{source}, {one.date.year}" if one.date else source),
        )
    return list(chosen.values())
