import gzip
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from itertools import pairwise, repeat

import pytest

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import ScrapeError
from rxpulse_services.core.settings import Settings
from rxpulse_services.drugs.sentiment import drug_sentiment
from rxpulse_services.files.importing import import_file
from rxpulse_services.reviews.analysis import analyse_reviews
from rxpulse_services.reviews.browse import list_reviews
from rxpulse_services.startup import open_store
from rxpulse_services.webmd import client
from rxpulse_services.webmd.hosts import permitted
from rxpulse_services.webmd.scraping import scrape
from tests.support.webmd import Reply, render_page, site_reviews, stand_in

ALL = site_reviews(200)
SLUG = "veltrazine-veltrix"


def stored(store):
    return sorted(review.text for review in list_reviews(store, "veltrazine", limit=1000).items)


def texts(reviews):
    return sorted(review["text"] for review in reviews)


def test_later_runs_fetch_only_what_is_new(store, webmd):
    url = webmd.add(SLUG, ALL[-105:])
    assert scrape(store, url).added == 105
    assert all(request.agent.startswith("RxPulse/") for request in webmd.requests)
    assert webmd.pages_asked() == [1, 2, 3, 4, 5, 6]
    assert (scrape(store, url).added, webmd.pages_asked()) == (0, [1])
    webmd.add(SLUG, ALL[-130:])
    assert (scrape(store, url).added, webmd.pages_asked()) == (25, [1, 2])
    assert stored(store) == texts(ALL[-130:])
    assert drug_sentiment(store, "Veltrix").reviews == 130


def test_an_interrupted_first_run_is_completed_without_starting_over(store, webmd):
    url = webmd.add(SLUG, ALL[10:])
    webmd.faults[7] = [Reply(403)]
    with pytest.raises(ScrapeError, match="blocked"):
        scrape(store, url)
    assert webmd.pages_asked() == [1, 2, 3, 4, 5, 6, 7]
    webmd.add(SLUG, ALL)
    assert scrape(store, url).warnings == []
    assert webmd.pages_asked() == [1, 6, 7, 8, 9, 10]
    assert stored(store) == texts(ALL)


def test_an_interrupted_later_run_leaves_no_gap(store, webmd):
    scrape(store, webmd.add(SLUG, ALL[-30:]))
    url = webmd.add(SLUG, ALL[-100:])
    webmd.faults[2] = [Reply(403)]
    with pytest.raises(ScrapeError):
        scrape(store, url)
    scrape(store, url)
    assert stored(store) == texts(ALL[-100:])


def test_a_review_published_late_is_found_among_old_ones(store, webmd):
    scrape(store, webmd.add(SLUG, ALL[:50] + ALL[51:100]))
    webmd.pages_asked()
    assert scrape(store, webmd.add(SLUG, ALL[:100])).added == 1
    assert webmd.pages_asked() == [1, 2, 3]


def test_reviews_that_arrive_between_pages_double_nothing(store, webmd):
    url = webmd.add(SLUG, ALL[5:55])
    webmd.faults[2] = [lambda: webmd.add(SLUG, ALL[:55]) and None]
    assert scrape(store, url).added == 50
    assert scrape(store, url).added == 5
    assert stored(store) == texts(ALL[:55])


def test_a_scrape_and_an_import_meet_and_an_edit_is_rescored(store, webmd, load):
    load([{key: value for key, value in row.items() if key != "id"} for row in ALL[:10]])
    assert scrape(store, webmd.add(SLUG, ALL[:15])).added == 5
    analyse_reviews(store)
    edited = ALL[0] | {"text": "Terrible, it made me sick and did not work.", "satisfaction": 2}
    assert scrape(store, webmd.add(SLUG, [edited, *ALL[1:15]])).added == 0
    assert drug_sentiment(store, "veltrazine").unscored == 1
    assert analyse_reviews(store)["scored"] == 1
    [review] = [r for r in list_reviews(store, "veltrazine").items if r.text == edited["text"]]
    assert review.ratings["satisfaction"] == 2 and review.probabilities["satisfaction"]["negative"] > 0.9


