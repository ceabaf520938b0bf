"""Training texts made by filling the slots of side_effects_sentences.txt."""

import re
from pathlib import Path
from random import Random

from side_effects_data import Review

from rxpulse_ml.side_effects.status import LABELS

_NOUNS = (
    "nausea, headaches, weight gain, insomnia, dizziness, dry mouth, fatigue, diarrhea, constipation, "
    "hair loss, muscle pain, joint pain, heartburn, drowsiness, mood swings, night sweats, leg cramps, "
    "anxiety, itching, swelling, vomiting, nightmares, tremors, acne, bloating, coughing, blurred vision,"
    " migraines, back pain, stomach pain, rashes, palpitations, depression, liver damage, seizures, "
    "trouble sleeping, hot flashes"
)
_FORMS = {
    "n": _NOUNS.split(", "),
    "a": [
        "sick",
        "dizzy",
        "tired",
        "drowsy",
        "nauseous",
        "jittery",
        "sleepy",
        "irritable",
        "itchy",
        "anxious",
    ],
    "v": ["gain weight", "throw up", "cough", "sweat", "itch", "feel sick", "lose my hair", "shake"],
}
_DRUGS = ("Zoloft", "Lipitor", "Paxil", "lisinopril", "metformin", "Vicodin", "Cipro", "Lyrica", "Ambien")
_STATUS = {label[0]: label for label in LABELS if label}


def invented_reviews(rounds: int = 8) -> list[Review]:
    lines = Path(__file__).with_name("side_effects_sentences.txt").read_text("utf-8").splitlines()
    sentences = [line for line in lines if not line.startswith("#")]
    random = Random(0)
    # Half follow another sentence, so that a text's length and a mention's place teach nothing.
    return [
        _filled(f"{random.choice(sentences)} {sentence}" if round % 2 else sentence, random)
        for round in range(rounds)
        for sentence in sentences
    ]


def _filled(template: str, random: Random) -> Review:
    other = random.choice(_DRUGS)
    template = re.sub(
        r"\{(.)l\}",
        lambda slot: (
            random.choice(["{_n}", "{_n} or {_n}", "{_n}, {_n} or {_n}"])
            .replace("_", slot[1])
            .replace(" or ", " or " if slot[1] == "d" else " and ")
        ),
        template.replace("{Drug}", other),
    )
    text, spans = "", []
    for plain, status, form in re.findall(r"([^{]*)(?:\{(.)(.)\})?", template):
        text += plain
        if status:
            wording = random.choice(_FORMS[form])
            spans.append((len(text), len(text) + len(wording), "", _STATUS[status]))
            text += wording
    elsewhere = any(span[3] == "other_drug" for span in spans)
    return Review(text, drug="Diovan" if elsewhere else other, spans=spans)
