from rxpulse_services.db.blocks import BLOCK_SIZE
from rxpulse_services.db.tables.reviews import corpus
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.reviews import analysis
from rxpulse_services.reviews.sharing import shared
from tests.support.reviews import invented_rows


def test_a_helping_process_works_off_blocks_and_its_count_is_added(store, load, monkeypatch):
    for number in range(2):
        with store.write() as connection:
            connection.execute(corpus.update().values(last_review_id=number * BLOCK_SIZE))
        load(invented_rows(5, number))
    monkeypatch.setattr(analysis, "helpers_for", lambda *_: 1)
    monkeypatch.setattr(analysis, "claim", lambda *_: None)  # so that this process gets no block
    assert analysis.analyse_reviews(store)["scored"] == current_facts(store)["read"].sum() == 10


def test_a_helper_that_fails_leaves_the_work_to_the_others(store, caplog):
    assert shared(iter([2, 3]), int, store.settings, 1) == 5
    assert "A helping process failed" in caplog.text
