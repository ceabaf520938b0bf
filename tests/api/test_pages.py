import re
from html import unescape

import pytest

from rxpulse_api.web import drugs, home, importing, jobs, models, moderation, operate, sign_in
from rxpulse_services.keys import create_key, revoke_key
from rxpulse_services.reviews.analysis import analyse_reviews
from tests.support.reviews import invented_rows

OWN = {"Origin": "http://127.0.0.1:8000"}
READ_POSTS = {"/try", "/try/file", "/try/file/confirm", "/sign-out", "/jobs/x/cancel"}
ADMIN_PAGES = {"/operate/import", "/reviews/x/erase"}


def signed_in(connect, store, scope):
    key, secret = create_key(store, scope, scope)
    browser = connect(store)
    assert browser.post("/sign-in", data={"secret": secret}, headers=OWN).url.path == "/"
    return browser, key


def test_every_page_needs_its_scope_and_every_form_its_origin(connect, store):
    (reader, _), (admin, key) = (signed_in(connect, store, scope) for scope in ("read", "admin"))
    routes = [
        route
        for module in (drugs, home, importing, operate, jobs, models, moderation, sign_in)
        for route in module.router.routes
    ]
    calls = [
        (*route.methods, re.sub(r"\{.*?\}", "x", route.path)) for route in routes if route.path != "/sign-in"
    ]
    assert calls[-1] == ("POST", "/sign-out") and len(calls) > 20
    stranger = connect(store)
    for method, path in calls[:-1]:
        assert stranger.request(method, path, headers=OWN).url.path == "/sign-in", path
        refused = reader.request(method, path, headers=OWN).status_code == 403
        assert refused == ((method == "POST" and path not in READ_POSTS) or path in ADMIN_PAGES), path
        assert admin.request(method, path, headers=OWN).status_code not in (401, 403, 500), path
        for forged in ({}, {"Origin": "http://127.0.0.1:9"}, {**OWN, "Sec-Fetch-Site": "same-site"}):
            assert (admin.request(method, path, headers=forged).status_code == 403) == (method == "POST"), (
                path
            )
    assert admin.post("/v1/scrapes", json={"drug": "x"}).status_code == 403
    assert stranger.get("/metrics").status_code == 401
    revoke_key(store, key.id)
    assert admin.get("/").url.path == "/sign-in"


def test_a_session_ends_at_sign_out_and_is_no_key(connect, store):
    browser, _ = signed_in(connect, store, "read")
    [(name, token)] = browser.cookies.items()
    assert connect(store).get("/v1/drugs", headers={"X-API-Key": token}).status_code == 401
    browser.post("/sign-out", headers=OWN)
    assert browser.get("/v1/drugs", headers={"Cookie": f"{name}={token}"}).status_code == 401


@pytest.mark.parametrize(
    "then", ["//other.example", "/\\other.example", "https://other.example", "/\t/other.example"]
)
def test_signing_in_never_leads_to_another_site(connect, then):
    browser = connect()
    form = {"secret": create_key(browser.app.state.store, "k", "read")[1], "then": then}
    assert browser.post("/sign-in", data=form, headers=OWN, follow_redirects=False).headers["Location"] == "/"


def test_every_link_of_the_pages_leads_somewhere(connect, tmp_path, load, store):
    rows = invented_rows(30, 0, "Lorcet 10/650") + invented_rows(20, 1, "R&D #1?")
    rows[0] |= {"condition": 'Cold/Flu & 100% "worse"?', "date": ""}
    load(
        [
            *rows,
            {
                **rows[1],
                "drug": "Unrated",
                "date": "",
                **dict.fromkeys(("satisfaction", "effectiveness", "ease_of_use"), ""),
            },
        ]
    )
    analyse_reviews(store)
    browser, seen = connect(store), set()
    starts = [
        "/",
        "/drugs/r%26d%20%231%3F?sex=&condition=Migraine",
        "/drugs/unrated",
        "/drugs/vicodin",
        "/conditions/migraine",
    ]
    starts += [
        "/compare?drugs=vicodin&drugs=r%26d+%231%3F&drugs=&by=sex&by=",
        "/drugs/vicodin?source=none",
        "/models",
    ]
    for start in starts:
        page = browser.get(start)
        assert page.status_code == 200 and "default-src 'none'" in page.headers["Content-Security-Policy"], (
            start
        )
        for address in {unescape(found) for found in re.findall(r'href="(/[^"]*)"', page.text)} - seen:
            seen.add(address)
            assert browser.get(address).status_code == 200, (start, address)
    assert len(seen) > 100
    missing = browser.get("/drugs/vicodn", headers={"Accept": "text/html"})
    assert (missing.status_code, 'href="/drugs/vicodin"' in missing.text) == (404, True)


def test_pages_of_brands_and_classes_lead_to_each_other(api, store, load):
    rows = invented_rows(4, 0, "Wegovy") + invented_rows(5, 1, "Ozempic") + invented_rows(6, 2, "Mounjaro")
    load([row | {"text": "It gave me terrible nausea."} for row in rows])
    analyse_reviews(store)
    brand = api.get("/drugs?q=Wegovy&limit=5").text
    assert "<h1>Wegovy</h1>" in brand and '<a href="/drugs/wegovy/reviews">4 reviews</a>' in brand
    assert {"/drugs/semaglutide", "/drugs/ozempic", "/drugs/GLP-1%20agonists"} <= {
        *re.findall('href="(.*?)"', brand)
    }
    assert "other drugs of the class GLP-1 agonists (6 texts)" in api.get("/drugs/wegovy?against=class").text
    assert "No review is listed under rybelsus" in api.get("/drugs?q=rybelsus").text
    assert 'href="/drugs/GLP-1%20agonists"' in api.get("/classes").text
    whole = api.get("/drugs?q=glp-1").text
    assert "15 reviews" in whole and "By drug" in whole and "By brand" in whole
    [listed] = api.get("/v1/classes?q=GLP").json()["items"]
    assert (listed["name"], listed["drugs"]) == ("GLP-1 agonists", ["semaglutide", "tirzepatide"])
    answer = api.get("/v1/drugs/wegovy/trend").json()
    assert (answer["subject"]["kind"], answer["drug"]["name"]) == ("brand", "semaglutide")
    assert api.get(answer["subject"]["related"][0]["url"]).json()["reviews"] == 9
