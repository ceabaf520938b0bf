"""The extension point, with a reader of the tests' own."""

import re
from dataclasses import replace

import pytest
from sqlalchemy import func, select

from rxpulse_services.core.errors import ConflictError
from rxpulse_services.db.blocks import touch_listings
from rxpulse_services.db.tables.analysis import findings, packed_blocks
from rxpulse_services.db.tables.names import listings
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.readers.base import Finding, Kind, Reader
from rxpulse_services.readers.catalog import READERS, kinds
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.backlog import read_backlog
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.quotations import quotations
from tests.support.reviews import rated_rows

TEXT = "I like it. The red pill gave me a cough, and a red rash."


def finder(version, **words):
    """Finds each kind's words, and notes the drugs that it read for."""

    def read(texts, contexts):
        return [
            [
                Finding(kind, match[0], *match.span(), match.start() / 100, "+".join(context.drugs))
                for kind, pattern in words.items()
                for match in re.finditer(pattern, text)
            ]
            for text, context in zip(texts, contexts, strict=True)
        ]

    return Reader("story", version, tuple(kinds().get(name, Kind(name, name, "")) for name in words), read)


@pytest.fixture
def install():
    shipped = READERS[:]
    yield lambda *readers: READERS.__setitem__(slice(None), readers)
    READERS[:] = shipped


def counts(store, kind):
    found = current_facts(store).findings[kind]
    return int(found.read.sum()), {n: c for n, c in zip(found.names, found.counts(), strict=True) if c}


def is_due(store):
    with store.read() as connection:
        return read_backlog(connection).due


def stop_after_one_block(store):
    def progress(share, _):
        if share:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        analyse_reviews(store, progress)


def test_a_new_reader_is_stored_counted_listed_and_quoted(store, load, install):
    load(rated_rows("A", 2, 0, text=TEXT) + rated_rows("A", 1, 0, text="It works well."))
    analyse_reviews(store)
    install(*READERS, replace(finder(1, colour="red"), name="colours"))
    assert (counts(store, "colour"), is_due(store)) == ((0, {}), True)
    analyse_reviews(store)
    assert counts(store, "colour") == (3, {"red": 2})
    colours = current_facts(store).findings["colour"]
    assert colours.confidences.tolist() == [TEXT.rindex("red")] * 2
    [[quoted]] = quotations(store, colours, "colour", ["red"])  # both reviews say it in the same words
    assert (quoted.text[: quoted.start], quoted.text[quoted.end :]) == (TEXT[11:-9], " rash.")
    review = next(review for review in list_reviews(store, "a").items if review.text == TEXT)
    assert [TEXT[f.start : f.end] for f in review.findings if f.kind == "colour"] == ["red", "red"]
    assert {"colour", "side_effect"} <= set(review.read_for)


def test_answers_keep_the_old_version_until_the_new_one_has_read_everything(
    store, load, across_blocks, install
):
    old, new = finder(1, side_effect="cough|pill"), finder(2, side_effect="cough|rash", colour="red")
    install(old)
    load(rated_rows("A", 30, 0, text=TEXT))
    assert list_reviews(store, "a").items[0].read_for == []
    analyse_reviews(store)
    install(new)
    stop_after_one_block(store)
    assert current_facts(store).reader == "story-1"
    assert counts(store, "side_effect") == (30, {"cough": 30, "pill": 30})
    assert list_reviews(store, "a", Filters(side_effect="pill")).total == 30
    # What the old version never looked for is unknown, not absent.
    assert counts(store, "colour") == (0, {})
    assert list_reviews(store, "a", Filters(without_side_effect="rash")).total == 0

    install(old)
    assert not is_due(store)
    with pytest.raises(ConflictError, match="newer RxPulse"):
        analyse_reviews(store)

    install(new)
    analyse_reviews(store)
    assert current_facts(store).reader == "story-2"
    assert counts(store, "side_effect") == (30, {"cough": 30, "rash": 30})
    assert counts(store, "colour") == (30, {"red": 30})
    assert list_reviews(store, "a", Filters(without_side_effect="nausea")).total == 30
    with store.read() as connection:
        assert connection.scalar(select(func.count()).select_from(findings)) == 30
        assert set(connection.execute(select(packed_blocks.c.readers, packed_blocks.c.number))) == {
            ("story-2", 0),
            ("story-2", 1),
        }


def test_a_review_is_read_again_for_a_new_drug(store, load, install):
    def read_for():
        return {f.detail for review in list_reviews(store, "b").items for f in review.findings}

    install(finder(1, side_effect="cough"))
    row = {"text": TEXT * 4, "satisfaction": 3, "date": "2020-01-02 03:04:05"}
    load([row | {"drug": "A"}])
    analyse_reviews(store)
    with store.write() as connection:
        touch_listings(
            connection, connection.scalars(listings.update().values(drug="b").returning(listings.c.id)).all()
        )
    assert (counts(store, "side_effect"), read_for()) == ((0, {}), set())
    assert analyse_reviews(store)["scored"] == 0
    assert read_for() == {"b"}
    load([row | {"drug": "C"}])
    analyse_reviews(store)
    assert read_for() == {"b+c"}


def test_an_upgrade_that_changes_the_layout_packs_the_blocks_again(store, load):
    load(rated_rows("A", 2, 0, text=TEXT))
    analyse_reviews(store)
    with store.write() as connection:
        connection.execute(packed_blocks.update().values(layout=0, content=b""))
    assert (list_reviews(store, "a").total, is_due(store)) == (2, True)
    analyse_reviews(store)
    assert not is_due(store)
