"""The few sentences that open a drug's brief and its page."""

from collections.abc import Sequence

from rxpulse_ml.side_effects.vocabulary import groups
from rxpulse_services.brief.document import Headline, Number, Words
from rxpulse_services.brief.evidence import FEW, HANDFUL, firm, first_leads, moves, notable
from rxpulse_services.brief.profile import Profile
from rxpulse_services.brief.wording import (
    capital,
    count,
    counted,
    figure,
    hundredths,
    in_a_row,
    label,
    listed,
    say,
    sentences,
    share,
    shares,
)
from rxpulse_services.drugs.answers import reading_of
from rxpulse_services.drugs.summaries import reviews_link
from rxpulse_services.drugs.tallies import Tally
from rxpulse_services.drugs.trend import trend_test
from rxpulse_services.reviews.finding_filters import ANY
from rxpulse_services.statistics.differences import difference_of

_NAMED = 3
_SIGNALS_SEEN = 12
# Benefit is no complaint, and withdrawal has a sentence of its own.
PRACTICAL_TOPICS = ("cost", "supply", "generic", "administration")


def headlines(profile: Profile) -> list[Headline]:
    if not profile.sentiment.reviews:
        return [Headline("Reviews", ["No review matches these filters."])]
    found = {capital(label(profile.aspect)): sentences(ratings(profile), change(profile))}
    if lack := too_little_text(profile):
        found["What they write"] = lack
    else:
        found |= {
            "Stopping": sentences(_stopping(profile), reasons(profile), _behind_stopping(profile)),
            "Switching": sentences(
                _switching(profile, "to"), _switching(profile, "from"), _replaced(profile)
            ),
            "Side effects": sentences(commonest_effects(profile), _unusual_effects(profile)),
            "Serious events": _serious(profile),
            "Withdrawal": _withdrawal(profile),
            "Practical matters": _practical(profile),
        }
    return [Headline(lead, words) for lead, words in found.items() if words]


def ratings(profile: Profile) -> Words:
    positive, negative = profile.stars("positive"), profile.stars("negative")
    if positive.of >= FEW:
        most = [
            word for word, side in (("well", positive), ("badly", negative)) if (side.share.low or 0) > 0.5
        ]
        return sentences(
            [f"Most reviewers rate {profile.name} {word}." for word in most],
            say(
                "Of {} ratings, {} are positive and {} negative.",
                f"{positive.of:,}",
                *map(share, (positive, negative)),
            ),
        )
    if positive.of:
        return say(
            "With {}, {} has too few for a firm figure: {} positive and {} negative.",
            counted(positive.of, "rating"),
            profile.name,
            count(positive),
            count(negative),
        )
    text = profile.sentiment.text[profile.aspect]
    given = profile.selection.filters.given() | {"status": "scored"}
    estimate = Number(
        figure(text.positive), reviews_link(profile.selection.subject.name, given)["reviews_url"]
    )
    return sentences(
        say("No review of {} has stars for this.", profile.name),
        say("By their words, an estimated {} are positive.", estimate) if text.n >= FEW else [],
    )


def change(profile: Profile, tried: int = 1) -> Words:
    test = trend_test(profile.selection.facts, profile.selection.ids, profile.aspect)
    if not (test and moves(test, tried)):
        return []
    least, most = sorted(map(abs, (test.change.low, test.change.high)))
    way = "rose. Its trend line gained" if test.low > 0 else "fell. Its trend line lost"
    size = hundredths(abs(test.change.difference))
    return [
        f"From {test.period.since:%B %Y} to {test.period.until:%B %Y}, the positive share for {profile.name} "
        f"{way} {size} points ({hundredths(least)}–{hundredths(most)})."
    ]


def too_little_text(profile: Profile) -> Words:
    """Nothing if there is enough."""
    read, found = len(profile.read("side_effect").ids), profile.sentiment
    if read >= FEW:
        return []
    if found.textless == found.reviews:
        return ["No review has text, so nothing can be said of stopping, topics or side effects."]
    return [f"With {counted(read, 'text')} read, there is too little to draw a finding from."]


