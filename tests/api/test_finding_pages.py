import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from rxpulse_services.reviews.analysis import analyse_reviews
from tests.support.stories import TWO_DRUGS

PAGES = (
    "/drugs/lisinopril?sex=Female",
    "/drugs/losartan",
    "/drugs/lisinopril/side-effects",
    "/drugs/lisinopril/rate?of=cough&of=alopecia",
    "/side-effects/alopecia",
    "/compare?drugs=lisinopril&drugs=losartan&shared_period=true",
)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_every_count_opens_its_reviews_and_every_table_downloads(api, store, load):
    load(TWO_DRUGS)
    analyse_reviews(store)
    pages = [LexborHTMLParser(api.get(path).text) for path in PAGES]
    counts = {
        link.attributes["href"]: int(re.search(r"\d+", link.text())[0])
        for page in pages
        for link in page.css("td.right a, .switches a")
    }
    assert len(counts) > 30
    assert counts == {address: api.get(f"/v1{address}&limit=1").json()["total"] for address in counts}
    others = {
        link.attributes["href"]
        for page in pages
        for link in page.css(".downloads a[href$=csv], a.button, .headlines a, .tallies th a")
    }
    assert {address for address in others if api.get(address).status_code != 200} == set()
