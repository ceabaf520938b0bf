import socket
from contextlib import contextmanager
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread

import pytest

from rxpulse_services.core.errors import ScrapeError
from rxpulse_services.drugs.sentiment import drug_sentiment
from rxpulse_services.jobs.tracking import list_tracked, scrape_and_record, track
from rxpulse_services.startup import open_store
from rxpulse_services.webmd.scraping import scrape
from tests.support.webmd import Reply, site_reviews

REVIEWS = site_reviews(3)


@pytest.fixture
def sqlite(webmd):
    return open_store()


@pytest.mark.parametrize(
    ("name", "slug", "title"),
    [
        ("lisinopril", "lisinopril-prinivil-zestril-others", "Lisinopril (Prinivil, Zestril, and others)"),
        ("zestril", "lisinopril-prinivil-zestril-others", "Lisinopril (Prinivil, Zestril, and others)"),
        ("gabapentin", "gabapentin-gralise-neurontin", "Gabapentin (Gralise, Neurontin)"),
        ("lipitor", "atorvastatin-atorvaliq-lipitor", "Atorvastatin (Atorvaliq, Lipitor)"),
        ("fluoxetine", "fluoxetine-prozac-and-others", "Fluoxetine (Prozac and others)"),
    ],
)
def test_a_page_of_several_brands_is_found(sqlite, webmd, name, slug, title):
    webmd.add(slug, REVIEWS, name=title, generics=[slug.partition("-")[0]])
    assert scrape(sqlite, name).added == 3


@pytest.mark.parametrize(
    "path", ["drug-6873-9371/veltrazine-oral/veltrazine-oral/details", "drug-6873/veltrazine-oral/details/"]
)
def test_a_drugs_details_address_leads_to_its_reviews(sqlite, webmd, path):
    moved = {"Location": webmd.add("veltrazine-veltrix", REVIEWS)}
    webmd.fixed["/drugs/drugreview-6873-veltrazine-oral"] = Reply(301, headers=moved)
    assert scrape(sqlite, f"https://www.webmd.com/drugs/2/{path}").added == 3


@pytest.mark.parametrize("generics", [["semaglutide"], []])
def test_a_title_may_lead_with_two_brands(sqlite, webmd, generics):
    webmd.add("wegovy-semaglutide", REVIEWS, name="Wegovy, Wegovy HD (semaglutide)", generics=generics)
    assert (scrape(sqlite, "wegovy").drug, scrape(sqlite, "wegovy hd").already_known) == ("semaglutide", 3)
    kinds = [drug_sentiment(sqlite, name).subject.kind for name in ("wegovy", "wegovy hd", "ozempic")]
    assert kinds == ["brand", "brand", "ingredient"]


@pytest.mark.parametrize("robot", ["research", "drug", "rx", "Pulse"])
def test_another_robots_rules_are_not_ours(sqlite, webmd, robot):
    url = webmd.add("veltrazine-veltrix", REVIEWS)
    webmd.fixed["/robots.txt"] = Reply(body=f"User-agent: {robot}\nDisallow: /\n\nUser-agent: *\nAllow: /")
    assert scrape(sqlite, url).added == 3
    webmd.fixed["/robots.txt"] = Reply(body=f"User-agent: {robot}\nAllow: /\n\nUser-agent: *\nDisallow: /")
    with pytest.raises(ScrapeError, match="disallows"):
        scrape(sqlite, url)


@contextmanager
def socks_proxy(port):
    """Relays one exchange a connection, always to this loopback port."""
    relayed = []

    class Handler(StreamRequestHandler):
        def handle(self):
            for answer in (b"\5\0", b"\5\0\0\1" + bytes(6)):
                self.request.recv(1024)
                self.request.sendall(answer)
            with socket.create_connection(("127.0.0.1", port)) as site:
                relayed.append(self.request.recv(65536))
                site.sendall(relayed[-1])
                while chunk := site.recv(65536):
                    self.request.sendall(chunk)

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_address[1], relayed
        server.shutdown()


def test_a_socks_proxy_is_used_or_clearly_refused(sqlite, webmd, monkeypatch):
    url = webmd.add("veltrazine-veltrix", REVIEWS)
    for name in ("no_proxy", "http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with socks_proxy(int(webmd.url.rpartition(":")[2])) as (port, relayed):
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{port}")
        assert scrape(sqlite, url).added == 3
        assert len(relayed) == len(webmd.requests) == 2
        monkeypatch.setenv("ALL_PROXY", f"socks4://me:secret@127.0.0.1:{port}")
        with pytest.raises(ScrapeError, match="ALL_PROXY") as caught:
            scrape(sqlite, url)
        assert "secret" not in str(caught.value)


def test_tracked_names_of_one_page_fetch_it_once(store, webmd):
    url = webmd.add(
        "sertraline-zoloft", site_reviews(25), name="Sertraline (Zoloft)", generics=["sertraline"]
    )
    names = ["zoloft", "sertraline", url]
    for name in names:
        track(store, name)

    def pages(order):
        for name in order:
            scrape_and_record(store, name, scheduled=True)
        return webmd.pages_asked()

    assert [pages(names), pages(names), pages(names[::-1]), pages(names[1:2])] == [[1, 2], [1], [1], [1]]
    assert all(entry.last_success_at and not entry.trouble for entry in list_tracked(store))
    assert scrape_and_record(store, "zoloft").pages == 1  # asked for by hand
    webmd.faults[1] = [Reply(403)]
    with pytest.raises(ScrapeError):
        pages(["sertraline"])
    webmd.pages_asked()
    assert pages([url]) == [1]
