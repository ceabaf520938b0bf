"""From the network's chances to findings."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import numpy as np

from rxpulse_ml.story import outputs as out
from rxpulse_ml.story.doses import doses_at
from rxpulse_ml.story.findings import (
    REASONS,
    STATUSES,
    TOPICS,
    Course,
    CourseStatus,
    Ground,
    Mention,
    Story,
    Switch,
    Topic,
)
from rxpulse_ml.story.inputs import MATCH, Reading
from rxpulse_ml.story.manifest import Thresholds
from rxpulse_ml.text.sentences import sentence_spans

_NOTHING = Story((), Course("unclear", (), (), (), 0, 0), (), ())
# Once a review has a topic, its best sentence is given, and any other with a cue this strong.
_CUE = 0.5
# A word that the lexicon knows, and whose concept the network is sure of, names the mention's concept.
# It gets more votes, or the words that only describe the symptom would drown it out.
_SURE, _NAMING_VOTES = 0.9, 5
# The least chance that a drug was left and that the reason given for it is right.
_SWITCH_REASON = 0.4


def stories_of(readings: Sequence[Reading], concepts: Sequence[str], least: Thresholds) -> list[Story]:
    return [
        _story(reading, tuple(mentions), least)
        for reading, mentions in zip(readings, _mentions(readings, concepts, least), strict=True)
    ]


def _mentions(readings: Sequence[Reading], concepts: Sequence[str], least: Thresholds) -> list[list[Mention]]:
    """All texts at once, for speed. Every sum stays within one span, so no text affects another."""
    answers = [reading.answer for reading in readings]
    found: list[list[Mention]] = [[] for _ in readings]
    owners = np.repeat(np.arange(len(answers)), [len(answer.places) for answer in answers])
    if not len(owners):
        return found
    places = np.concatenate([answer.places for answer in answers])
    words = np.concatenate([answer.words[answer.places] for answer in answers])
    inside = 1 - words[:, :1]
    opens = (np.diff(places, prepend=-2) != 1) | (np.diff(owners, prepend=-1) != 0)
    firsts = np.flatnonzero(opens | (words[:, out.OPENS] > inside[:, 0] / 2))
    lasts = np.append(firsts[1:], len(places)) - 1
    statuses = np.maximum.reduceat(words[:, out.STATUS][:, 1:], firsts)
    known = np.concatenate([reading.inputs.rows[MATCH, reading.answer.places] for reading in readings]) > 0
    guesses = np.concatenate([answer.concepts for answer in answers])
    say = np.where((known & (guesses.max(axis=1) > _SURE))[:, None], _NAMING_VOTES * inside, inside)
    votes = np.add.reduceat(guesses * say, firsts)[:, 1:]
    chances = statuses.max(axis=1) * votes.max(axis=1) / np.add.reduceat(say[:, 0], firsts)
    columns = (
        owners[firsts],
        places[firsts],
        places[lasts],
        votes.argmax(axis=1),
        statuses.argmax(axis=1),
        chances,
    )
    after = -1
    for owner, first, last, concept, status, chance in zip(*(one.tolist() for one in columns), strict=True):
        if chance < (least.mention if status else least.experienced):
            continue
        edges, mentions = readings[owner].inputs.edges, found[owner]
        start, kind = edges[2 * first], (concepts[concept], STATUSES[status])
        if mentions and first == after and mentions[-1][2:4] == kind:
            start, *_, earlier = mentions.pop()
            chance = max(chance, earlier)
        mentions.append(Mention(start, edges[2 * last + 1], *kind, round(chance, 3)))
        after = last + 1
    return found


def _story(reading: Reading, mentions: tuple[Mention, ...], least: Thresholds) -> Story:
    text, _, inputs, answer = reading
    if not inputs.words:
        return _NOTHING
    words, whole = answer.words[: len(inputs.words)], answer.whole.tolist()
    # A sentence is known by its first word, so that one without words gives way to the next.
    by_first = {(bisect_left(inputs.edges, span[0] + 1)) // 2: span for span in sentence_spans(text)}
    by_first.pop(len(words), None)
    sentences = list(by_first.values())
    peaks = np.maximum.reduceat(words, list(by_first)).T
    highest = peaks.max(axis=1).tolist()

    stopped, continuing, unclear = whole[out.COURSE]
    status: CourseStatus = (
        "stopped" if stopped >= least.stopped else "continuing" if continuing >= unclear else "unclear"
    )
    left, taken = (
        tuple(_switches(reading, column, least)) if highest[column] >= least.switch else ()
        for column in (out.SWITCH.start + 1, out.SWITCH.start + 2)
    )
    start, end = sentences[peaks[out.EVIDENCE].argmax()]
    grounds = tuple(
        Ground(start, end, reason, round(chance, 3))
        for reason, chance in zip(REASONS, whole[out.STOP_REASONS], strict=True)
        if status == "stopped" and chance >= least.reasons[reason]
    )
    course = Course(status, grounds, left, taken if status == "stopped" else (), start, end)
    topics = [
        Topic(start, end, topic, round(chance, 3))
        for column, (topic, chance) in enumerate(
            zip(TOPICS, whole[out.TEXT_TOPICS], strict=True), out.TOPIC_CUES.start
        )
        if chance >= least.topic
        for (start, end), cue in zip(sentences, peaks[column].tolist(), strict=True)
        if cue >= min(_CUE, highest[column])
    ]
    numbers = (
        np.flatnonzero(words[:, out.DOSE] >= least.dose).tolist() if highest[out.DOSE] >= least.dose else []
    )
    doses = doses_at(text, [inputs.edges[2 * place] for place in numbers]) if numbers else ()
    return Story(mentions, course, tuple(sorted(topics)), doses)


def _switches(reading: Reading, column: int, least: Thresholds) -> Iterator[Switch]:
    """Each name once, and never the reviewed drug's own."""
    _, subject, inputs, answer = reading
    switches = answer.words[: len(inputs.words), out.SWITCH][:, 1:]
    chances = answer.words[: len(inputs.words), column]
    runs: list[list[int]] = []
    for place in np.flatnonzero((chances >= least.switch) & (chances >= switches.max(axis=1))).tolist():
        if not inputs.words[place].isalpha():
            continue
        if runs and runs[-1][-1] == place - 1:
            runs[-1].append(place)
        else:
            runs.append([place])
    seen = set()
    for run in runs:
        name = tuple(inputs.words[place] for place in run if len(inputs.words[place]) > 2)
        if name in seen or name == subject.drug.ingredients or subject.drug.given.issuperset(name):
            continue
        seen.add(name)
        reasons = answer.words[run[0], out.SWITCH_REASON][1:] * chances[run[0]]
        reason = REASONS[reasons.argmax()] if reasons.max() > _SWITCH_REASON else None
        left = column == out.SWITCH.start + 1
        yield Switch(inputs.edges[2 * run[0]], inputs.edges[2 * run[-1] + 1], reason if left else None)
