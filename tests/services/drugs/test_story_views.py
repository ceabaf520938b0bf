from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np
import pytest

from rxpulse_services.drugs import course, doses, rate, side_by_side, side_effect, side_effects, topics
from rxpulse_services.drugs.change import change_test
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import select_all, select_subject

STOPPED = "I took 10 mg and it gave me a dry cough. I stopped taking it and switched to losartan."
CONTINUING = "I have been taking 20 mg for a year and it works well. It is cheap."
ARRIVED = "I switched from lisinopril because of the cough, and this works well for me."
HAIR = "This drug made my hair fall out."


@pytest.fixture
def told(store, load):
    groups = [
        ("lisinopril", STOPPED, 1, "2020", 12),
        ("lisinopril", CONTINUING, 5, "2022", 18),
        ("losartan", ARRIVED, 5, "2022", 5),
        ("losartan", HAIR, 2, "2022", 15),
        ("atenolol", HAIR, 2, "2022", 1),
    ]
    load(
        [
            {"drug": drug, "text": f"{text} ({n})", "satisfaction": stars, "date": f"{year}-03-{n + 1:02}"}
            for drug, text, stars, year, count in groups
            for n in range(count)
        ]
    )
    analyse_reviews(store)
    return store


def counts(tallies):
    return {tally.name: (tally.reviews, tally.of) for tally in tallies if tally.reviews}


def test_why_people_stop_and_where_they_go(told):
    found = course.VIEW.ask(told, "lisinopril")
    assert counts(found.statuses) == {"stopped": (12, 30), "continuing": (18, 30)}
    assert counts(found.reasons) == {"side_effects": (12, 12)}
    assert counts(found.side_effects) == {"cough": (12, 12)}
    assert [(s.name, s.reviews, s.reasons) for s in found.switched_to] == [
        ("losartan", 12, {"side_effects": 12})
    ]
    assert counts(found.left_for) == {"losartan": (5, 20)}
    assert counts(course.VIEW.ask(told, "losartan").came_from) == {"lisinopril": (12, 30)}
    assert found.other_drugs.reviews == 21


def test_topics_doses_and_rates(told):
    cost = next(topic for topic in topics.VIEW.ask(told, "lisinopril").items if topic.name == "cost")
    assert (cost.positive.share, cost.test.direction) == (1, "rising")
    assert [(period.name, period.reviews, period.of) for period in cost.periods] == [
        ("2020", 0, 12),
        ("2022", 18, 18),
    ]
    by_dose = [
        (d.name, d.positive.share, d.any_side_effect.reviews)
        for d in doses.VIEW.ask(told, "lisinopril").items
    ]
    assert by_dose == [("20 mg", 1, 0), ("10 mg", 0, 12)]
    either = rate.VIEW.ask(told, "lisinopril", of=["cough", "alopecia"])
    assert (counts(either.groups), either.test.direction) == ({"2020": (12, 12)}, "falling")


def test_a_small_drug_does_not_lead_by_chance(told):
    found = side_effect.VIEW.ask(told, "alopecia")
    assert [(drug.name, drug.share.share) for drug in found.items] == [("losartan", 0.75), ("atenolol", 1)]


def test_side_by_side(told):
    rows = side_by_side.VIEW.ask(told, drugs="lisinopril,losartan").items
    assert {row.name: [own.reviews for own in row.drugs] for row in rows} == {
        "hair loss": [0, 15],
        "cough": [12, 0],
    }


def counted(value):
    """Every count in an answer that leads to its reviews."""
    if isinstance(value, dict) and "reviews_url" in value:
        yield value["reviews"], value["reviews_url"]
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from counted(inner)


@pytest.mark.parametrize("filters", [{}, {"since": "2020-03-05", "q": "it"}, {"course": "stopped"}])
def test_every_count_opens_on_exactly_its_reviews(told, filters):
    answers = [
        *(view.VIEW.ask(told, "lisinopril", **filters) for view in (course, topics, doses, side_effects)),
        rate.VIEW.ask(told, "lisinopril", of=["cough", "nausea"], by="month,sex", **filters),
        side_effect.VIEW.ask(told, "skin and hair", **filters),
        side_by_side.VIEW.ask(told, drugs="lisinopril,losartan", kind="reason", **filters),
    ]
    links = {link for answer in answers for link in counted(answer.model_dump())}
    assert len(links) > 20
    for count, url in links:
        address = urlsplit(url)
        query = Filters(**{k: v if len(v) > 1 else v[0] for k, v in parse_qs(address.query).items()})
        name = unquote(address.path.split("/")[3]) if "/drugs/" in url else None
        assert len((select_subject(told, name, query) if name else select_all(told, query)).ids) == count, url


def test_a_download_states_its_filters_denominators_date_and_versions(told):
    found = course.VIEW.ask(told, "lisinopril", since="2021-01-01")
    table = course.VIEW.table(found, Filters(since="2021-01-01"))
    row = dict(zip(table.columns, next(iter(table.rows)), strict=True))
    assert (row["filters"], row["of"], row["reader"]) == ("since: 2021-01-01", 18, found.reader)
    assert row["as_of"] == found.as_of.date().isoformat()


def test_quotations_are_whole_tidy_and_varied(store, load):
    tidy = [
        "After two weeks I developed a dry cough that kept me awake.",
        "It gave me a cough that nothing would calm.",
    ]
    texts = [
        "It gave me a cough..",
        tidy[0],
        tidy[0].replace("two", "three"),
        tidy[1],
        "it gave me a cough and " * 20,
    ]
    load([{"drug": "lisinopril", "text": text, "satisfaction": 1} for text in texts])
    analyse_reviews(store)
    cough = side_effects.VIEW.ask(store, "lisinopril").items[0]
    said = [quotation.text.replace("three", "two") for quotation in cough.quotations]
    assert sorted(said) == tidy


def test_one_report_is_no_trend():
    assert change_test(np.arange(1, 301) * 10, np.arange(300) >= 290).direction == "rising"
    assert change_test(np.arange(1, 301) * 10, np.arange(300) == 299) is None


def test_a_bare_number_counts_under_one_unit(store, load):
    texts = [
        "I take 5 mg a day.",
        "I am on 5 mg now.",
        "I take 5 ml a day.",
        "My doctor moved my dose up to 5.",
    ]
    load([{"drug": "lisinopril", "text": text, "satisfaction": 4} for text in texts])
    analyse_reviews(store)
    assert [dose.name for dose in doses.VIEW.ask(store, "lisinopril").items] == ["5 mg"]
