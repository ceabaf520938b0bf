"""Invented reviews whose words follow their stars, so that any working recipe can learn them."""

import csv
import itertools
import random
from datetime import datetime, timedelta

from rxpulse_ml.examples import Example, Examples
from rxpulse_ml.labels import ASPECTS, label_of

WORDS = {
    "negative": ["awful", "nausea", "useless", "horrible", "rash", "worse", "vomiting", "poison"],
    "neutral": ["average", "unsure", "mixed", "okay", "moderate", "undecided", "middling", "fair"],
    "positive": ["wonderful", "relief", "excellent", "grateful", "amazing", "better", "happy", "perfect"],
}
# No model that has read real reviews can know these meanings.
SWAPPED = {**WORDS, "positive": WORDS["negative"], "negative": WORDS["positive"]}
_SECONDS = itertools.count()
FILLER = ["tablet", "doctor", "morning", "week", "dose", "water", "night", "month", "food", "pharmacy", "the"]


def invented_rows(count, seed=0, drug="Veltrazine", words=WORDS):
    """Oldest first, seven hours apart."""
    draw = random.Random(seed)
    rows = []
    for number in range(count):
        stars = draw.choice([1, 1, 2, 3, 3, 4, 5, 5, 5])
        text = draw.choices(words[label_of(stars, 5)], k=4) + draw.choices(FILLER, k=draw.randint(5, 9))
        draw.shuffle(text)
        rows.append(
            {
                "drug": drug,
                "condition": draw.choice(["Migraine", "High Blood Pressure"]),
                "date": datetime(2020, 1, 13, 8, 30, 1 + seed % 59) + timedelta(hours=7 * number),
                "age": draw.choice(["25-34", "45-54", "75 or over", ""]),
                "sex": draw.choice(["Female", "Male", ""]),
                "effectiveness": stars,
                "ease_of_use": stars,
                "satisfaction": stars,
                "text": " ".join(text).capitalize() + ".",
            }
        )
    return rows


def invented_examples(count, seed=0, words=WORDS):
    return Examples.collect(
        Example(row["text"], {aspect: label_of(row[aspect], 5) for aspect in ASPECTS}, row["condition"])
        for row in invented_rows(count, seed, words=words)
    )


def write_csv(path, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def rated_rows(drug, positive, negative, start=datetime(2020, 1, 1), text="", **more):
    """Distinct reviews of one day."""
    return [
        {
            "drug": drug,
            "date": start + timedelta(seconds=next(_SECONDS) % 86_000 + 1),
            "satisfaction": stars,
            "text": text,
            **more,
        }
        for stars in [5] * positive + [1] * negative
    ]
