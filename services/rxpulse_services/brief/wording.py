"""Figures and names as a sentence has them."""

from collections.abc import Iterable, Sequence

from rxpulse_services.brief.document import Number, Words
from rxpulse_services.drugs.tallies import Tally
from rxpulse_services.statistics.shares import Share

_LABELS = {
    "not_working": "it did not work",
    "finished": "the course was over",
    "other": "other reasons",
    "generic": "generic versions",
    "administration": "how it is taken",
}


def say(template: str, *values: str | Number | Words) -> Words:
    """Each `{}` takes the next value. The template is ours, never a caller's text."""
    first, *rest = template.split("{}")
    words: Words = [first]
    for value, after in zip(values, rest, strict=True):
        words += [*(value if isinstance(value, list) else [value]), after]
    return words


def listed(items: Iterable[Words]) -> Words:
    """As `a, b and c`."""
    *first, last = items
    words = [piece for item in first for piece in (", ", *item)][1:]
    return [*words, " and ", *last] if first else last


def in_a_row(names: Sequence[str]) -> str:
    return "".join(map(str, listed([name] for name in names)))


def sentences(*parts: Sequence[str | Number]) -> Words:
    return [piece for part in parts if part for piece in (" ", *part)][1:]


def label(value: str) -> str:
    """Of a reason, a topic, an aspect or a side effect."""
    return _LABELS.get(value, value.replace("_", " "))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"


def hundredths(share: float, *, fine: bool = False) -> str:
    """Some never reads as none, nor most as all."""
    margin = min(share, 1 - share)
    if 1e-9 < margin < 0.0005:
        return "<0.1" if share < 0.5 else ">99.9"
    return f"{100 * share:z.{int(fine or 1e-9 < margin < 0.0095)}f}"


def figure(share: Share) -> str:
    if share.share is None or share.low is None or share.high is None:
        return "–"
    fine = hundredths(share.low) == hundredths(share.high)
    middle, low, high = (hundredths(value, fine=fine) for value in (share.share, share.low, share.high))
    return f"{middle}% ({low.replace('<0.1', '0')}–{high.replace('>99.9', '100')})"


def share(tally: Tally) -> Number:
    return Number(figure(tally.share), tally.reviews_url)


def count(tally: Tally) -> Number:
    return Number(f"{tally.reviews:,}", tally.reviews_url)


def shares(tallies: Iterable[Tally]) -> Words:
    return listed(say("{} at {}", label(tally.name), share(tally)) for tally in tallies)
