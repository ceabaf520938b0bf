"""How close a drug's text share comes to its star share, for drugs that the model never saw."""

from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import corpus_argument

from rxpulse_ml.model import load_model
from rxpulse_ml.plans import Plan
from rxpulse_ml.training import train_model
from rxpulse_services.drugs.shares import share_of
from rxpulse_services.reviews.examples import file_examples


def main() -> None:
    examples = file_examples(corpus_argument(__doc__).parse_args().corpus)[0]
    drugs = np.array(examples.groups)
    halves = np.array([sha256(drug.encode()).digest()[0] % 2 for drug in drugs])
    misses, covered, widths = [], [], []
    for half in (0, 1):
        with TemporaryDirectory() as folder:
            plan = Plan(recipe="linear", aspects=["satisfaction"])
            train_model(examples.take(np.flatnonzero(halves != half)), Path(folder), plan)
            model = load_model(Path(folder))
        for drug, count in zip(*np.unique(drugs[halves == half], return_counts=True), strict=True):
            if count >= 100:
                own = examples.take(np.flatnonzero(drugs == drug))
                stars = share_of((own.labels[:, 0] == 2).sum(), count)
                expected = model.classifier.probabilities(own.texts)[:, 0, 2].sum()
                text = share_of(expected, count, model.manifest.share_error["satisfaction"][2])
                misses.append(abs(text.share - stars.share))
                covered.append(text.low <= stars.share <= text.high)
                widths.append((text.high - text.low) / (stars.high - stars.low))
    print(
        f"{len(misses)} drugs with 100 texts or more: mean miss {100 * np.mean(misses):.1f} points, "
        f"{np.mean(covered):.1%} covered, median width {np.median(widths):.2f}× Wilson's"
    )


if __name__ == "__main__":
    main()
