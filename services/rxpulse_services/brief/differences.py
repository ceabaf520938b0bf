"""The sentences that open a brief on several drugs. Each comparison in them has been tested."""

from collections.abc import Collection, Iterator, Sequence

from rxpulse_services.brief.document import Headline, Words
from rxpulse_services.brief.evidence import FEW, gaps
from rxpulse_services.brief.headlines import (
    PRACTICAL_TOPICS,
    change,
    commonest_effects,
    ratings,
    reasons,
    too_little_text,
)
from rxpulse_services.brief.profile import Profile
from rxpulse_services.brief.wording import capital, hundredths, label, listed, say, sentences, share
from rxpulse_services.drugs.compare import Comparison
from rxpulse_services.drugs.tallies import Tally

_NAMED = 3


def compared_headlines(profiles: Sequence[Profile], comparison: Comparison) -> list[Headline]:
    stopped = [(profile, profile.having("course", "stopped")) for profile in profiles]
    found = [
        (capital(label(profiles[0].aspect)), _ratings(profiles, comparison)),
        ("Caution", sentences(*([warning] for warning in comparison.warnings[:_NAMED]))),
        ("Over time", sentences(*(change(profile, len(profiles)) for profile in profiles))),
        (
            "Stopping",
            sentences(
                _each("The share of writers who say that they stopped is {}.", stopped),
                _gaps(
                    profiles,
                    "course",
                    "Writers on {} more often say that they {} than those on {}",
                    ["stopped"],
                ),
                _gaps(
                    profiles,
                    "reason",
                    "Those who stopped {} give the reason “{}” more often than those who stopped {}",
                    silent=True,
                ),
            ),
        ),
        (
            "Side effects",
            _gaps(profiles, "side_effect", "Writers on {} report {} more often than those on {}"),
        ),
        (
            "Practical matters",
            _gaps(
                profiles, "topic", "Writers on {} speak of {} more often than those on {}", PRACTICAL_TOPICS
            ),
        ),
        *((capital(profile.name), _own(profile)) for profile in profiles),
    ]
    return [Headline(lead, words) for lead, words in found if words]


def _own(profile: Profile) -> Words:
    if not profile.sentiment.reviews:
        return ["No review matches these filters."]
    return sentences(
        ratings(profile) if profile.stars("positive").of < FEW else [],
        too_little_text(profile) or sentences(commonest_effects(profile), reasons(profile)),
    )


def _each(template: str, tallies: Sequence[tuple[Profile, Tally]]) -> Words:
    named = [say("{} for {}", share(tally), profile.name) for profile, tally in tallies if tally.of >= FEW]
    return say(template, listed(named)) if named else []


def _ratings(profiles: Sequence[Profile], comparison: Comparison) -> Words:
    positive = [(profile, profile.stars("positive")) for profile in profiles]
    rated = {profile.selection.subject.name: profile for profile, stars in positive if stars.of >= FEW}
    clear = [*_rating_gaps(rated, comparison)]
    untold = len(rated) * (len(rated) - 1) // 2 - len(clear)
    return sentences(
        _each("The positive share of the ratings is {}.", positive),
        *(words for _, words in sorted(clear, key=lambda entry: -entry[0])[:_NAMED]),
        [f"{len(clear) - _NAMED} more pairs differ clearly."] if len(clear) > _NAMED + 1 else [],
        ["One more pair differs clearly."] if len(clear) == _NAMED + 1 else [],
        [f"No {'other ' * bool(clear)}difference is clear."] if untold else [],
    )


def _rating_gaps(rated: dict[str, Profile], comparison: Comparison) -> Iterator[tuple[float, Words]]:
    for pair in comparison.differences:
        if not {pair.drug, pair.against} <= rated.keys():
            continue
        aspect = rated[pair.drug].aspect
        gap, adjusted = pair.ratings[aspect], pair.adjusted[aspect]
        if not (gap and gap.clear):
            continue
        higher, lower = (pair.drug, pair.against) if gap.difference > 0 else (pair.against, pair.drug)
        least, most = sorted(map(abs, (gap.low, gap.high)))
        if not adjusted or min(adjusted.n) < FEW:
            check = "but too few reviews match in year and condition to check this"
        elif not adjusted.clear:
            check = f"but this is not clear within the same {' and '.join(adjusted.held)}"
        else:
            verdict = "and this holds" if adjusted.difference * gap.difference > 0 else "but this is reversed"
            check = f"{verdict} within the same {' and '.join(adjusted.held)}"
        size = f"{hundredths(abs(gap.difference))} points ({hundredths(least)}–{hundredths(most)})"
        yield least, [f"{capital(rated[higher].name)} is rated above {rated[lower].name} by {size}, {check}."]


def _gaps(
    profiles: Sequence[Profile], kind: str, template: str, only: Collection[str] = (), *, silent: bool = False
) -> Words:
    """For each of the first few values, the pair that differs most surely."""
    found = gaps(profiles, kind, only)
    if not found:
        return [] if silent or found is None else ["No difference between them is clear."]
    values = list(dict.fromkeys(gap.value for gap in found))[:_NAMED]
    return sentences(
        *(
            say(
                template + ": {} against {}.",
                higher.name,
                label(value),
                lower.name,
                *(share(side.having(kind, value)) for side in (higher, lower)),
            )
            for value, higher, lower, _ in (next(g for g in found if g.value == value) for value in values)
        )
    )
