"""Statistical answers as text."""

from typing import TYPE_CHECKING, Any

from rxpulse_cli.output import percent, print_table, say

if TYPE_CHECKING:
    from rxpulse_ml.labels import Aspect
    from rxpulse_services.drugs.breakdown import Breakdown
    from rxpulse_services.drugs.comparison import Comparison, Sides
    from rxpulse_services.drugs.ranking import Ranking
    from rxpulse_services.drugs.sentiment import Sentiment
    from rxpulse_services.drugs.side_effects import SideEffects
    from rxpulse_services.drugs.summaries import Summary
    from rxpulse_services.drugs.trend import Point, Trend, TrendTest
    from rxpulse_services.statistics.differences import Difference
    from rxpulse_services.statistics.shares import Share

_FIGURES = ("Reviews", "Stars positive", "Stars negative", "Text positive")
_QUOTED_EFFECTS = 5


def print_sentiment(found: "Sentiment") -> None:
    period = f", {found.first_date} to {found.last_date}" if found.first_date else ""
    say(f"{found.drug.name}: {found.reviews:,} reviews{period}\nProducts: {', '.join(found.drug.products)}")
    views = (("stars", found.ratings), ("text", found.text), ("stars, scored only", found.scored_ratings))
    print_table(
        ("Aspect", "From", "n", "Positive", "Neutral", "Negative"),
        [
            (
                aspect,
                origin,
                f"{shares.n:,}",
                *map(_interval, (shares.positive, shares.neutral, shares.negative)),
            )
            for aspect in found.ratings
            for origin, view in views
            if (shares := view[aspect]).n
        ],
    )
    say(
        f"Model {found.model} scored {found.scored:,} texts; it was trained on {found.trained_on:,}.\n"
        f"{found.textless:,} reviews have no text, {found.refused:,} no English words, "
        f"and {found.unscored:,} wait.\n"
        f"Left out: {found.left_out['advert']:,} adverts and {found.left_out['repost']:,} reposts.\n"
        f"{found.notice}"
    )


def print_breakdown(found: "Breakdown", aspect: "Aspect") -> None:
    say(f"{found.drug.name}, {aspect}: {found.reviews:,} reviews")
    print_table((*found.by, *_FIGURES), [(*g.group.values(), *_figures(g, aspect)) for g in found.groups])
    say(found.notice)


def print_trend(found: "Trend", aspect: "Aspect") -> None:
    say(f"{found.drug.name}, {aspect}: {found.reviews:,} reviews, of which {found.undated:,} have no date")
    print_table(("Period", *_FIGURES), [(point.period, *_figures(point, aspect)) for point in found.points])
    say(f"{_change(found.test)}\n{found.notice}")


def print_comparison(found: "Comparison", aspect: "Aspect") -> None:
    period = f"{found.period.since} to {found.period.until}, which all cover" if found.period else "all dates"
    say(f"{aspect}, {period}. Differences are in points of positive stars.")
    cells: list[tuple[Any, Sides]] = [
        (["all"] * len(found.by), found),
        *((g.group.values(), g) for g in found.groups),
    ]
    print_table(
        (*found.by, "Drug", *_FIGURES, f"{found.drugs[0].drug} minus this", "Adjusted for condition"),
        [
            (
                *group,
                own.drug,
                *_figures(own, aspect),
                *(_points(by[aspect]) for by in ((c.ratings, c.adjusted) if c else ())),
            )
            for group, sides in cells
            for own, c in zip(sides.drugs, [None, *sides.differences], strict=True)
        ],
    )
    say("\n".join([*(f"{drug}: {_change(test)}" for drug, test in found.trends.items()), found.notice]))


def print_ranking(found: "Ranking") -> None:
    say(
        f"{found.drugs:,} drugs for {', '.join(found.conditions)}, "
        f"by the low end of their shrunk {found.aspect}"
    )
    print_table(
        ("Rank", "Drug", "Shrunk positive", *_FIGURES, "From", "To"),
        [
            (d.rank, d.drug, _interval(d.shrunk), *_figures(d, found.aspect), d.first_date, d.last_date)
            for d in found.items
        ],
    )
    say(found.notice)


def print_side_effects(found: "SideEffects") -> None:
    say(
        f"{found.drug.name}: {found.reviews:,} texts read, {found.waiting:,} waiting. "
        f"Compared with: {found.background.description} ({found.background.reviews:,} texts)."
    )
    print_table(
        (
            "Side effect",
            "Reviews",
            "Share",
            f"Points of {found.aspect}",
            "In negative reviews",
            "PRR",
            "IC025",
            "Signal",
        ),
        [
            (
                e.concept,
                f"{e.reviews:,}",
                _interval(e.share),
                _points(e.satisfaction_change),
                percent(e.share_of_negative.share),
            )
            + (
                (f"{d.prr.value:.1f}", f"{d.ic025:.2f}", "yes" if d.signal else "")
                if (d := e.disproportionality)
                else ()
            )
            for e in found.items
        ],
    )
    for effect in found.items[:_QUOTED_EFFECTS]:
        for quotation in effect.quotations[:1]:
            say(f"{effect.concept}: “{' '.join(quotation.text.split())}” (review {quotation.review_id})")
    say(found.notice)


def _figures(summary: "Summary | Point", aspect: "Aspect") -> tuple[str, ...]:
    if summary.ratings is None or summary.text is None:
        return ("not covered",)
    stars = summary.ratings[aspect]
    return f"{summary.reviews:,}", *map(
        _interval, (stars.positive, stars.negative, summary.text[aspect].positive)
    )


def _interval(share: "Share") -> str:
    return (
        "–"
        if share.share is None
        else f"{percent(share.share)} ({percent(share.low)[:-1]}–{percent(share.high)[:-1]})"
    )


def _points(found: "Difference | None") -> str:
    return (
        f"{100 * found.difference:+.1f} ({100 * found.low:+.1f} to {100 * found.high:+.1f})" if found else "–"
    )


def _change(test: "TrendTest | None") -> str:
    if test is None:
        return "Too few dated ratings to test for a change."
    return (
        f"The positive share moves {100 * test.change_per_year:+.1f} points a year "
        f"({100 * test.low:+.1f} to {100 * test.high:+.1f}, p = {test.p_value:.2g}): {test.direction}."
    )