def test_without_the_json_the_cards_add_nothing_twice(store, webmd):
    reviews = [review | {"text": ""} if n % 5 == 0 else review for n, review in enumerate(ALL[:50])]
    scrape(store, webmd.add(SLUG, reviews[10:]))
    done = scrape(store, webmd.add(SLUG, reviews, state=False))
    assert done.added == 10 and any("site_id was empty" in warning for warning in done.warnings)
    assert scrape(store, webmd.add(SLUG, reviews)).added == 0


def test_two_people_with_their_own_ids_stay_two(store, webmd):
    twins = [ALL[0] | {"text": "Works great", "id": number} for number in ("1", "2")]
    assert scrape(store, webmd.add(SLUG, twins)).added == 2


@pytest.fixture
def sqlite(webmd):
    return open_store()


def test_paging_goes_on_from_where_a_redirect_ends(sqlite, webmd):
    webmd.add(SLUG, ALL[:45])
    moved = {"Location": f"https://reviews.webmd.com/drugs/drugreview-{SLUG}"}
    webmd.fixed["/drugs/drugreview-77-other-oral"] = Reply(301, headers=moved)
    done = scrape(sqlite, "https://www.webmd.com/drugs/drugreview-77-other-oral?page=9")
    assert (done.drug, done.added) == ("veltrazine", 45)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(body="<html>A new design</html>"), "cannot be read"),
        (Reply(body=render_page(ALL[:20], 70)), "repeats an earlier page"),
        (Reply(body=render_page(ALL[20:40], 70, "Somnavera", ["somnavera"])), "is about Somnavera"),
        (Reply(503, headers={"cf-mitigated": "challenge"}), "blocked"),
        (Reply(body=repeat(b"x" * 65536)), "over 10 MB"),
        (Reply(body=gzip.compress(bytes(2**25)), headers={"Content-Encoding": "gzip"}), "over 10 MB"),
    ],
    ids=range(6),
)
def test_a_bad_page_fails_the_run_and_the_next_makes_up_for_it(sqlite, webmd, reply, message):
    url = webmd.add(SLUG, ALL[:70])
    webmd.faults[2] = [reply]
    with pytest.raises(ScrapeError, match=message):
        scrape(sqlite, url)
    assert scrape(sqlite, url).added == 50


@pytest.mark.parametrize("reply", [Reply(404), Reply(body=render_page([], 70))], ids=["404", "empty"])
@pytest.mark.parametrize(("page", "known"), [(2, 0), (4, 0), (2, 10)])
def test_a_page_that_was_withheld_is_reported_and_asked_for_again(sqlite, webmd, reply, page, known):
    scrape(sqlite, webmd.add(SLUG, ALL[70 - known : 70]))
    url = webmd.add(SLUG, ALL[:70])
    webmd.faults[page] = [reply]
    assert f"counts 70 reviews and {20 * (page - 1) + known} are stored" in scrape(sqlite, url).warnings[0]
    assert scrape(sqlite, url).warnings == []
    assert stored(sqlite) == texts(ALL[:70])


@pytest.mark.parametrize(("count", "total"), [(40, 40), (45, "?")])
def test_the_cards_alone_reach_the_last_page(sqlite, webmd, count, total):
    assert scrape(sqlite, webmd.add(SLUG, ALL[:count], state=False, total=total)).added == count


def test_a_title_alone_merges_no_drugs(sqlite, webmd):
    scrape(sqlite, webmd.add("iron", site_reviews(2, 1), name="Iron", generics=[]))
    scrape(sqlite, webmd.add("mix", site_reviews(3, 2), name="Prenatal Mix (Iron, Zinc)", generics=[]))
    assert drug_sentiment(sqlite, "iron").reviews == 2


def test_a_first_page_that_counts_reviews_but_shows_none_fails(sqlite, webmd):
    with pytest.raises(ScrapeError, match="counts 51 reviews but shows none"):
        scrape(sqlite, webmd.add(SLUG, [], total=51))
    assert scrape(sqlite, webmd.add(SLUG, [])).added == 0


