"""From a drug's name or URL to its review pages."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from httpx import URL
from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import ScrapeError
from rxpulse_services.core.settings import Settings
from rxpulse_services.db.bulk import upsert
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.webmd import webmd_addresses
from rxpulse_services.names.ingredients import drug_name, known_names, product_name
from rxpulse_services.webmd.client import DisallowedError, WebMD
from rxpulse_services.webmd.hosts import REVIEWS, WWW, permitted
from rxpulse_services.webmd.naming import is_about, title_parts
from rxpulse_services.webmd.page import ReviewPage, UnreadablePageError
from rxpulse_services.webmd.parser import parse_page

_REVIEW_PATH = "/drugs/drugreview-"
# A slug cannot be computed from a name. These are known to have served reviews in 2026.
_KNOWN = """
    ozempic-semaglutide wegovy-semaglutide rybelsus-semaglutide mounjaro-tirzepatide zepbound-tirzepatide
    liraglutide-victoza saxenda-liraglutide trulicity-dulaglutide exenatide-byetta bydureon-bcise-exenatide
    metformin-glucophage-glumetza-and-others amlodipine-norvasc sertraline-zoloft montelukast-singulair
    furosemide-lasix pantoprazole-protonix escitalopram-lexapro clopidogrel-plavix clonazepam-klonopin
    alprazolam-xanax zolpidem-ambien acetaminophen-tylenol tamsulosin-flomax amoxicillin-amoxil-and-others
    azithromycin-zithromax-z-pak-zmax spironolactone-aldactone-carospir carvedilol-coreg-coreg-cr
    oxycodone-oxycontin-roxicodone-xtampza-er tramadol-acetaminophen-ultracet
    auvelity-dextromethorphan-bupropion
"""


@dataclass(frozen=True)
class FirstPage:
    url: URL  # where redirects ended, without a query
    page: ReviewPage
    html: str


def page_url(url: URL, number: int) -> URL:
    return url.copy_with(query=f"conditionid=&sortval=1&page={number}&next_page=true".encode())


def review_url(target: str, settings: Settings) -> URL | None:
    """The review page that a URL stands for; None if the target is a name."""
    if re.match(r"(?i)(?:www\.|reviews\.)?webmd\.com/", target):
        target = f"https://{target}"
    if "://" not in target:
        if not re.search("[A-Za-z]", target):
            raise InvalidInputError("Give a drug's name or the URL of its WebMD review page.")
        return None
    url = permitted(target, settings)
    if url and url.path.startswith(_REVIEW_PATH):
        return url.copy_with(query=None)
    if url and (own_page := re.fullmatch(r"/drugs/([\w-]+)/?", url.path)):
        return REVIEWS.copy_with(path=_REVIEW_PATH + own_page[1])
    raise InvalidInputError(f"Only WebMD review pages can be scraped: {REVIEWS}{_REVIEW_PATH}<name>.")


def first_pages(store: Store, webmd: WebMD, target: str) -> list[FirstPage]:
    """Page 1 of each of the target's review pages."""
    if url := review_url(target, store.settings):
        if first := _open(webmd, url):
            return [first]
        raise ScrapeError(f"WebMD has no review page at {url.path}. Check the URL.")

    name = product_name(target)
    tried: dict[str, str] = {}
    for slugs in _candidates(store, webmd, name):
        found = {}
        for slug in slugs:
            if slug in tried:
                continue
            try:
                first = _open(webmd, REVIEWS.copy_with(path=_REVIEW_PATH + slug))
            except UnreadablePageError as error:
                # A guess may land on any page; an address that has worked must stay readable.
                if slug in _remembered(store, name):
                    raise
                tried[slug] = f"unreadable: {error.cause}"
                continue
            if first and is_about(first.page, name):
                found[first.url.path] = first
            else:
                tried[slug] = f"is about {first.page.name}" if first else "not found"
        if found:
            with store.write() as connection:
                rows = [{"name": name, "path": path} for path in found]
                connection.execute(upsert(connection, webmd_addresses).on_conflict_do_nothing(), rows)
            return list(found.values())
    attempts = "; ".join(f"{slug} ({outcome})" for slug, outcome in tried.items())
    raise ScrapeError(f"No review page was found for {target!r}. Tried {attempts}. Give the page's URL.")


def _open(webmd: WebMD, url: URL) -> FirstPage | None:
    fetched = webmd.get(page_url(url, 1))
    if not fetched or not fetched.url.path.startswith(_REVIEW_PATH):
        return None
    page = parse_page(fetched.html)
    return FirstPage(fetched.url.copy_with(query=None), page, fetched.html) if page.name else None


def _remembered(store: Store, name: str) -> list[str]:
    with store.read() as connection:
        paths = connection.scalars(select(webmd_addresses.c.path).where(webmd_addresses.c.name == name))
        return sorted(path.removeprefix(_REVIEW_PATH) for path in paths)


def _candidates(store: Store, webmd: WebMD, name: str) -> Iterator[list[str]]:
    """Sets of slugs, from the surest to the least sure. A set is worked out only if it is needed."""
    own, drug = _slug(name), drug_name(name)
    yield _remembered(store, name)
    yield [slug for slug in _KNOWN.split() if f"-{own}-" in f"-{slug}-"]
    yield _from_index(webmd, name, own)
    brands = [other for other, owner in known_names().items() if owner == drug != other]
    for brand in [name] if name in brands else brands[:2]:
        yield [_slug(f"{drug} {brand}")]
        yield [_slug(f"{brand} {drug}")]
    yield [own]


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name).strip("-")


def _from_index(webmd: WebMD, name: str, own: str) -> list[str]:
    index = None
    with suppress(DisallowedError):
        index = webmd.get(WWW.copy_with(path=f"/drugs/2/alpha/{own[:1]}/{own[:2]}"))
    links = LexborHTMLParser(index.html).css("a.alpha-drug-name") if index else []
    addresses = [link.attributes.get("href") or "" for link in links if name in title_parts(link.text())]
    return [slug[1] for address in addresses if (slug := re.search(r"/drugs/([\w-]+)/?(?:$|[?#])", address))]
