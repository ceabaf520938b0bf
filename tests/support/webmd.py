"""A loopback stand-in for WebMD, serving invented reviews in the real pages' shape."""

import json
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit

from tests.support.reviews import invented_rows

REVIEWER = "Secret Reviewer"


def site_reviews(count, seed=0):
    """Newest first. Ids are not in date order, as on the site."""
    rows = invented_rows(count, seed)
    return [{**row, "id": f"{seed}{number * 7919 % 100_003}"} for number, row in enumerate(rows)][::-1]


def _day(moment):
    return f"{moment.month}/{moment.day}/{moment.year}"


def _entry(review):
    return {
        "userReviewId": review["id"],
        "DisplayName": REVIEWER,
        "UserName": "secret@example.org",
        "DatePosted": f"{_day(review['date'])} {review['date']:%I:%M:%S %p}".replace(" 0", " "),
        "UserExperience": review["text"] or "None",
        "RatingCriteria1": str(review["effectiveness"]),
        "RatingCriteria2": str(review["ease_of_use"]),
        "RatingCriteria3": str(review["satisfaction"]),
        "SecondaryName_s": review["condition"],
        "FoundHelpfulCount": review.get("votes", 0),
        "AgeRange": review["age"],
        "TimeRange": "1 to 6 months",
        "Gender": "Transgender",
        "Usertype": "Caregiver",
        "IsPublished": 0,
    }


def _card(review):
    details = [review.get("name", REVIEWER), review["age"], review["sex"], "On medication for 1 to 6 months"]
    line = "".join(f"<span>{escape(part)} | </span>" for part in details if part)
    text = escape(review["text"][:500])
    if len(review["text"]) > 500:
        text = (
            f'<span class="showSec">{text}</span><span class="ellipses">... </span>'
            f'<span class="hiddenSec">{escape(review["text"][500:])}</span>'
            '<span class="readMore"> Read More </span><span class="readLess">Read Less </span>'
        )
    ratings = "".join(
        f'<section><strong>{label}</strong><div aria-valuenow="{review[aspect]}"></div></section>'
        for label, aspect in (
            ("Effectiveness", "effectiveness"),
            ("Ease of Use", "ease_of_use"),
            ("Satisfaction", "satisfaction"),
        )
    )
    votes = f'<span class="likes">{review["votes"]}</span>' if review.get("votes") else ""
    return (
        f'<div class="review-details-holder"><div class="details">{line}<span>Patient </span></div>'
        f'<div class="date">{_day(review["date"])}</div>'
        f'<strong class="condition"> Condition: {escape(review["condition"])}</strong>'
        f'<div class="overall-rating"><div aria-valuenow="3.33"></div></div>'
        f'<div class="categories">{ratings}</div>'
        f'<p class="description-text">{text}</p>{votes}</div>'
    )


def render_page(
    reviews, total, name="Veltrazine (Veltrix)", generics=("veltrazine",), *, state=True, cards=True
):
    drug = {
        "drug_name": name,
        "generic_names": [json.dumps({"name": generic, "monograph_id": "1"}) for generic in generics],
        "common_brand_name": [],
        "total_review": total,
        "drug_review_nimvs": [{"review_nimvs": [_entry(review) for review in reviews]}],
    }
    data = json.dumps({"all_reviews": drug}).replace("</", "<\\/")
    script = f"<script>window.__INITIAL_STATE__={data}\n</script>" if state else ""
    body = "".join(_card(review) for review in reviews if cards and review.get("card", True))
    empty = "" if total else "<p>Be the first to share your experience with this treatment.</p>"
    if body:
        body += f'<section class="pagination"><label class="count">1-20 of {total}</label></section>'
    return (
        "<html><head><script>if (window.__INITIAL_STATE__) load('captcha')</script></head><body>"
        f'<h1 class="drug-name"> User Reviews for <a>{escape(name)}</a></h1>'
        f'<div class="top-reviews-container"><p class="description-text">Repeated elsewhere</p></div>'
        f"{body}{empty}{script}</body></html>"
    )


@dataclass
class Reply:
    status: int = 200
    body: object = ""  # text, bytes, or an iterable of chunks
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    page: int | None
    agent: str
    at: float


class StandIn:
    def __init__(self):
        self.url = ""
        self.drugs = {}  # slug: (reviews, further arguments of render_page)
        self.fixed = {}  # path: Reply
        self.faults = {}  # page number: replies or functions, each used once before the true page
        self.requests = []

    def add(self, slug, reviews, **page):
        self.drugs[slug] = reviews, page
        return f"{self.url}/drugs/drugreview-{slug}"

    def pages_asked(self):
        """The review pages asked for since the last call."""
        pages = [request.page for request in self.requests if request.page]
        self.requests.clear()
        return pages

    def reply(self, path, page):
        if path in self.fixed:
            return self.fixed[path]
        if self.faults.get(page):
            fault = self.faults[page].pop(0)
            if reply := fault() if callable(fault) else fault:
                return reply
        if (slug := path.removeprefix("/drugs/drugreview-")) not in self.drugs:
            return Reply(404)
        reviews, options = self.drugs[slug]
        start = 20 * ((page or 1) - 1)
        return Reply(body=render_page(reviews[start : start + 20], **{"total": len(reviews), **options}))


@contextmanager
def stand_in():
    site = StandIn()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            page = int(parse_qs(address.query).get("page", [0])[0]) or None
            site.requests.append(Request(address.path, page, self.headers["User-Agent"], time.monotonic()))
            reply = site.reply(address.path, page)
            body = reply.body.encode() if isinstance(reply.body, str) else reply.body
            headers = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
            self.send_response(reply.status)
            for name, value in (headers | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            with suppress(ConnectionError):
                for chunk in [body] if isinstance(body, bytes) else body:
                    self.wfile.write(chunk)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()
