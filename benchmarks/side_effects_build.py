"""Rebuilds the side-effect extractor's word lists and status weights. Reads no held-out text."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from side_effects_data import Review, data_arguments, model_labelled, overlap, read_corpus, read_psytar
from side_effects_invented import invented_reviews
from side_effects_words import HEADER, write_word_lists
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from rxpulse_ml.side_effects.extract import candidates
from rxpulse_ml.side_effects.indications import indications
from rxpulse_ml.side_effects.status import BIAS, LABELS, SCALE, WEIGHTS
from rxpulse_ml.text.repair import clean_text
from rxpulse_ml.text.split import split_of, text_hash

# A feature of these families is fitted as a shared weight plus its own, and stored as their sum.
KINDS = ("effect", "either", "illness")
ANY_KIND = "any kind"


def main() -> None:
    arguments = data_arguments(__doc__)
    corpus = read_corpus(arguments.corpus)
    write_word_lists([review for hashed, review in corpus.items() if split_of(hashed) != "test"])
    psytar = psytar_with_statuses(read_psytar(arguments.psytar, held_out=False))
    write_weights([*model_labelled(corpus, "development"), *psytar, *invented_reviews()])


def psytar_with_statuses(reviews: list[Review]) -> list[Review]:
    """PsyTAR's own side effects, then the model-labelled statuses of the wordings that it leaves unmarked."""
    by_hash = {text_hash(clean_text(review.text)): review for review in reversed(reviews)}
    added = {review.text: review.spans for review in model_labelled(by_hash, "psytar")}
    return [
        Review(
            review.text,
            drug=review.drug,
            spans=[
                (start, end, "", "experienced")
                for start, end, _, sheet in review.spans
                if sheet in ("ADR", "WD")
            ]
            + added.get(review.text, []),
        )
        for review in reviews
    ]


def examples(review: Review) -> Iterator[tuple[list[str], int]]:
    """Each labelled wording twice, since callers may or may not know the condition and the drug."""
    for known in (
        indications("", frozenset()),
        indications(review.condition or "", frozenset(review.drug_names)),
    ):
        for *place, features in candidates(review.text, known):
            if statuses := [span[3] for span in review.spans if overlap(span, place)]:
                flat = [f"{family}\t{name}" for family, names in features for name in names]
                flat += [
                    f"{ANY_KIND}\t{name}" for family, names in features if family in KINDS for name in names
                ]
                yield flat, LABELS.index(None if statuses[0] == "none" else statuses[0])


def write_weights(reviews: list[Review]) -> None:
    rows, labels = zip(*(example for review in reviews for example in examples(review)), strict=True)
    vectorizer = CountVectorizer(analyzer=list, min_df=4)
    model = LogisticRegression(C=0.1, max_iter=500).fit(vectorizer.fit_transform(rows), labels)
    weights = defaultdict(float, {(BIAS, BIAS): model.intercept_})
    for feature, row in zip(vectorizer.get_feature_names_out(), model.coef_.T, strict=True):
        family, name = feature.split("\t")
        for stored in KINDS if family == ANY_KIND else [family]:
            weights[stored, name] += row
    # Most features weigh next to nothing, and would only cost time.
    lines = [
        "\t".join(map(str, [*feature, *np.rint(SCALE * row).astype(int)]))
        for feature, row in sorted(weights.items())
        if abs(row).max() >= 0.05
    ]
    WEIGHTS.write_text(HEADER + "\n".join(lines) + "\n", "utf-8")
    print(f"{len(rows) // 2} labelled wordings, {len(lines)} features")


if __name__ == "__main__":
    main()