@pytest.mark.parametrize(
    "past_the_end", [None, Reply(404), Reply(body=render_page(ALL[:20], 37))], ids=range(3)
)
def test_a_total_that_differs_is_reported(sqlite, webmd, past_the_end):
    webmd.faults[3] = [past_the_end]
    done = scrape(sqlite, webmd.add(SLUG, [review | {"condition": ""} for review in ALL[:40]], total=37))
    assert [warning.partition(": ")[2] for warning in done.warnings] == [
        "WebMD counts 37 reviews and 40 are stored.",
        "condition was empty in every review read.",
    ]


def test_a_field_that_empties_is_noticed_even_on_a_small_drug(store, webmd):
    few = [review | {"age": "", "sex": "Male"} for review in ALL[:3]]
    assert scrape(store, webmd.add(SLUG, few)).warnings == []
    done = scrape(store, webmd.add(SLUG, [review | {"sex": ""} for review in few]))
    assert done.warnings == ["Veltrazine (Veltrix): sex was empty in every review read."]


def test_a_saved_page_is_imported_and_not_scraped_again(store, webmd, tmp_path):
    # As a browser saves it after paging: the first page's JSON under the third page's cards.
    page = render_page(ALL[40:60], 60, state=False) + render_page(ALL[:20], 60, cards=False)
    (tmp_path / "page").write_text(f"<!DOCTYPE html>\n{page}")
    assert import_file(store, tmp_path / "page").added == 40
    assert scrape(store, webmd.add(SLUG, ALL[:60])).added == 20
    (tmp_path / "page").write_text("<html>Some other page</html>")
    with pytest.raises(InvalidInputError, match="cannot be read"):
        import_file(store, tmp_path / "page")


def test_a_trickling_body_is_given_up(sqlite, webmd, monkeypatch):
    monkeypatch.setattr(client, "BODY_SECONDS", 0.2)
    webmd.faults[1] = [Reply(body=(time.sleep(0.05) or b" " for _ in range(200)))]
    with pytest.raises(ScrapeError, match="to arrive"):
        scrape(sqlite, webmd.add(SLUG, ALL[:5]))


def test_trouble_is_retried_with_growing_pauses_and_then_reported(sqlite, webmd):
    url = webmd.add(SLUG, ALL[:5])
    zipped = Reply(body=gzip.compress(render_page(ALL[:5], 5).encode()), headers={"Content-Encoding": "gzip"})
    webmd.faults[1] = [Reply(500), Reply(body="cut", headers={"Content-Length": 999}), Reply(429), zipped]
    assert scrape(sqlite, url).added == 5
    times = [request.at for request in webmd.requests if request.page]
    assert all(b - a >= least for (a, b), least in zip(pairwise(times), (0.1, 0.2, 0.4), strict=True))
    webmd.faults[1] = [Reply(502)] * 9
    with pytest.raises(ScrapeError, match=r"5 times in a row \(HTTP 502\)"):
        scrape(sqlite, url)


@pytest.mark.parametrize(
    "header", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)], ids=["s", "date"]
)
def test_retry_after_is_honoured(sqlite, webmd, header):
    webmd.faults[1] = [lambda: Reply(429, headers={"Retry-After": header()})]
    scrape(sqlite, webmd.add(SLUG, ALL[:5]))
    assert webmd.requests[-1].at - webmd.requests[-2].at >= 0.99


def test_a_long_retry_after_holds_later_runs_too(sqlite, webmd):
    webmd.faults[1] = [Reply(429, headers={"Retry-After": "7200"})]
    for asked in ([1], []):
        with pytest.raises(ScrapeError, match="120 more minutes"):
            scrape(sqlite, webmd.add(SLUG, ALL[:5]))
        assert webmd.pages_asked() == asked