def _stopping(profile: Profile) -> Words:
    stopped, others = profile.having("course", "stopped"), profile.course.other_drugs
    words = say("Of {} writers, {} say that they stopped", f"{stopped.of:,}", share(stopped))
    gap = difference_of(stopped.share, others.stopped)
    if gap and gap.clear and others.reviews >= FEW and firm([stopped]) and not profile.course.provisional:
        side = "more" if gap.difference > 0 else "fewer"
        words.append(f", {side} than the {figure(others.stopped)} in other drugs' reviews")
    return [*words, "."]


def _ranked(ranked: list[Tally], leader: str, followers: str, level: str) -> Words:
    """Only one that is clearly ahead of the next is called the first."""
    if not (named := firm(ranked[:_NAMED])):
        return []
    if not first_leads(ranked):
        return say(level, shares(named))
    first = say(leader, label(named[0].name), share(named[0]))
    return sentences(first, say(followers, shares(named[1:])) if named[1:] and followers else [])


def reasons(profile: Profile) -> Words:
    ranked = profile.stopped.tallies("reason")
    if ranked and ranked[0].name == "other":  # which names no reason
        return []
    return _ranked(
        ranked,
        "The main reason for stopping is {}, given by {} of those who stopped.",
        "",
        "Among those who stopped, the reasons include {}.",
    )


def _behind_stopping(profile: Profile) -> Words:
    return _ranked(
        profile.course.side_effects,
        "Those who stopped for side effects most often report {}: {} of them do.",
        "",
        "Those who stopped for side effects report, among others, {}.",
    )


def _switching(profile: Profile, way: str) -> Words:
    named = _with_counts(getattr(profile.course, f"switched_{way}"))
    return say("Writers say that they switched {} {}.", way, named) if named else []


def _replaced(profile: Profile) -> Words:
    named = _with_counts(profile.course.left_for)
    return (
        say(
            "In other drugs' reviews, writers say that they left {} for {}.",
            profile.sentiment.drug.name,
            named,
        )
        if named
        else []
    )


def _with_counts(tallies: Sequence[Tally]) -> Words:
    named = [say("{} ({} reviews)", tally.name, count(tally)) for tally in firm(tallies[:_NAMED])]
    return listed(named) if named else []


def commonest_effects(profile: Profile) -> Words:
    return _ranked(
        profile.read("side_effect").tallies("side_effect", _NAMED),
        "The most reported side effect is {}, in {} of the texts.",
        "Others include {}.",
        "The side effects in the texts include {}.",
    )


def _unusual_effects(profile: Profile) -> Words:
    reports = profile.reports
    names = [
        reports.found.names[code]
        for code in reports.ranked(reports.by_signal)[:_SIGNALS_SEEN]
        if reports.unusual[code] and reports.unusual[code].signal and reports.counts[code] >= HANDFUL
    ]
    if reading_of([profile.selection], "everything").waiting or not names or reports.background.reviews < FEW:
        return []
    return [f"These reviews report {in_a_row(names[:_NAMED])} more often than other drugs' do."]


def _such_as(tallies: list[Tally]) -> Words:
    return say(", such as {}", named) if (named := _with_counts(tallies)) else []


def _serious(profile: Profile) -> Words:
    if not firm([total := profile.having("side_effect", "serious")]):
        return []
    events = profile.read("side_effect").tallies("side_effect", only=groups()["serious"])
    return say(
        "{} of the texts report a serious event{}. The reports are unverified.",
        share(total),
        _such_as(events),
    )


def _withdrawal(profile: Profile) -> Words:
    if not notable(total := profile.having("withdrawal_effect", ANY)):
        return []
    effects = profile.read("withdrawal_effect").tallies("withdrawal_effect", _NAMED + 1)
    named = _such_as([effect for effect in effects if effect.name != "withdrawal symptoms"])
    return say("{} of the texts describe effects of stopping or of missing a dose{}.", share(total), named)


def _practical(profile: Profile) -> Words:
    topics = profile.topics.items
    if not (named := [topic for topic in topics if topic.name in PRACTICAL_TOPICS and notable(topic)]):
        return []
    spoken = listed(say("{} in {}", label(topic.name), share(topic)) for topic in named)
    return sentences(
        say("Writers speak of {} of the texts.", spoken),
        *(
            [f"Mentions of {label(topic.name)} {'rose' if topic.test.low > 0 else 'fell'} over the period."]
            for topic in named
            if topic.test and moves(topic.test, len(PRACTICAL_TOPICS))
        ),
    )
