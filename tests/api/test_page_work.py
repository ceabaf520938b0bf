"""The work that an admin finishes on the pages, as a browser without scripts would."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from rxpulse_services.jobs import leases
from rxpulse_services.jobs.queue import add_job
from rxpulse_services.jobs.work import perform
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.training.requests import TrainingRequest
from rxpulse_services.training.train import train
from tests.support.reviews import SWAPPED, invented_rows
from tests.support.webmd import site_reviews


@pytest.fixture
def browser(api):
    api.headers["Accept"] = "text/html"
    return api


def find(answer, selector):
    return LexborHTMLParser(answer.text).css(selector)


def text(answer, selector="main"):
    return " ".join(" ".join(node.text() for node in find(answer, selector)).split())


def press(browser, answer, label, within="main"):
    button = next(node for node in find(answer, f"{within} button") if node.text().startswith(label))
    form = button
    while form.tag != "form":
        form = form.parent
    fields = [node.attributes for node in (*form.css("input"), button) if "name" in node.attributes]
    return browser.post(form.attributes["action"], data={f["name"]: f["value"] or "" for f in fields})


def run(store, job_id):
    job = leases.claim(store, job_id)
    leases.succeed(store, job, perform(store, job, lambda *_: None))


def test_a_version_is_weighed_before_it_is_promoted(browser, store, load):
    load(invented_rows(300, words=SWAPPED))
    narrow = train(store, TrainingRequest(recipe="linear", aspects=["satisfaction"])).version
    listed = browser.get("/models")
    assert "production" in text(listed, "#versions tbody tr:first-child th")
    assert "Promote" not in text(listed, "#versions button") and "%" not in text(listed, "#versions")
    waiting = press(browser, listed, "Compare with production")
    run(store, waiting.url.path.rpartition("/")[2])
    compared = browser.get(waiting.url)
    assert f"{narrow} beats" in text(compared)
    assert "would lose the text's effectiveness and ease of use" in text(compared)
    promoted = press(browser, compared, "Promote anyway")
    assert text(promoted, ".notice p") == f"{narrow} is now production."
    assert "Roll back" not in text(press(browser, promoted, "Roll back to this"), "button")


def test_a_version_that_cannot_be_compared_can_still_be_promoted(browser, store):
    waiting = press(browser, browser.get("/models"), "Compare with production")
    leases.fail(store, leases.claim(store, waiting.url.path.rpartition("/")[2]), "No review is held out.")
    assert "is now production" in text(press(browser, browser.get(waiting.url), "Promote anyway"))


def test_a_tracked_drugs_row_has_its_name_and_job_whatever_else_runs(browser, store, webmd):
    url = webmd.add("veltrazine-veltrix", site_reviews(3))
    browser.post("/operate/track", data={"drug": url})
    first = press(browser, browser.get("/operate"), "Collect now")
    run(store, first.url.path.rpartition("/")[2])
    assert "had just ended" in text(press(browser, first, "Cancel"), ".notice")
    second = press(browser, browser.get("/operate"), "Collect now").url.path
    for _ in range(20):
        with store.write() as connection:
            routine = add_job(connection, "score-reviews", {})
        leases.succeed(store, leases.claim(store, routine.id), {})
    page = browser.get("/operate")
    assert [a.attributes["href"] for a in find(page, "#tracked a")] == ["/drugs?q=veltrazine", second]
    assert text(page, "#jobs th a") == "Collect veltrazine-veltrix Collect veltrazine-veltrix"
    assert "Read new reviews" in text(browser.get("/operate?routine=true"), "#jobs")

    press(browser, page, "Stop")
    browser.post("/operate/track", data={"drug": "somnavera"})
    again = press(browser, page, "Stop")
    assert "stopped already" in text(again, ".notice") and text(again, "#tracked th a") == "somnavera"
    assert "cancelled" in text(browser.get(second))


def test_the_empty_home_page_calls_no_failed_job_under_way(browser, store):
    job = browser.post("/v1/scrapes", json={"drug": "veltrazine"}).json()
    assert text(browser.get("/"), "#jobs h2") == "Under way"
    leases.fail(store, leases.claim(store, job["id"]), "WebMD has blocked this client.")
    assert text(browser.get("/"), "#jobs h2") == "Ended lately"


def test_a_review_is_flagged_unflagged_and_erased_without_losing_the_place(browser, store, load):
    load(invented_rows(5))
    analyse_reviews(store)
    address = "/drugs/veltrazine/reviews?limit=4"
    flagged = press(browser, browser.get(address), "Flag as", "#review-4")
    assert flagged.history[0].headers["Location"] == f"{address}#review-3"
    assert text(flagged, "h1").startswith("4 reviews") and "Review 4 is flagged" in text(flagged, ".notice")
    assert not find(browser.get(address), ".notice")

    cleared = press(browser, browser.get("/operate/flagged"), "This is a genuine")
    assert text(cleared, "h1") == "0 flagged adverts"
    assert text(press(browser, cleared, "Undo", ".notice"), "h1") == "1 flagged advert"
    assert text(press(browser, flagged, "Undo", ".notice"), "h1").startswith("5 reviews")

    asked = browser.get(find(browser.get(address), "#review-4 a")[0].attributes["href"])
    assert "cannot be undone" in text(asked) and find(browser.get(address), "#review-4")
    erased = press(browser, asked, "Erase for good")
    assert text(erased, ".notice p") == "Review 4 is erased." and not find(erased, "#review-4")
    assert browser.get(asked.url).status_code == 404
    elsewhere = browser.get("/reviews/3/erase?then=javascript:alert(1)")
    assert "javascript" not in "".join(node.html for node in find(elsewhere, "main"))


def test_the_way_back_from_reviews_keeps_the_filters(browser, load):
    load(invented_rows(5))
    listed = browser.get("/drugs/veltrazine/reviews?sex=Female&since=2020-01-01&rating=positive")
    assert find(listed, "h1 a")[0].attributes["href"] == "/drugs/veltrazine?sex=Female&since=2020-01-01"


def test_each_segment_of_a_text_bar_opens_its_own_reviews(browser, store, load):
    load(invented_rows(30))
    analyse_reviews(store)
    segments = find(browser.get("/drugs/veltrazine"), ".chosen .labelled:last-of-type a")
    lists = [browser.get(segment.attributes["href"]) for segment in segments]
    for label, listed in zip(("positive", "neutral", "negative"), lists, strict=True):
        assert text(listed, ".about").count(f"Text reads {label}") == len(find(listed, ".review"))
    assert sum(len(find(listed, ".review")) for listed in lists) == 30


def test_a_long_list_of_conditions_is_typed_into(browser, load):
    load([row | {"condition": f"Ailment {n}"} for n, row in enumerate(invented_rows(25))])
    page = browser.get("/compare")
    assert (
        find(page, "input[name=condition][list=conditions]") and len(find(page, "#conditions option")) == 25
    )
