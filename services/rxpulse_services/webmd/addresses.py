"""From a drug's name or URL to its review pages."""

import re
from collections.abc import Callable, Iterator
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
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.webmd import webmd_addresses
from rxpulse_services.names.brands import common_brands, is_generic, is_listed_under
from rxpulse_services.names.ingredients import drug_name, product_name, title_parts
from rxpulse_services.names.mapping import look_up
from rxpulse_services.webmd.client import DisallowedError, WebMD
from rxpulse_services.webmd.hosts import REVIEWS, WWW, permitted
from rxpulse_services.webmd.naming import is_about
from rxpulse_services.webmd.page import ReviewPage, UnreadablePageError
from rxpulse_services.webmd.parser import parse_page
from rxpulse_services.webmd.turns import AlreadyFetchedError, Turn

_REVIEW_PATH = "/drugs/drugreview-"
# A slug cannot be computed from a name. These were seen in use in 2026.
_KNOWN = """
    ozempic-semaglutide wegovy-semaglutide rybelsus-semaglutide mounjaro-tirzepatide zepbound-tirzepatide
    liraglutide-victoza saxenda-liraglutide trulicity-dulaglutide exenatide-byetta bydureon-bcise-exenatide
    metformin-glucophage-glumetza-and-others amlodipine-norvasc sertraline-zoloft montelukast-singulair
    furosemide-lasix pantoprazole-protonix escitalopram-lexapro clopidogrel-plavix clonazepam-klonopin
    alprazolam-xanax zolpidem-ambien acetaminophen-tylenol tamsulosin-flomax amoxicillin-amoxil-and-others
    azithromycin-zithromax-z-pak-zmax spironolactone-aldactone-carospir carvedilol-coreg-coreg-cr
    oxycodone-oxycontin-roxicodone-xtampza-er tramadol-acetaminophen-ultracet
    auvelity-dextromethorphan-bupropion lisinopril-prinivil-zestril-others hydrocodone-hysingla-er-zohydro-er
    ibuprofen-advil-caldolor-motrin insulin-lispro-admelog-humalog-lyumjev
"""

_Claim = Callable[[str], bool]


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
    # Until 2025 a drug's page and its reviews shared an id, and those addresses still redirect.
    if url and (old := re.fullmatch(r"/drugs/2/drug-(\d+)[\d-]*/([\w-]+)(?:/[\w-]+)*/?", url.path)):
        return REVIEWS.copy_with(path=f"{_REVIEW_PATH}{old[1]}-{old[2]}")
    raise InvalidInputError(f"Only WebMD review pages can be scraped: {REVIEWS}{_REVIEW_PATH}<name>.")


def first_pages(store: Store, webmd: WebMD, target: str, turn: Turn | None = None) -> list[FirstPage]:
    """Page 1 of each of the target's review pages, less those that another name has fetched in this turn."""
    claim = turn.claim if turn else lambda _: True
    url = review_url(target, store.settings)
    pages = _at_url(webmd, url, claim) if url else _by_name(store, webmd, target, claim)
    if own := [first for first in pages if first and claim(first.url.path)]:
        return own
    raise AlreadyFetchedError


def _at_url(webmd: WebMD, url: URL, claim: _Claim) -> list[FirstPage | None]:
    if not claim(url.path):
        return [None]
    if first := _open(webmd, url):
        return [first]
    raise ScrapeError(f"WebMD has no review page at {url.path}. Check the URL.")


def _by_name(store: Store, webmd: WebMD, target: str, claim: _Claim) -> list[FirstPage | None]:
    """None stands for a page that could not be claimed."""
    name = product_name(target)
    remembered, scraped = _remembered(store, name), _scraped_before(store, name)
    tried: dict[str, str] = {}
    unreadable: list[str] = []
    for slugs in _candidates(webmd, name, remembered, scraped):
        found: dict[str, FirstPage | None] = {}
        for slug in slugs:
            if slug in tried:
                continue
            if slug in (*remembered, *scraped) and not claim(_REVIEW_PATH + slug):
                found[_REVIEW_PATH + slug] = None
                continue
            try:
                first = _open(webmd, REVIEWS.copy_with(path=_REVIEW_PATH + slug))
            except UnreadablePageError as error:
                # A guess may land on any page; an address that has worked must stay readable.
                if slug in remembered:
                    raise
                tried[slug] = "unreadable"
                unreadable.append(f"{error.cause} ({_REVIEW_PATH}{slug})")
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
    if unreadable:  # a review page is there, so giving its URL would not help
        raise UnreadablePageError(unreadable[0])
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


def _scraped_before(store: Store, name: str) -> list[str]:
    """The slugs of the pages about this name that any name or URL has led to."""
    prefix = f"webmd:{_REVIEW_PATH}"
    query = select(listings.c.key, listings.c.name).where(listings.c.key.startswith(prefix))
    with store.read() as connection:
        drug = look_up(connection, name).drug
        pages = connection.execute(query.where(listings.c.stated_drug == drug).order_by(listings.c.id)).all()
    own = (key for key, title in pages if is_generic(name, drug) or is_listed_under(name, title, drug))
    return [key.removeprefix(prefix).partition(":")[0] for key in own]


def _candidates(webmd: WebMD, name: str, remembered: list[str], scraped: list[str]) -> Iterator[list[str]]:
    """Sets of slugs, from the surest to the least sure. A set is worked out only if it is needed."""
    own, drug = _slug(name), drug_name(name)
    generic = is_generic(name, drug)
    yield remembered
    # An ingredient may have more pages than those scraped so far, which only the index can tell.
    yield [] if generic else scraped
    yield [slug for slug in _KNOWN.split() if f"-{_slug(drug) if generic else own}-" in f"-{slug}-"]
    yield _from_index(webmd, name, own)
    yield scraped
    for guess in _guesses(drug, [] if generic else [name]):
        yield [_slug(guess)]
    yield [own]


def _guesses(drug: str, asked: list[str]) -> Iterator[str]:
    """One brand's page is `generic-brand` or the reverse. A page of several lists them alphabetically."""
    brands = common_brands(drug)
    for brand in asked or brands[:2]:
        yield f"{drug} {brand}"
        yield f"{brand} {drug}"
    lists = (sorted(brands[:count]) for count in (3, 2, 1))
    for listed in dict.fromkeys(" ".join(listed) for listed in lists if listed):
        yield from (f"{drug} {listed}{end}" for end in ("", " others", " and others"))


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name).strip("-")


def _from_index(webmd: WebMD, name: str, own: str) -> list[str]:
    index = None
    with suppress(DisallowedError):
        index = webmd.get(WWW.copy_with(path=f"/drugs/2/alpha/{own[:1]}/{own[:2]}"))
    links = LexborHTMLParser(index.html).css("a.alpha-drug-name") if index else []
    addresses = [link.attributes.get("href") or "" for link in links if name in title_parts(link.text())]
    return [slug[1] for address in addresses if (slug := re.search(r"/drugs/([\w-]+)/?(?:$|[?#])", address))]
