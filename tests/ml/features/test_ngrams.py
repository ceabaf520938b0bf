import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from rxpulse_ml.features.lookup import ABSENT, KeyTable, word_keys
from rxpulse_ml.features.ngrams import NgramCounter, inverse_document_frequency, weigh

documents = st.lists(st.lists(st.sampled_from("abcdefg"), max_size=8), min_size=1, max_size=12)


def names(counter):
    size = len(counter.words)
    return [
        *counter.words,
        *(f"{counter.words[key // size]} {counter.words[key % size]}" for key in counter.pairs),
    ]


@given(documents, documents, st.integers(1, 3))
def test_counts_equal_scikit_learns(train, other, min_texts):
    train = [*train, *[["a", "b"]] * 3]
    counter, counts = NgramCounter.learn(train, min_texts, pairs=True)
    plain = CountVectorizer(ngram_range=(1, 2), min_df=min_texts, token_pattern=r"\w")
    plain.fit(map(" ".join, train))
    assert sorted(names(counter)) == list(plain.get_feature_names_out())
    order = [plain.vocabulary_[name] for name in names(counter)]
    for ours, texts in ((counts, train), (counter.count(other), other)):
        assert (ours.toarray() == plain.transform(map(" ".join, texts)).toarray()[:, order]).all()


@given(documents, st.integers(1, 12))
def test_a_cap_keeps_the_most_frequent(train, most):
    train = [*train, ["a"]]
    every = NgramCounter.learn(train, 1, pairs=True)[1].sum(axis=0)
    counter, counts = NgramCounter.learn(train, 1, pairs=True, most=most)
    assert sorted(counts.sum(axis=0)) == sorted(every)[-most:]
    assert (counter.count(train).toarray() == counts.toarray()).all()


@pytest.mark.parametrize("sublinear", [False, True])
def test_tfidf_equals_scikit_learns(sublinear):
    counts = NgramCounter.learn([list("aab"), list("bcccd"), [], list("a")], 1, pairs=True)[1]
    expected = TfidfTransformer(sublinear_tf=sublinear).fit_transform(counts).toarray()
    assert np.allclose(
        weigh(counts, inverse_document_frequency(counts), sublinear=sublinear).toarray(), expected
    )


@given(st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 50), unique=True), st.lists(st.integers(0, 60)))
def test_the_key_table_finds_what_a_dictionary_finds(keys, others):
    found = KeyTable(np.array(keys, np.uint64)).find(np.array(keys + others, np.uint64))
    assert found.tolist() == [keys.index(key) if key in keys else ABSENT for key in keys + others]


@given(st.lists(st.text("ab ", max_size=40) | st.text("a", max_size=40)))
def test_words_share_a_key_only_if_they_are_equal(lines):
    rows, keys = word_keys([line.encode() for line in lines])
    words = [(row, word) for row, line in enumerate(lines) for word in line.split()]
    assert rows.tolist() == [row for row, _ in words]
    assert (
        len({*zip(keys.tolist(), (w for _, w in words), strict=True)})
        == len({*keys.tolist()})
        == len({w for _, w in words})
    )


@given(documents, st.integers(1, 12))
def test_a_cap_on_pairs_keeps_every_word_and_the_pairs_of_most_texts(train, most):
    train = [*train, ["a"]]
    every, all_counts = NgramCounter.learn(train, 1, pairs=True)
    counter, counts = NgramCounter.learn(train, 1, pairs=True, most_pairs=most)
    assert counter.words == every.words
    holders, all_holders = (
        sorted((one[:, len(every.words) :] > 0).sum(axis=0)) for one in (counts, all_counts)
    )
    assert holders == all_holders[-most:]
    assert (counter.count(train).toarray() == counts.toarray()).all()
