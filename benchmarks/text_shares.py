"""How close a drug's text share comes to its star share, with the stars hidden from the model."""

from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import corpus_argument

from rxpulse_ml.model import load_model
from rxpulse_ml.plans import Plan
from rxpulse_ml.training.train import train_model
from rxpulse_services.reviews.examples import file_examples
from rxpulse_services.statistics.shares import share_of


def read_by(model, examples):
    """For each text, its chance of being positive, and the error that the model states for shares."""
    chances = model.classifier.probabilities(examples.texts)[:, 0, 2]
    return np.stack([chances, np.full(len(chances), model.manifest.share_error["satisfaction"][2])], axis=1)


def out_of_fold(examples, folds, recipe: str):
    readings = np.empty((len(examples), 2))
    for fold in np.unique(folds):
        with TemporaryDirectory() as folder:
            train_model(
                examples.take(np.flatnonzero(folds != fold)),
                Path(folder),
                Plan(recipe=recipe, aspects=["satisfaction"]),
            )
            readings[folds == fold] = read_by(
                load_model(Path(folder)), examples.take(np.flatnonzero(folds == fold))
            )
    return readings


def report(name: str, examples, readings) -> None:
    drugs, results = np.array(examples.groups), []
    for drug, count in zip(*np.unique(drugs, return_counts=True), strict=True):
        if count >= 100:
            stars = share_of((examples.labels[drugs == drug, 0] == 2).sum(), count)
            text = share_of(readings[drugs == drug, 0].sum(), count, readings[drugs == drug, 1].mean())
            width = (text.high - text.low) / (stars.high - stars.low)
            results.append((abs(text.share - stars.share), text.low <= stars.share <= text.high, width))
    misses, covered, widths = np.array(results).T
    print(
        f"{name}: {len(misses)} drugs with 100 texts or more, mean miss {100 * misses.mean():.1f} points, "
        f"{covered.mean():.1%} covered, median width {np.median(widths):.2f}× Wilson's"
    )


def main() -> None:
    parser = corpus_argument(__doc__)
    parser.add_argument("--recipe", default="linear", help="It is trained seven times.")
    arguments = parser.parse_args()
    examples, shipped = file_examples(arguments.corpus)[0], load_model()
    unseen = examples.take(np.flatnonzero(~shipped.was_trained_on(examples.hashes)))
    report("production, on its held-out texts", unseen, read_by(shipped, unseen))
    by_text = examples.hashes // 100 % 5  # the last two digits decide the permanent split
    by_drug = np.array([sha256(drug.encode()).digest()[0] % 2 for drug in examples.groups])
    for name, folds in (("five folds of texts", by_text), ("drugs it never saw", by_drug)):
        report(f"{arguments.recipe}, {name}", examples, out_of_fold(examples, folds, arguments.recipe))


if __name__ == "__main__":
    main()
