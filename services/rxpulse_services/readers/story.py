"""A review's story: side effects, whether and why the writer stopped, switches, topics and doses."""

import re
from collections.abc import Iterator, Sequence

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.side_effects.vocabulary import concepts, groups, synonyms
from rxpulse_ml.story.findings import COURSE_STATUSES, REASONS, TOPICS, VERSION, Story
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.names.ingredients import drug_name, name_key, names_of
from rxpulse_services.readers.base import Context, Finding, Kind, Reader

# A mention with any other status is no finding: the writer denied it, feared it, or was treated for it.
_KIND_OF_STATUS = {"experienced": "side_effect", "withdrawal": "withdrawal_effect", "wanted": "wanted_effect"}
_DOSE = re.compile(r"([0-9]{1,9}(?:\.[0-9]+)?|\.[0-9]+) ?(mg|mcg|g|ml|units|%)?")


def stories(texts: Sequence[str], contexts: Sequence[Context]) -> list[Story]:
    from rxpulse_ml.story.reader import read_stories

    names = [{name for drug in context.drugs for name in names_of(drug)} for context in contexts]
    return read_stories(texts, names, [context.condition for context in contexts])


def findings_in(text: str, story: Story) -> Iterator[Finding]:
    for start, end, concept, status, confidence in story.mentions:
        if status in _KIND_OF_STATUS:
            yield Finding(_KIND_OF_STATUS[status], concept, start, end, confidence)
    course = story.course
    yield Finding("course", course.status, course.start, course.end)
    yield from (Finding("reason", g.reason, g.start, g.end, g.confidence) for g in course.grounds)
    for kind, switches in (("switched_from", course.switched_from), ("switched_to", course.switched_to)):
        for start, end, why in switches:
            yield Finding(kind, drug_written(text[start:end]), start, end, detail=why)
    yield from (Finding("topic", t.topic, t.start, t.end, t.confidence) for t in story.topics)
    yield from (Finding("dose", dose_name(d.amount, d.unit), d.start, d.end) for d in story.doses)


def concepts_named(term: str) -> list[str]:
    """The side effects that a concept, a synonym or a group stands for."""
    key = name_key(term)
    if key in concepts():
        return [key]
    if key in groups():
        return list(groups()[key])
    if key in synonyms():
        return [synonyms()[key]]
    known = [*concepts(), *synonyms(), *groups()]
    raise NotFoundError.among(f"The vocabulary has no side effect {term!r}.", key, known)


def drug_written(name: str) -> str:
    """The ingredient, despite a misspelling. An unknown name stands for itself, as a listing's does."""
    from rxpulse_services.names.spelling import linked_drug

    return linked_drug(name) or drug_name(name)


def dose_name(amount: float, unit: str | None) -> str:
    number = f"{amount:f}".rstrip("0").rstrip(".")
    return f"{number} {unit}" if unit else number


def dose_written(dose: str) -> tuple[float, str | None]:
    """The amount and unit of `10 mg`, `0.5MG` or `10`."""
    if not (match := _DOSE.fullmatch(name_key(dose))):
        raise InvalidInputError(f"{dose!r} is no dose. Write an amount with mg, mcg, g, ml, units or %.")
    return float(match[1]), match[2]


def _doses_named(word: str) -> set[str]:
    """With its bare number, since writers often leave the unit out."""
    amount, unit = dose_written(word)
    return {dose_name(amount, unit), dose_name(amount, None)}


def _read(texts: Sequence[str], contexts: Sequence[Context]) -> list[list[Finding]]:
    return [[*findings_in(text, story)] for text, story in zip(texts, stories(texts, contexts), strict=True)]


def _effect(name: str, description: str) -> Kind:
    return Kind(name, f"{name}s", f"{description}: a concept, synonym or group.", concepts, concepts_named)


def _switch(name: str, description: str, rests_on: str | None = None) -> Kind:
    return Kind(name, name, description, meaning=lambda word: [drug_written(word)], rests_on=rests_on)


_KINDS = (
    _effect("side_effect", "A side effect that the writer had"),
    _effect("withdrawal_effect", "An effect of stopping or of missing a dose"),
    _effect("wanted_effect", "An effect that the writer welcomed"),
    Kind(
        "course",
        "course",
        f"One of {', '.join(COURSE_STATUSES)}.",
        lambda: COURSE_STATUSES,
        otherwise="unclear",
    ),
    Kind(
        "reason", "stop_reasons", f"For stopping: {', '.join(REASONS)}.", lambda: REASONS, rests_on="course"
    ),
    _switch("switched_from", "A drug that this one replaced."),
    _switch("switched_to", "A drug that replaced this one.", rests_on="course"),
    Kind("topic", "topics", f"Among {', '.join(TOPICS)}.", lambda: TOPICS),
    Kind(
        "dose",
        "doses",
        "A stated dose, such as `10 mg`.",
        meaning=_doses_named,
    ),
)

READER = Reader("story", VERSION, _KINDS, _read)
