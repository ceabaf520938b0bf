import json
import sys

import pytest

import rxpulse
from rxpulse_cli.main import main
from rxpulse_services.db.blocks import BLOCK_SIZE
from rxpulse_services.db.tables.reviews import corpus
from rxpulse_services.drugs.catalog import VIEWS
from rxpulse_services.drugs.needs import need_of
from rxpulse_services.facts.snapshot import current_facts, facts_on_demand
from rxpulse_services.jobs.catching_up import blocks_for, prepare
from rxpulse_services.jobs.pulse import note_alive
from rxpulse_services.reviews import analysis
from rxpulse_services.reviews.asking import read_asked
from rxpulse_services.reviews.corrections import correct_finding
from rxpulse_services.reviews.moderation import erase_review
from rxpulse_services.reviews.undoing import undo_import
from tests.support.reviews import rated_rows

TEXT = "It gave me a dry cough at 10 mg, so I stopped taking it."
ENTRIES = {entry.name: entry for entry in VIEWS}
QUESTIONS = [
    ("sentiment", "d", {}),
    ("sentiment", "d", {"side_effect": "cough"}),
    ("sentiment", "d", {"status": "scored"}),
    ("breakdown", "d", {"by": "condition"}),
    ("trend", "d", {"condition": "Gout"}),
    ("compare", "", {"drugs": "c,d"}),
    ("rank", "Gout", {}),
    ("topics", "d", {}),
    ("doses", "d", {}),
    ("side_by_side", "", {"drugs": "c,d"}),
    ("side_effects", "d", {}),
    ("course", "d", {}),
    ("side_effect", "cough", {}),
]


@pytest.fixture(autouse=True)
def backlog(store, load):
    """Four blocks. Each has three reviews of a drug of its own, and one of `a`."""
    for number, drug in enumerate("bcde"):
        with store.write() as connection:
            connection.execute(corpus.update().values(last_review_id=number * BLOCK_SIZE))
        own = rated_rows(drug, 2, 1, text=TEXT, condition="Gout" if drug in "cd" else "Acne")
        load(own + rated_rows("a", 1, 0, text="Good"))


def done(store):
    facts = current_facts(store)
    return int((facts["status"] > 1).sum()), int(facts["read"].sum())


def stated(answer):
    return answer.model_dump(exclude={"as_of"})


@pytest.mark.parametrize(("view", "name", "options"), QUESTIONS)
def test_an_answer_is_provisional_until_its_need_is_met_and_then_never_changes(store, view, name, options):
    entry = ENTRIES[view]
    query = entry.view.query(**options)
    early = entry.view.run(store, name, query)
    assert early.provisional and early.notice.startswith("Provisional: 0 of the ")
    need = need_of(entry, name, query)
    prepare(store, need)
    assert (done(store)[0] == 16) == (need.depth == "everything")
    with facts_on_demand(store, blocks_for(store, need)):
        first = entry.view.run(store, name, query)
    assert not first.provisional and "Provisional" not in first.notice
    analysis.analyse_reviews(store)
    assert stated(first) == stated(entry.view.run(store, name, query))


def test_commands_and_python_read_no_more_than_they_need(store, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["rxpulse", "drug", "d", "--json"])
    with pytest.raises(SystemExit):
        main()
    assert (json.loads(capsys.readouterr().out)["scored"], done(store)) == (3, (3, 0))
    opened = rxpulse.open()
    assert (opened.topics("a").answer.reviews, done(store)) == (4, (7, 4))
    assert opened.side_effects("a").answer.background.reviews == 12
    assert "they are read first: 50%" in capsys.readouterr().err


def test_beside_a_service_an_answer_says_how_much_of_its_background_is_read(store):
    note_alive(store)
    found = rxpulse.open().side_effects("d").answer
    assert (found.reviews, found.waiting, found.provisional) == (3, 0, True)
    assert found.notice.startswith("Provisional: 3 of the 16 texts")


def test_a_service_reads_first_the_subject_that_was_asked_for(store):
    view = ENTRIES["topics"].view
    assert view.ask(store, "e").provisional
    next(work := analysis._work_off(store))
    assert (view.ask(store, "e").provisional, done(store)) == (False, (3, 3))
    assert sum(work) == 13
    with store.read() as connection:
        assert not read_asked(connection)


def test_arrays_that_are_fetched_late_are_of_the_same_moment(store, monkeypatch):
    monkeypatch.setattr("rxpulse_services.reviews.purging.compact", lambda _: False)  # it would wait for us
    analysis.analyse_reviews(store)
    view = ENTRIES["side_effects"].view
    before = view.ask(store, "a", limit=1).reviews
    with facts_on_demand(store):
        facts = current_facts(store)
        erase_review(store, 4)
        assert (facts["link_review"] == 4).sum() == facts["read"][4] == 1
    assert view.ask(store, "a", limit=1).reviews == before - 1


def test_facts_that_are_patched_after_each_write_equal_facts_loaded_anew(store, load):
    def contents(facts):
        arrays = ("status", "day", "advert", "probabilities", "satisfaction", "link_review", "link_listing")
        found = {
            kind: sorted(zip(own.reviews.tolist(), (own.names[code] for code in own.values), strict=True))
            for kind, own in facts.findings.items()
        }
        conditions = [facts.traits["condition"].names[code] for code in facts["condition"]]
        return [facts[name].tobytes() for name in (*arrays, "read")], found, conditions

    for write in (
        lambda: analysis.analyse_reviews(store),
        lambda: load(rated_rows("f", 1, 1, text="It made me dizzy.", condition="Migraine")),
        lambda: analysis.analyse_reviews(store),
        lambda: correct_finding(store, 1, "side_effect", "cough", wrong=True),
        lambda: erase_review(store, 2),
        lambda: undo_import(store, 2),
    ):
        before = contents(earlier := current_facts(store))
        write()
        patched = contents(current_facts(store))
        assert contents(earlier) == before
        with facts_on_demand(store):
            assert before != patched == contents(current_facts(store))


def test_a_write_copies_only_the_arrays_that_it_changes(store):
    analysis.analyse_reviews(store)
    before = current_facts(store)
    days, effects = before["day"], before["side_effect.review"]
    correct_finding(store, 1, "side_effect", "cough", wrong=True)
    after = current_facts(store)
    assert after["day"] is days and len(after["side_effect.review"]) == len(effects) - 1
