"""The model card's figures that no manifest holds: by group, on another site, and for explanations."""

from pathlib import Path

import numpy as np
from timing import corpus_argument

from rxpulse_ml.manifest import SHIPPED_MODELS
from rxpulse_ml.model import load_model
from rxpulse_ml.recipes.explanation import word_effects
from rxpulse_ml.text.language import is_foreign
from rxpulse_ml.text.repair import has_words
from rxpulse_ml.text.split import text_hash
from rxpulse_ml.training.metrics import binary_accuracy
from rxpulse_services.models.explain import explain
from rxpulse_services.names.collections import built_in_collections
from rxpulse_services.records.reader import ReadOptions, Rejected, ReviewFile
from rxpulse_services.reviews.examples import file_examples

AGES = {
    "18 or under": ("0-2", "3-6", "7-12", "13-18"),
    "19–34": ("19-24", "25-34"),
    "35–54": ("35-44", "45-54"),
}
AGES |= {"55–74": ("55-64", "65-74"), "75 or over": ("75 or over",), "age unknown": (None,)}


def groups_of(test, reviews) -> dict[str, list[bool]]:
    writer = {text_hash(review.text): review for review in reversed(reviews)}
    people = [writer[hashed] for hashed in test.hashes.tolist()]
    classes = {name: set(found.drugs) for name, found in built_in_collections().items() if name != "common"}
    groups = {name: [person.age in bands for person in people] for name, bands in AGES.items()}
    groups |= {
        sex or "sex unknown": [person.sex == sex for person in people] for sex in ("Female", "Male", None)
    }
    groups |= {f"{name} drugs": [drug in drugs for drug in test.groups] for name, drugs in classes.items()}
    return groups | {
        "other drugs": [not any(drug in drugs for drugs in classes.values()) for drug in test.groups]
    }


def removal_test(model, texts: list[str]) -> str:
    """How far the label's probability falls without the explanation's words, and without as many others."""
    random, falls = np.random.default_rng(0), []
    for text in texts:
        answer = explain(model, text)
        label = model.manifest.task.labels.index(answer["label"])
        named = [(word["start"], word["end"]) for word in answer["explanation"]["words"][:3]]
        every = [effect[:2] for effect in word_effects(model.classifier, text, label)]
        drawn = [every[n] for n in random.choice(len(every), len(named), replace=False)]
        variants = [
            "".join(c for at, c in enumerate(text) if not any(a <= at < b for a, b in cut))
            for cut in ([], named, drawn)
        ]
        whole, *without = model.classifier.probabilities(variants)[:, 0, label]
        falls.append(whole - np.array(without))
    named, drawn = np.array(falls).T
    return (
        f"{100 * named.mean():.1f} points against {100 * drawn.mean():.1f}; further in "
        f"{np.mean(named > drawn):.0%} of {len(texts)}"
    )


def main() -> None:
    parser = corpus_argument(__doc__)
    parser.add_argument("other_site", type=Path, help="Rated reviews from a site that the models never saw.")
    arguments = parser.parse_args()
    test, other = file_examples(arguments.corpus)[0].part("test"), file_examples(arguments.other_site)[0]
    reviews = [
        row[2]
        for row in ReviewFile(arguments.corpus, ReadOptions(), dates=False)
        if not isinstance(row, Rejected)
    ]
    worded = [review.text for review in reviews if has_words(review.text)]
    print(f"Refused as not English: {sum(map(is_foreign, worded))} of {len(worded):,}")
    models = {alias: load_model(folder) for alias, folder in SHIPPED_MODELS.items()}
    answers = [model.classifier.probabilities(test.texts)[:, 0] for model in models.values()]
    for name, members in groups_of(test, reviews).items():
        labels = test.labels[members, 0]
        scores = " | ".join(f"{binary_accuracy(labels, chances[members]):.1%}" for chances in answers)
        print(f"| {name} | {(labels != 1).sum():,} | {scores} |")
    for alias, model in models.items():
        unseen = other.take(np.flatnonzero(~model.was_trained_on(other.hashes)))
        right = binary_accuracy(unseen.labels[:, 0], model.classifier.probabilities(unseen.texts)[:, 0])
        print(f"{alias}: {right:.1%} binary on {(unseen.labels[:, 0] != 1).sum():,} texts of the other site")
        sample = [
            text for text in test.sample(230, 0).texts if len(text.split()) >= 10 and not is_foreign(text)
        ]
        print(f"{alias}: removing three words lowers the label by {removal_test(model, sample)}")


if __name__ == "__main__":
    main()
