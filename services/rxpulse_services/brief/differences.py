"""The sentences that open a brief on several drugs. Each comparison in them has been tested."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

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
from rxpulse_services.brief.wording import (
    capital,
    counted,
    hundredths,
    in_a_row,
    label,
    listed,
    say,
    sentences,
    share,
)
from rxpulse_services.drugs.compare import Comparison
from rxpulse_services.drugs.tallies import Tally

_NAMED = 3


class _Wording(NamedTuple):
    gap: str  # takes those who have it more often, the finding, and the one who has it less often
    none: str  # for when nothing differs clearly
    only: Collection[str] = ()


_WORDINGS = {
    "course": _Wording(
        "Writers on {} more often say that they {} than those on {}", "No difference is clear.", ["stopped"]
    ),
    "reason": _Wording("Those who stopped {} give the reason “{}” more often than those who stopped {}", ""),
    "side_effect": _Wording(
        "Writers on {} report {} more often than those on {}", "No side effect differs clearly between them."
    ),
    "topic": _Wording(
        "Writers on {} speak of {} more often than those on {}",
        "They do not differ clearly in how often writers speak of cost, supply, generics or taking the drug.",
        PRACTICAL_TOPICS,
    ),
}


def compared_headlines(profiles: Sequence[Profile], comparison: Comparison) -> list[Headline]:
    stopped = [(profile, profile.having("course", "stopped")) for profile in profiles]
    stopping = _each("The share of writers who say that they stopped is {}.", stopped)
    found = [
        (capital(label(profiles[0].aspect)), _ratings(profiles, comparison)),
        ("Caution", _cautions(profiles, comparison.warnings)),
        ("Over time", sentences(*(change(profile, len(profiles)) for profile in profiles))),
        ("Stopping", sentences(stopping, _gaps(profiles, "course"), _gaps(profiles, "reason"))),
        ("Side effects", _gaps(profiles, "side_effect")),
        ("Practical matters", _gaps(profiles, "topic")),
        *((capital(profile.name), _own(profile)) for profile in profiles),
    ]
    return [Headline(lead, words) for lead, words in found if words]


def _cautions(profiles: Sequence[Profile], warnings: Sequence[str]) -> Words:
    text, rest = " ".join(warnings[:_NAMED]), len(warnings) - _NAMED
    for profile in profiles:
        text = text.replace(f" {profile.selection.subject.name}", f" {profile.name}")
    more = f"Like cautions apply to {counted(rest, 'more pair')}." if rest > 0 else ""
    return sentences(*([part] for part in (text, more) if part))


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


def _gaps(profiles: Sequence[Profile], kind: str) -> Words:
    """For each of the first few values: the side that is most surely behind, and all that are ahead of it."""
    wording = _WORDINGS[kind]
    found = gaps(profiles, kind, wording.only)
    if not found:
        return [wording.none] if wording.none and found is not None else []
    told = []
    for value in list(dict.fromkeys(gap.value for gap in found))[:_NAMED]:
        lower = next(gap.lower for gap in found if gap.value == value)
        higher = [gap.higher for gap in found if gap.value == value and gap.lower is lower]
        words = say(wording.gap, in_a_row([one.name for one in higher]), label(value), lower.name)
        if kind != "course":  # whose shares have just been given
            ahead = listed([share(one.having(kind, value))] for one in higher)
            words += say(": {} against {}", ahead, share(lower.having(kind, value)))
        told.append([*words, "."])
    return sentences(*told)
