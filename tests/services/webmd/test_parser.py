from dataclasses import replace
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rxpulse_services.records.review import Review
from rxpulse_services.webmd.naming import brands_of, drug_of
from rxpulse_services.webmd.page import UnreadablePageError
from rxpulse_services.webmd.parser import parse_page
from tests.support.webmd import REVIEWER, render_page, site_reviews

LONG = "a" * 497 + " unbearable <b>itching</b> & worse"
ONE = {
    "id": "42",
    "date": datetime(2025, 2, 9, 0, 54, 19),
    "text": LONG,
    "effectiveness": 1,
    "ease_of_use": 3,
    "satisfaction": 2,
    "condition": "Gout",
    "age": "45-54",
    "sex": "Male",
    "votes": 7,
}
EXPECTED = Review(
    "webmd",
    LONG,
    "42",
    date(2025, 2, 9),
    ONE["date"],
    5,
    2,
    1,
    3,
    "45-54",
    "Male",
    "Patient",
    "1 to 6 months",
    "Gout",
    7,
)


def test_every_field_and_no_name():
    page = parse_page(render_page([ONE], "1,204"))
    assert (page.name, page.total, page.reviews) == ("Veltrazine (Veltrix)", 1204, [EXPECTED])
    assert REVIEWER not in repr(page)


def test_the_cards_alone_give_the_same_review():
    page = parse_page(render_page([ONE], "1,204", state=False))
    assert page.total == 1204
    assert (page.name, page.reviews) == (
        "Veltrazine (Veltrix)",
        [replace(EXPECTED, site_id=None, posted_at=None)],
    )


def test_the_older_json_key():
    assert parse_page(render_page([ONE], 1).replace("all_reviews", "drugs_data")).reviews == [EXPECTED]


def test_a_missing_card_does_not_shift_the_others():
    reviews = site_reviews(20)
    reviews[3]["card"], reviews[4]["text"] = False, ""
    parsed = parse_page(render_page(reviews, 20)).reviews
    assert [r.sex for r in parsed] == [r["sex"] or None if r.get("card", True) else None for r in reviews]
    assert [(r.age, r.text) for r in parsed] == [(r["age"] or None, r["text"]) for r in reviews]


def test_look_alikes_take_no_card_that_might_be_anothers():
    twins = [ONE | {"text": "", "card": False}, ONE | {"text": "", "id": "43", "sex": "Female"}]
    assert [review.sex for review in parse_page(render_page(twins, 2)).reviews] == [None, None]
    twins[0]["card"] = True
    assert [review.sex for review in parse_page(render_page(twins, 2)).reviews] == ["Male", "Female"]


@pytest.mark.parametrize("state", [True, False])
def test_a_drug_without_reviews_says_so(state):
    assert parse_page(render_page([], 0, state=state)).total == 0


@pytest.mark.parametrize(
    "html",
    [
        "",
        "<h1>Just a moment...</h1> captcha",
        render_page([ONE], 1, state=False, cards=False),
        render_page([ONE], 1, cards=False).replace("DatePosted", "When"),
        render_page([ONE], 1, state=False).replace("categories", "scores"),
        render_page([ONE], 1, state=False).replace("description-text", "body").replace("Sec", "Part"),
        render_page([ONE], 1, state=False, cards=False)
        + "<script>'Be the first to share your experience'</script>",
    ],
    ids=range(7),
)
def test_an_unreadable_page_is_never_an_empty_one(html):
    with pytest.raises(UnreadablePageError):
        parse_page(html)


PAGE = render_page(site_reviews(2), 2)


@given(
    st.integers(0, len(PAGE)),
    st.integers(0, 60),
    st.sampled_from(["", "null", "[]", '"', "1e999", "<", "\0"]),
)
def test_a_mangled_page_is_read_or_refused(start, length, insert):
    try:
        page = parse_page(PAGE[:start] + insert + PAGE[start + length :])
    except UnreadablePageError:
        return
    assert len(page.reviews) <= 2 and all(review.day for review in page.reviews)


@pytest.mark.parametrize(
    ("name", "generics", "drug", "brands"),
    [
        ("Veltrix (veltrazine)", ["veltrazine"], "veltrazine", {"veltrix"}),
        ("Veltrix (veltrazine)", [], "veltrazine", {"veltrix"}),
        ("Metformin (Glucophage, Glumetza, and others)", [], "metformin", set()),
        ("Tramadol/Acetaminophen (Ultracet)", ["tramadol"], "tramadol-acetaminophen", set()),
        (
            "Auvelity (dextromethorphan, bupropion)",
            ["dextromethorphan", "bupropion"],
            "bupropion-dextromethorphan",
            set(),
        ),
        ("Duovel (veltrazine, somnavera)", ["veltrazine", "somnavera"], "veltrazine-somnavera", {"duovel"}),
    ],
)
def test_a_page_names_its_drug_and_a_combination_is_its_own(name, generics, drug, brands):
    page = parse_page(render_page([ONE], 1, name, generics))
    assert (drug_of(page), brands_of(page)) == (drug, brands)
