from datetime import datetime

import pytest
from typer.testing import CliRunner

import rxpulse
from rxpulse_cli.main import build_app
from rxpulse_services.drugs.summaries import reviews_link
from rxpulse_services.reviews.selection import ALL_DRUGS

ROWS = [
    ("Alpha", 1, 7, "The cost is high, and <b>nausea</b> too."),
    ("Alpha", 2, 0, "My insurance paid."),
    ("Beta", 3, 30, "Insurance refused; nausea and vomiting."),
    ("Beta", 4, 2, "It works."),
    ("Alpha", 5, 7, "What a cost."),
]
TEXTS = [text for *_, text in ROWS]


@pytest.fixture(autouse=True)
def stored(load):
    load(
        [
            {"drug": drug, "date": datetime(2020, 1, day), "helpful_votes": votes, "text": text}
            for drug, day, votes, text in ROWS
        ]
    )


def places(reviews):
    return [TEXTS.index(review["text"]) for review in reviews]


def run(*words):
    return CliRunner().invoke(build_app(words[0]), words)


def test_all_reviews_are_searched_with_matches_marked_and_drugs_counted(api):
    found = api.get("/v1/reviews", params={"q": "cost OR insurance -vomiting"}).json()
    assert (found["total"], places(found["items"])) == (3, [4, 1, 0])
    marked = [r["text"][m["start"] : m["end"]] for r in found["items"] for m in r["matches"]]
    assert marked == ["cost", "insurance", "cost"]
    drugs = api.get("/v1/reviews?q=cost+OR+insurance").json()["drugs"]
    assert [(drug["name"], drug["reviews"]) for drug in drugs] == [("alpha", 3), ("beta", 1)]
    assert [api.get(drug["reviews_url"]).json()["total"] for drug in drugs] == [3, 1]
    assert api.get(reviews_link(ALL_DRUGS, {"q": "nausea"})["reviews_url"]).json()["total"] == 2
    assert api.get("/v1/reviews?q=zebra").json()["drugs"] == []
    assert api.get("/v1/reviews?q=cost+OR").status_code == 422


def test_a_repeated_search_means_all_of_them(api):
    assert places(api.get("/v1/reviews?q=nausea&q=cost+OR+works").json()["items"]) == [0]
    [group] = api.get("/v1/drugs/alpha/breakdown?by=year&q=nausea&q=cost").json()["groups"]
    assert api.get(group["reviews_url"]).json()["total"] == group["reviews"] == 1
    assert api.get("/v1/drugs/alpha/breakdown?by=year&q=cost").json()["groups"][0]["filters"]["q"] == "cost"


@pytest.mark.parametrize(
    ("path", "order"), [("/v1/reviews", [2, 4, 0, 3, 1]), ("/v1/drugs/alpha/reviews", [4, 0, 1])]
)
def test_pages_and_downloads_sort_by_helpfulness(api, path, order):
    listed, more = [], {}
    while more.get("cursor", "first"):
        page = api.get(path, params={"sort": "helpful", "limit": 2, **more}).json()
        listed, more = listed + page["items"], {"cursor": page["next_cursor"]}
    assert places(listed) == order
    file = api.get(path, params={"sort": "helpful", "format": "tsv"}).text
    assert sorted(order, key=lambda place: file.index(TEXTS[place])) == order


def test_the_page_marks_matches_and_keeps_a_faulty_search(api):
    page = api.get("/reviews?q=nausea").text
    assert '&lt;b&gt;<mark class="match">nausea</mark>&lt;/b&gt;' in page
    assert "/drugs/beta/reviews?q=nausea" in page
    faulty = api.get("/drugs/alpha/reviews?q=(cost", headers={"Accept": "text/html"})
    assert faulty.status_code == 422
    assert 'value="(cost"' in faulty.text


def test_the_command_and_python_search_alike():
    shown = run("search", "cost", "OR", "insurance", "-q", "-vomiting", "--sort", "helpful").output
    assert shown.index("What a «cost».") < shown.index("My «insurance» paid.")
    assert "3 of 3 reviews" in shown
    found = rxpulse.open().search("cost OR insurance", "-vomiting", sort="helpful")
    assert (places(found), found.answer.drugs[0].reviews) == ([4, 0, 1], 3)


@pytest.mark.parametrize(
    "words",
    [
        ("drug", "alpha", "--sex", "male", "--sex", "female"),
        ("reviews", "alpha", "--dated", "--undated"),
        ("keys", "create", "mine", "--scope", "read", "--scope", "admin"),
    ],
)
def test_a_command_refuses_an_option_that_it_would_drop(words):
    result = run(*words)
    assert result.exit_code == 2
    assert "takes one value" in result.output
