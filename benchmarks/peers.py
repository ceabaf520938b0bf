"""The classifiers that ours are measured against, each as its own documentation would build it."""

import re
from pathlib import Path

import joblib
import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

SVM_TEXTS = 30_000
DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def kept(path: Path, fit):
    """Fitting takes minutes, so a second run reads the first one's result."""
    if not path.exists():
        joblib.dump(fit(), path)
    return joblib.load(path)


def polar(train):
    """The texts that are not neutral on satisfaction, and whether each is positive."""
    rows = np.flatnonzero(train.labels[:, 0] != 1)
    return [train.texts[row] for row in rows], train.labels[rows, 0] == 2


def scikit_learn(train, folder: Path):
    def fit():
        words = TfidfVectorizer(ngram_range=(1, 2), min_df=5, sublinear_tf=True)
        rows = words.fit_transform(train.texts)
        return words, [LogisticRegression(C=1.5, solver="newton-cg").fit(rows, y) for y in train.labels.T]

    words, heads = kept(folder / "scikit-learn.joblib", fit)
    return len(
        train
    ), lambda texts: (chances := heads[0].predict_proba(words.transform(texts)))[:, 2] > chances[:, 0]


def fasttext(train, folder: Path):
    import fasttext

    def line(text: str) -> str:
        return " ".join(re.sub(r"([.!?,'/()])", r" \1 ", text.lower()).split())

    texts, positive = polar(train)
    if not (model_file := folder / "fasttext.bin").exists():
        order = np.random.default_rng(0).permutation(len(texts))
        (lines := folder / "fasttext.txt").write_text(
            "".join(f"__label__{positive[n]} {line(texts[n])}\n" for n in order)
        )
        fasttext.train_supervised(str(lines), wordNgrams=2, dim=10, thread=1, verbose=0).save_model(
            str(model_file)
        )
    model = fasttext.load_model(str(model_file))
    return len(texts), lambda texts: [
        found == ["__label__True"] for found in model.predict([*map(line, texts)])[0]
    ]


def paper_svm(train, folder: Path):
    from gensim.models import Word2Vec

    def words(text: str) -> list[str]:
        return [word for word in re.findall(r"[a-z0-9]+", text.lower()) if word not in ENGLISH_STOP_WORDS]

    def means(vectors, texts):
        return [
            vectors[known].mean(axis=0)
            if (known := [w for w in words(text) if w in vectors])
            else np.zeros(100)
            for text in texts
        ]

    def fit():
        vectors = Word2Vec([*map(words, train.texts)], vector_size=100, workers=1, seed=0).wv
        texts, positive = polar(train.take(np.random.default_rng(0).permutation(len(train))))
        return vectors, SVC(C=10, gamma=0.01, cache_size=2000).fit(
            means(vectors, texts[:SVM_TEXTS]), positive[:SVM_TEXTS]
        )

    vectors, svm = kept(folder / "svm.joblib", fit)
    return svm.shape_fit_[0], lambda texts: svm.predict(means(vectors, texts))


def naive_bayes(train, folder: Path):
    texts, positive = polar(train)
    pipeline = make_pipeline(CountVectorizer(stop_words="english"), MultinomialNB())
    return len(texts), kept(folder / "bayes.joblib", lambda: pipeline.fit(texts, positive)).predict


def vader(train, folder: Path):
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    scores = SentimentIntensityAnalyzer().polarity_scores
    return 0, lambda texts: [scores(text)["compound"] > 0 for text in texts]


def distilbert(train, folder: Path):
    from transformers import pipeline

    classify = pipeline("sentiment-analysis", DISTILBERT, device="cpu")
    return 0, lambda texts: [found["label"] == "POSITIVE" for found in classify(texts, truncation=True)]
