"""Ten-fold Naive Bayes: RxPulse against a spaCy tokenizer inside CountVectorizer, refitted per fold."""

import spacy
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from timing import corpus_argument, fastest

from rxpulse_ml.evaluation.evaluate import evaluate
from rxpulse_ml.labels import Task
from rxpulse_ml.plans import EvaluationPlan
from rxpulse_ml.text.cleaning import PAPER_1_CLEANING, WordReader
from rxpulse_services.reviews.examples import file_examples

TASK = Task(("effectiveness",), 2)
PLAN = EvaluationPlan(recipe="naive-bayes", aspects=["effectiveness"], classes=2, folds=10)


def plain_accuracy(examples, analyzer) -> float:
    pipeline = make_pipeline(CountVectorizer(analyzer=analyzer), MultinomialNB())
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    return cross_val_score(pipeline, examples.texts, examples.targets(TASK)[:, 0], cv=folds).mean()


def main() -> None:
    parser = corpus_argument(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[5000, 50_000])
    arguments = parser.parse_args()
    tokenizer, reader = spacy.blank("en").tokenizer, WordReader(PAPER_1_CLEANING)

    def spacy_words(text):
        return [t.orth_ for t in tokenizer(text.lower()) if not (t.is_stop or t.is_punct or t.is_space)]

    corpus = file_examples(arguments.corpus)[0].labelled_for(TASK)
    for size in arguments.sizes:
        examples = corpus.sample(size, 0)
        # Ours includes every metric and the error analysis; the plain way gives accuracy alone.
        ours, found = fastest(lambda e=examples: evaluate(e, PLAN), 2)
        plain, accuracy = fastest(lambda e=examples: plain_accuracy(e, spacy_words), 1)
        same_tokens = plain_accuracy(examples, lambda text: next(iter(reader([text]))))
        print(
            f"{len(examples):,} texts: ours {ours:.2f} s, plain {plain:.2f} s, {plain / ours:.1f}×\n"
            f"  accuracy: ours {found.metrics['accuracy'].mean:.6f}, "
            f"plain on our tokens {same_tokens:.6f}, on spaCy's {accuracy:.6f}"
        )


if __name__ == "__main__":
    main()
