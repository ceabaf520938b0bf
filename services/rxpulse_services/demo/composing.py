"""Further invented reviews, put together from phrases, so that the demo has trends and findings."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random
from typing import NamedTuple

from rxpulse_services.records.review import Review
from rxpulse_services.records.vocabulary import AGES, TIMES_ON_DRUG
from rxpulse_services.reviews.notice import INVENTED_SOURCE


class _Drug(NamedTuple):
    reviews: int
    conditions: dict[str, str]  # each with what patients call it
    liked: tuple[float, float]  # at the start and at the end
    complaints: tuple[str, ...]
    rival: str | None = None  # what people switch to and from


_PRESSURE = {"High Blood Pressure": "blood pressure", "Migraine Prevention": "migraines"}
_MOOD = {"Depression": "depression", "Anxiety": "anxiety"}
_DRUGS = {
    "Veltrazine": _Drug(
        900,
        _PRESSURE,
        (0.8, 0.5),
        ("a dry cough", "dizzy spells", "swollen ankles", "headaches"),
        "Tensoprel",
    ),
    "Tensoprel": _Drug(
        400, _PRESSURE, (0.6, 0.62), ("leg cramps", "cold hands", "dizzy spells"), "Veltrazine"
    ),
    "Calmirex": _Drug(
        600, _MOOD, (0.6, 0.75), ("weight gain", "nausea", "night sweats", "headaches"), "Brivanta"
    ),
    "Brivanta": _Drug(400, _MOOD, (0.55, 0.55), ("insomnia", "a dry mouth", "nausea"), "Calmirex"),
    "Somnavera": _Drug(60, {"Trouble Sleeping": "sleep"}, (0.6, 0.6), ("vivid dreams", "a metallic taste")),
}
_OPENINGS = (
    "I have taken this for {n} weeks.",
    "My doctor started me on {dose} mg.",
    "This is day {n} for me.",
    "I was moved up to {dose} mg in the spring.",
)
_VERDICTS = (
    ("It did nothing for my {ill}.", "I had to stop taking it.", "Never again.", "I feel worse than before."),
    ("It helps my {ill} somewhat.", "I am not sure yet whether to stay on it.", "So far it is only okay."),
    (
        "It works very well for my {ill}.",
        "I feel like myself again.",
        "I would recommend it.",
        "Very pleased.",
    ),
)
_COMPLAINTS = ("It gave me {it}.", "I got {it} within days.", "Since starting it I have had {it}.")
_FIRST_DAY, _DAYS = datetime(2021, 1, 1), 5 * 365


def composed_reviews() -> Iterator[tuple[str, Review]]:
    """The same on every run."""
    random = Random(0)
    for name, drug in _DRUGS.items():
        for _ in range(drug.reviews):
            yield name, _review(drug, random)


def _review(drug: _Drug, random: Random) -> Review:
    when, [condition] = (
        random.random() ** 0.8,
        random.choices(list(drug.conditions), (3, 1)[: len(drug.conditions)]),
    )
    complaints = [it for rank, it in enumerate(drug.complaints, 1) if random.random() < 0.26 / rank]
    liked = drug.liked[0] + when * (drug.liked[1] - drug.liked[0]) + 0.08 - 0.25 * len(complaints)
    stars = random.choice((4, 5, 5) if random.random() < liked else (1, 1, 2, 3))
    sentences = [
        random.choice(_OPENINGS).format(n=random.randint(2, 80), dose=random.choice((10, 20, 20, 40))),
        *(random.choice(_COMPLAINTS).format(it=it) for it in complaints),
        random.choice(_VERDICTS[(stars > 2) + (stars > 3)]).format(ill=drug.conditions[condition]),
        *_story(drug, stars, when, random),
    ]
    moment = _FIRST_DAY + timedelta(seconds=int(when * _DAYS * 86_400))
    return Review(
        source=INVENTED_SOURCE,
        text=" ".join(sentences) if random.random() < 0.9 else "",
        day=moment.date(),
        posted_at=moment,
        scale=5,
        satisfaction=stars,
        effectiveness=min(stars + random.choice((0, 0, 1, 2)), 5),
        ease_of_use=max(stars, random.choice((2, 4, 5, 5))),
        age=random.choice((*AGES[4:], *AGES[6:9], None)),
        sex=random.choice(("Female", "Female", "Female", "Male", "Male", None)),
        time_on_drug=random.choice(TIMES_ON_DRUG[:5]),
        condition=condition,
    )


def _story(drug: _Drug, stars: int, when: float, random: Random) -> Iterator[str]:
    if random.random() < 0.06:
        yield "It is expensive and my insurance does not cover it."
    if 0.6 < when < 0.75 and random.random() < 0.2:
        yield "It has been on back order and no pharmacy has it in stock."
    if drug.rival and stars < 3 and random.random() < 0.3:
        yield f"I stopped it and switched to {drug.rival}."
    elif drug.rival and stars > 3 and random.random() < 0.1:
        yield f"I switched to this from {drug.rival}."
