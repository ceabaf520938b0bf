import pytest
from selectolax.lexbor import LexborHTMLParser

from rxpulse_api.web import wording
from rxpulse_ml.text.values import plain
from rxpulse_services.brief.wording import counted
from tests.support.reviews import invented_rows


@pytest.fixture
def browser(api, load):
    load(invented_rows(20, 0, "Zoloft") + invented_rows(20, 1, "Lexapro"))
    api.headers["Accept"] = "text/html"
    return api


def faults(answer):
    """Each faulty field's value and the words beside it."""
    page = LexborHTMLParser(answer.text)
    return {
        given["name"]: (given["value"], page.css_first(f"#{given['aria-describedby']}").text())
        for given in (field.attributes for field in page.css("[aria-invalid]"))
    }


def test_a_slip_keeps_the_form_and_is_said_beside_its_field(browser):
    slips = [
        ("since=2021-01-01&until=2020-01-01", "until", "2020-01-01", "To must not be earlier than From."),
        ("since=0010-01-01", "since", "0010-01-01", "Give a year from 1900 to 2099."),
        ("q=???", "q", "???", "The search holds no word. Give it some letters or digits."),
        ("aspect=joy", "aspect", "joy", "This must be satisfaction, effectiveness or ease_of_use."),
    ]
    pages = ("/drugs/zoloft?", "/drugs/zoloft/reviews?", "/reviews?", "/conditions/migraine?")
    for page in (*pages, "/compare?drugs=zoloft&drugs=lexapro&"):
        for query, name, value, said in slips:
            answer = browser.get(f"{page}sex=Female&{query}")
            assert (answer.status_code, faults(answer)) == (422, {name: (value, said)}), page
            assert LexborHTMLParser(answer.text).css_first("[name=sex] [selected]").text() == "Female"
    assert "Did you mean: Migraine" in faults(browser.get("/drugs/zoloft?condition=migrane"))["condition"][1]

    refused = browser.post("/operate/track", data={"drug": "https://example.org/x", "schedule": "often"})
    assert {name: value for name, (value, _) in faults(refused).items()} == {
        "drug": "https://example.org/x",
        "schedule": "often",
    }
    assert browser.get("/v1/tracked-drugs").json()["items"] == []


def test_pages_drop_link_tracking_but_no_mistyped_filter(browser):
    for page in ("/drugs/zoloft?sex=Female", "/operate?limit=5", "/drugs?q=zo"):
        assert browser.get(f"{page}&utm_source=mail&fbclid=1").text == browser.get(page).text
    assert browser.get("/v1/drugs/zoloft/sentiment?utm_source=mail").status_code == 422
    mistyped = browser.get("/drugs/zoloft?sexx=Female")
    assert mistyped.status_code == 422 and "no such filter" in mistyped.text
    assert "There is no such page." in browser.get("/operate/imports/x/undo").text


def test_figures_and_values_are_worded_for_people():
    shares = (0, 0.0001, 0.004, 0.126, 0.996, 0.99999, 1)
    assert [*map(wording.percent, shares)] == ["0%", "<0.1%", "0.4%", "13%", "99.6%", ">99.9%", "100%"]
    assert [wording.points(gap, 1) for gap in (-0.0004, 0.0004, -0.012)] == ["0.0", "0.0", "−1.2"]
    assert [counted(n, "drug") for n in (1, 1200)] == ["1 drug", "1,200 drugs"]
    settings = {"skip_easy": True, "teacher": {"rate": 4e-05, "cleaning": []}, "widths": [2, 3], "c": None}
    assert (
        plain(settings) == "skip easy: yes; teacher: (rate: 0.00004; cleaning: none); widths: 2, 3; c: none"
    )