def test_workers_share_one_pace(database, webmd):
    assert Settings.model_fields["scrape_delay_seconds"].default == 1
    stores = [open_store(Settings(scrape_delay_seconds=0.3)) for _ in range(2)]
    urls = [webmd.add(f"drug{n}", site_reviews(45, n)) for n in range(2)]
    with ThreadPoolExecutor() as pool:
        assert [done.added for done in pool.map(scrape, stores, urls)] == [45, 45]
    # Eight requests at one shared pace; two workers each at their own would need under half the time.
    assert webmd.requests[-1].at - webmd.requests[0].at > 6 * 0.3


@pytest.mark.parametrize(
    ("robots", "message", "asked"),
    [
        (Reply(body="User-agent: *\nDisallow: /drugs/"), "robots.txt disallows", []),
        (Reply(body="User-agent: rxpulse\nDisallow: /*page=2\n\nUser-agent: *\nAllow: /"), "disallows", [1]),
        (Reply(403), "blocked", []),
    ],
)
def test_robots_txt_is_obeyed(sqlite, webmd, robots, message, asked):
    webmd.fixed["/robots.txt"] = robots
    with pytest.raises(ScrapeError, match=message):
        scrape(sqlite, webmd.add(SLUG, ALL[:45]))
    assert webmd.pages_asked() == asked


def test_no_other_host_is_ever_asked(sqlite, webmd):
    with stand_in() as other:
        elsewhere = other.add(SLUG, ALL[:5])
        with pytest.raises(InvalidInputError, match="Only WebMD"):
            scrape(sqlite, elsewhere)
        for path in (f"/drugs/drugreview-{SLUG}", "/robots.txt"):
            webmd.fixed[path] = Reply(302, headers={"Location": elsewhere})
            with pytest.raises(ScrapeError, match="not WebMD"):
                scrape(sqlite, f"{webmd.url}/drugs/drugreview-{SLUG}")
        assert other.requests == []


def test_which_addresses_count_as_webmd():
    real = Settings(webmd_base_url=None)
    assert str(permitted("http://REVIEWS.webmd.com/a?b=1", real)) == "https://reviews.webmd.com/a?b=1"
    hosts = ("reviews.webmd.com.example.org", "reviews.webmd.com@example.org", "reviews.webmd.com:8443", "[")
    assert [permitted(f"https://{host}/", real) for host in hosts] == [None] * 4
    assert permitted("ftp://www.webmd.com/", real) is None


def test_a_name_is_found_by_known_address_index_or_guess_and_remembered(sqlite, webmd):
    webmd.add("sertraline-zoloft", site_reviews(3, 1), name="Sertraline (Zoloft)", generics=["sertraline"])
    webmd.add(
        "lisinopril-prinivil", site_reviews(4, 2), name="Lisinopril (Prinivil)", generics=["lisinopril"]
    )
    webmd.add("odd-slug", ALL[:5])
    link = '<a class="alpha-drug-name" href="https://www.webmd.com/drugs/odd-slug">Veltrazine (Veltrix)</a>'
    webmd.fixed["/drugs/2/alpha/v/ve"] = Reply(body=link)
    assert [scrape(sqlite, name).added for name in ("Zoloft", "lisinopril", "veltrix")] == [3, 4, 5]
    webmd.fixed.clear()
    assert scrape(sqlite, "veltrix").already_known == 5


def test_a_name_takes_all_its_products_and_no_other_drug(sqlite, webmd):
    for seed, brand in enumerate(("Ozempic", "Wegovy")):
        page = {"name": f"{brand} (semaglutide)", "generics": ["semaglutide"]}
        webmd.add(f"{brand.lower()}-semaglutide", site_reviews(3, seed), **page)
    assert scrape(sqlite, "ozempic").added == 3
    assert len(scrape(sqlite, "semaglutide").products) == 2
    combination = {"name": "Tramadol/Acetaminophen (Ultracet)", "generics": ["tramadol", "acetaminophen"]}
    webmd.add("tramadol-acetaminophen-ultracet", ALL[:5], **combination)
    with pytest.raises(ScrapeError, match=r"ultracet \(is about Tramadol/Acetaminophen.*Give the page's URL"):
        scrape(sqlite, "tramadol")
