"""Labelled texts made by filling the slots of invented sentences. Their file explains the notation."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from rxpulse_ml.story.findings import STATUSES, TOPICS
from rxpulse_ml.story.lexicon.entries import concepts, entries
from rxpulse_ml.story.training.corpus import Review
from rxpulse_ml.story.training.labels import Labelled, Labels

_STATUS = dict(zip("edrfcowp", STATUSES, strict=True))
_ADJECTIVES = {
    "dizzy": "dizziness",
    "tired": "fatigue",
    "drowsy": "drowsiness",
    "nauseous": "nausea",
    "jittery": "jitteriness",
    "irritable": "irritability",
    "itchy": "itching",
    "anxious": "anxiety",
    "constipated": "constipation",
    "depressed": "depression",
    "confused": "confusion",
    "forgetful": "memory problems",
    "agitated": "agitation",
    "weak": "weakness",
}
_VERBS = {
    "gain weight": "weight gain",
    "put on 15 lbs": "weight gain",
    "throw up": "vomiting",
    "cough": "cough",
    "sweat": "sweating",
    "break out": "acne",
    "lose my hair": "hair loss",
    "shake": "tremor",
}
_DRUGS = ("Zoloft", "Lipitor", "Paxil", "losartan", "Vicodin", "Levaquin", "Ambien", "Wegovy", "Yaz")
_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_SLOT = re.compile(r"([^{]*)(?:\{([^}]*)\})?")


def invent(path: Path, common: list[str], rounds: int, random: Random) -> list[Labelled]:
    """Half the nouns are common effects, and half are any concept's name or synonym."""
    lines = [line for line in path.read_text("utf-8").splitlines() if line and not line.startswith("#")]
    plain = [line for line in lines if " > " not in line]
    names = {concept: [concept] for concept in concepts()}
    for _, concept, synonyms in entries("synonyms.txt"):
        names[concept] += synonyms.split(", ")
    nouns = [(concept, concept) for concept in common for _ in range(len(names) // len(common))]
    texts = []
    for _ in range(rounds):
        forms = {
            "n": nouns + [(random.choice(names[concept]), concept) for concept in names],
            "a": list(_ADJECTIVES.items()),
            "v": list(_VERBS.items()),
        }
        for line in lines:
            # Some follow another sentence, so that a text's length and a mention's place teach nothing.
            before = random.choice(plain) + " " if line in plain and random.random() < 0.4 else ""
            texts.append(_filled(before + line, forms, random))
    return texts


def listed(labelled: Sequence[Labelled], count: int, random: Random) -> list[Labelled]:
    """Bare lists of labelled wordings, in which rare concepts get more than their share."""
    meanings: dict[str, Counter[str]] = defaultdict(Counter)
    for review, labels in labelled:
        for start, end, concept, status in labels.mentions:
            if status in ("experienced", "withdrawal"):
                meanings[re.sub(r"[\[\]{}>]", " ", review.text[start:end].lower())][concept] += 1
    wordings = [(wording, concepts.most_common(1)[0][0]) for wording, concepts in meanings.items()]
    sizes = Counter(concept for _, concept in wordings)
    drawn = random.choices(wordings, [sizes[concept] ** -0.5 for _, concept in wordings], k=5 * count)
    return [
        _filled(
            "[Side effects: |I had |It caused |]"
            + "[, |, |. | and ]".join(f"{{e:{wording}={concept}}}" for wording, concept in drawn[at::count]),
            {},
            random,
        )
        for at in range(count)
    ]


def _filled(line: str, forms: dict[str, list[tuple[str, str]]], random: Random) -> Labelled:
    head, _, template = line.rpartition(" > ")
    own, other = random.sample(_DRUGS, 2)
    template = template.replace("{Own}", own).replace("{Other}", other).replace(r"\n", "\n")
    template = re.sub(r"\{dl\}", "[{dn}|{dn} or {dn}|{dn}, {dn} or {dn}]", template)
    template = re.sub(r"\{(.)l\}", r"[{\1n}|{\1n} and {\1n}|{\1n}, {\1n} and {\1n}]", template)
    while _CHOICE.search(template):
        template = _CHOICE.sub(lambda choices: random.choice(choices[1].split("|")), template)
    text = ""
    spans: dict[str, list[Any]] = {"mentions": [], "topics": [], "switched_from": [], "switched_to": []}
    for between, slot in _SLOT.findall(template):
        text += between
        kind, _, quoted = slot.partition(":")
        if kind in ("from", "to"):
            field, wording, rest = f"switched_{kind}", other, ["", quoted or None]
        elif kind in TOPICS:
            field, wording, rest = "topics", quoted, [kind]
        elif kind:
            wording, concept = quoted.rsplit("=", 1) if quoted else random.choice(forms[kind[1]])
            field, rest = "mentions", [concept, _STATUS[kind[0]]]
        else:
            continue
        spans[field].append((len(text), len(text) + len(wording), *rest))
        text += wording
    course, *reasons = head.split(" ")
    labels = Labels.model_validate({"course": course or None, "reasons": reasons, **spans})
    return Labelled(Review(text, (own,)), labels)
