"""The shipped model against scikit-learn's TF-IDF and logistic regression, on the same split."""

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from timing import corpus_argument, fastest

from rxpulse_ml.metrics import binary_accuracy
from rxpulse_ml.model import load_model
from rxpulse_services.models.classify import score_texts
from rxpulse_services.reviews.examples import file_examples


def main() -> None:
    examples = file_examples(corpus_argument(__doc__).parse_args().corpus)[0]
    train, test, model = examples.part("train"), examples.part("test"), load_model()
    peer = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=5, sublinear_tf=True),
        LogisticRegression(C=1.5, solver="newton-cg", tol=1e-5),
    ).fit(train.texts, train.labels[:, 0])
    contenders = {
        "RxPulse (three aspects)": lambda texts: score_texts(model, texts).probabilities[:, 0],
        "scikit-learn (one aspect)": peer.predict_proba,
    }
    for name, predict in contenders.items():
        print(f"{name}: binary accuracy {binary_accuracy(test.labels[:, 0], predict(test.texts)):.2%}")
    for size, count in ((1, 1000), (1000, len(test))):
        batches = [test.texts[start : start + size] for start in range(0, count, size)]
        ours, theirs = (
            count / fastest(lambda p=p, b=batches: list(map(p, b)))[0] for p in contenders.values()
        )
        print(f"Batches of {size}: {ours:,.0f} against {theirs:,.0f} reviews/s, {ours / theirs:.1f}×")


if __name__ == "__main__":
    main()
