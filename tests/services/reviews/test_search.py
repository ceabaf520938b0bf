import random

import numpy as np
import pytest
from sqlalchemy import select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.db.tables.search import word_postings
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.jobs.catching_up import catch_up
from rxpulse_services.reviews import word_index
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.moderation import erase_review
from rxpulse_services.reviews.search import holding_words
from rxpulse_services.reviews.word_index import index_words, unindexed_blocks
from rxpulse_services.reviews.words import parse_search

TEXTS = [
    "A dry COUGH at night",
    "Coughing, and a dry mouth",
    "100% hiccough_free",
    "Très bien, no cough",
    "Nausea or vomiting; not working",
    "Nausea. The cost!",
    "İnsurance paid",
]
SEARCHES = {
    "cough": [0, 3],
    "cough*": [0, 1, 3],
    "c*": [0, 1, 3, 5],
    "dry cough*": [0, 1],
    '"dry cough"': [0],
    '"a dry m*"': [1],
    '"night coughing"': [],
    "100%": [2],
    "TRÈS": [3],
    "(dry) .*": [0, 1],
    "insurance OR cost": [5, 6],
    "insurance or cost": [5, 6],
    '"or"': [4],
    "nausea -vomiting": [5],
    "nausea - vomiting": [4],
    "nausea NOT vomiting": [5],
    "nausea AND cost": [5],
    "not working": [4],
    'cough* -"dry cough"': [1, 3],
    "dry mouth OR night": [0, 1],
    "(dry mouth) OR cost": [1, 5],
    "-(cough* OR nausea)": [2, 6],
}


def indexed_words(store):
    with store.read() as connection:
        return " ".join(connection.scalars(select(word_postings.c.words))).split()


def test_searches_find_the_same_reviews_with_and_without_the_index(store, load):
    load([{"drug": "X", "text": text} for text in TEXTS])
    for _ in range(2):
        found = {q: list_reviews(store, "x", Filters(q=q)).items for q in SEARCHES}
        assert {q: sorted(TEXTS.index(r.text) for r in items) for q, items in found.items()} == SEARCHES
        index_words(store)
    assert "hiccough" in indexed_words(store)


def test_the_index_agrees_with_reading_on_random_texts(store, load, across_blocks):
    draw = random.Random(0)
    words = ["a", "ab", "abc", "abcd", "abce", "Abd", "b", "é", "ééé", "ΟΔΟΣ", "οδος", "痛", "7", "ß"]
    texts = ["".join(w + draw.choice(" ,_-") for w in draw.choices(words, k=9)) for _ in range(60)]
    load([{"drug": "X", "text": text} for text in texts])
    ids = current_facts(store).counted[0]
    searches = [
        f'"{" ".join(draw.choices(words, k=draw.randint(1, 3)))}{draw.choice(["", "*"])}"' for _ in range(80)
    ]
    size = current_facts(store).arrays.size

    def found():
        return [ids[holding_words(store, ids, [q], size)[ids]].tolist() for q in searches]

    read = found()
    index_words(store)
    assert found() == read
    assert np.count_nonzero([*map(len, read)]) > 40


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("%", "no word"),
        ("cost OR", "lacks a word"),
        ("OR cost", "lacks a word"),
        ("() cost", "lacks a word"),
        ("(cost", "does not close"),
        ("cost)", "did not open"),
        ("a " * 41, "40 words"),
        ("(" * 290 + "a", "40 words"),
    ],
)
def test_a_search_that_cannot_be_read_is_refused(words, message):
    with pytest.raises(InvalidInputError, match=message):
        parse_search([words])


def test_the_index_follows_new_reviews_and_keeps_nothing_of_an_erased_one(store, load, monkeypatch):
    load([{"drug": "X", "text": text} for text in ("My zebra coughs", "My yak coughs")])
    catch_up(store)
    assert "zebra" in indexed_words(store)
    load([{"drug": "X", "text": "My gnu coughs"}])
    _, yak, zebra = list_reviews(store, "x", Filters(q="coughs")).items
    index_words(store)
    erase_review(store, zebra.id)
    assert "zebra" not in indexed_words(store)

    def erased_meanwhile(texts, rows=word_index._rows):
        erase_review(store, yak.id)
        return rows(texts)

    with monkeypatch.context() as patch:
        patch.setattr(word_index, "_rows", erased_meanwhile)
        index_words(store)
    assert "yak" not in indexed_words(store)
    catch_up(store)
    assert sorted(indexed_words(store)) == ["coughs", "gnu", "my"]
    with store.read() as connection:
        assert unindexed_blocks(connection) == []
