"""The statement that ends a brief: where its figures come from, and how far they can be trusted."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rxpulse_services import __version__
from rxpulse_services.brief.document import Block, Note, Table
from rxpulse_services.brief.evidence import FEW, HANDFUL
from rxpulse_services.brief.profile import Profile
from rxpulse_services.brief.wording import capital, counted, in_a_row, label
from rxpulse_services.drugs.display import in_words
from rxpulse_services.drugs.tallies import waiting
from rxpulse_services.models.registry import get_model
from rxpulse_services.readers.accuracy import accuracy_of_findings

_MOST_SOURCES = 4

_TESTS = (
    "Positive means 4 or 5 stars out of 5, and negative 1 or 2; other scales are converted. "
    "Brackets and whiskers are 95% Wilson intervals. A sentence calls something higher, commonest or "
    "changing only if a test supports it at the 5% level, allowing for the number of comparisons. "
    "Tables are not tested: their order is no ranking. Bars end at 50%, or at 100% where one needs it. "
    f"No share is given of under {FEW} reviews, and no side effect, reason or topic makes a headline "
    f"with under {HANDFUL}."
)
_LIMITS = (
    "People choose to write, and those who stop or suffer are likelier to. A share of reviews is therefore "
    "no rate among patients, and a report does not show that the drug was the cause. Drugs differ in who "
    "takes them, for what and when. “Other drugs” are those whose reviews were loaded. "
    "Intervals on findings cover chance, not the reader's mistakes. "
    "Quotations are whole sentences chosen for clarity, not a random sample."
)


def methods(profiles: Sequence[Profile]) -> Iterator[Block]:
    headings = "Subject", "Reviews", "Texts read", "Dates", "Sources", "Left out"
    yield Table(headings, (3.6, 1.6, 1.8, 4.2, 3.2, 3.0), [*map(_data, profiles)])
    first = profiles[0]
    if unread := sum(waiting(profile.selection, profile.read("course")) for profile in profiles):
        yield Note(f"{counted(unread, 'text')} had yet to be read, and gave no findings.", "Incomplete")
    yield Note(f"{in_words(first.selection.filters.given()) or 'None'}.", "Filters")
    yield Note(_TESTS, "Statistics")
    yield Note(f"{_reader_accuracy(first)} {_model_accuracy(first)}", "Accuracy")
    yield Note(_LIMITS, "Limits")
    found = first.sentiment
    yield Note(
        f"RxPulse {__version__}, sentiment model {found.model}, reader {found.reader}. "
        f"Counted on {found.as_of:%Y-%m-%d at %H:%M} UTC. The sentences follow fixed rules.",
        "Versions",
    )


def _data(profile: Profile) -> list[str]:
    found = profile.sentiment
    sources = [f"{name} {n:,}" for name, n in Counter(found.sources).most_common(_MOST_SOURCES)]
    more = len(found.sources) - len(sources)
    return [
        f"{capital(profile.name)} ({found.subject.kind})",
        f"{found.reviews:,}",
        f"{len(profile.read('side_effect').ids):,}",
        f"{found.first_date} to {found.last_date}" if found.first_date else "unknown",
        ", ".join([*sources, *[f"{more} more"] * bool(more)]) or "–",
        ", ".join(counted(n, flag) for flag, n in found.left_out.items() if n) or "none",
    ]


def _reader_accuracy(profile: Profile) -> str:
    return f"A model reads the texts for findings. {accuracy_of_findings(profile.sentiment.reader)}"


def _model_accuracy(profile: Profile) -> str:
    manifest = get_model(profile.selection.pool.store, profile.sentiment.model).manifest
    if not (metrics := manifest.metrics.get(profile.aspect)):
        return f"The sentiment model does not estimate {label(profile.aspect)}."
    classes = in_a_row(
        ["positive", "neutral", "negative"] if manifest.classes == 3 else ["positive", "negative"]
    )
    return (
        f"On {metrics['n']:,} test reviews, the sentiment model agreed with the writer's own "
        f"{label(profile.aspect)} rating, among {classes}, {metrics['accuracy']:.0%} of the time."
    )
