"""Walking a drug's review pages and storing what is new."""

from contextlib import closing
from dataclasses import asdict, dataclass
from datetime import date
from math import ceil

from pydantic import BaseModel, Field
from sqlalchemy import Text, cast, func, select

from rxpulse_ml.progress import Progress, silent, step
from rxpulse_services.core.errors import ScrapeError
from rxpulse_services.db.bulk import upsert
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.reviews import review_listings, reviews
from rxpulse_services.db.tables.webmd import webmd_pages
from rxpulse_services.names.mapping import learn_brands
from rxpulse_services.records.checks import Checks, UnusableReviewError
from rxpulse_services.records.review import Review
from rxpulse_services.reviews.identity import Record
from rxpulse_services.reviews.imports import NewImport
from rxpulse_services.reviews.writer import ReviewWriter
from rxpulse_services.webmd.addresses import FirstPage, first_pages, page_url
from rxpulse_services.webmd.client import WebMD
from rxpulse_services.webmd.naming import brands_of, listing_of
from rxpulse_services.webmd.page import FIELDS, ReviewPage, UnreadablePageError
from rxpulse_services.webmd.parser import parse_page
from rxpulse_services.webmd.turns import Turn

FULL_PAGE = 20
_MAX_PAGES = 5000


class ScrapeSummary(BaseModel):
    drug: str
    products: list[str]
    pages: int = Field(description="0 if other tracked names had just fetched all of its pages.")
    import_id: int | None = Field(description="By which it can be undone. Null if no page was fetched.")
    earlier_import_ids: list[int] = Field([], description="Of the job's earlier attempts, which count here.")
    added: int
    already_known: int
    updated: int = Field(description="Those of the known reviews that were edited on the site.")
    backfill: bool = Field(description="Whether a product's older reviews were still being collected.")
    warnings: list[str]


@dataclass
class _Mark:
    """The stored row of `webmd_pages`. It moves only over ground that is wholly covered."""

    newest_day: date | None = None
    backfill_page: int | None = 1
    shortfall: int = 0


def scrape(store: Store, target: str, progress: Progress = silent, turn: Turn | None = None) -> ScrapeSummary:
    """Collect a drug by name or URL. What was stored before a failure stays, and the next run goes on."""
    position = 0.0, "finding the review page"

    def report(done: float, doing: str) -> None:
        nonlocal position
        position = done, doing
        progress(done, doing)

    with closing(WebMD(store, on_wait=lambda: progress(*position))) as webmd:
        firsts = first_pages(store, webmd, target, turn)
        for first in firsts:
            if not first.page.reviews and first.page.total:
                raise UnreadablePageError(f"it counts {first.page.total} reviews but shows none")
        names = ", ".join(listing_of(first.page, first.url.path).name for first in firsts)
        writer = ReviewWriter(store, NewImport("scrape", names, {"drug": target}))
        walks = [_Walk(store, webmd, first, writer) for first in firsts]
        for index, walk in enumerate(walks):
            walk.run(step(report, index, len(walks)))
    writer.finish(sum(walk.rejected for walk in walks))
    return ScrapeSummary(
        drug=walks[0].drug,
        products=[walk.listing.name for walk in walks],
        pages=sum(walk.pages for walk in walks),
        import_id=writer.import_id,
        **asdict(writer.tally),
        backfill=any(walk.backfill for walk in walks),
        warnings=[warning for walk in walks for warning in walk.warnings],
    )


class _Walk:
    """One product's pages, newest first: through what is new, then on where an earlier run broke off."""

    def __init__(self, store: Store, webmd: WebMD, first: FirstPage, writer: ReviewWriter) -> None:
        self._store, self._webmd, self._first, self._writer = store, webmd, first, writer
        self._total = first.page.total
        self._page_size = len(first.page.reviews)
        self._seen: dict[object, Review] = {}
        self.listing = listing_of(first.page, first.url.path)
        self._checks = Checks()
        self.pages = self.rejected = 0
        self.warnings: list[str] = []
        with store.write() as connection:
            lock_corpus(connection)
            [(self._id, self.drug)] = writer.enter(connection, {self.listing.key: self.listing}).values()
            if first.page.ingredients:  # a title alone may put anything in its brackets
                learn_brands(connection, brands_of(first.page), self.drug)
            row = connection.execute(select(webmd_pages).where(webmd_pages.c.listing_id == self._id)).first()
        self._mark = _Mark(row.newest_day, row.backfill_page, row.shortfall) if row else _Mark()
        self.backfill = self._mark.backfill_page is not None

    def run(self, progress: Progress) -> None:
        mark, number, caught_up = self._mark, 1, False
        page: ReviewPage | None = self._first.page
        newest = None
        while page and page.reviews:
            self._save(page)
            if page is self._first.page:  # only now are its dates checked
                newest = max((review.day for review in page.reviews if review.day), default=None)
            progress(
                min(number * self._page_size / (self._total or 1e9), 1),
                f"page {number} of {self.listing.name}",
            )
            if self._is_last(number, page):
                break
            caught_up = caught_up or self._reaches_known(page)
            number += 1
            if caught_up:
                if mark.backfill_page is None:
                    break
                # One page back, because deleted reviews move the rest forward.
                number = max(number, mark.backfill_page - 1)
                mark.newest_day, mark.backfill_page = newest, number
                self._save_mark()
            page = self._fetch(number)
        # A page that the site counts but did not show is asked for again next time.
        withheld = page is None and (number - 1) * self._page_size < (self._total or 0)
        self._mark = _Mark(newest, number if withheld else None, self._shortfall())
        self._save_mark()
        self._warn()

    def _is_last(self, number: int, page: ReviewPage) -> bool:
        if self._total is None:
            return len(page.reviews) < FULL_PAGE
        return (number - 1) * self._page_size + len(page.reviews) == self._total

    def _reaches_known(self, page: ReviewPage) -> bool:
        known = self._mark.newest_day
        if known is None:
            return self._mark.backfill_page is not None
        oldest = min(review.day or known for review in page.reviews)
        if self._mark.backfill_page is not None or self._total is None:
            return oldest < known
        # A review that is published late appears among old ones, and only the site's total gives it away.
        return oldest <= known and self._shortfall() <= self._mark.shortfall

    def _fetch(self, number: int) -> ReviewPage | None:
        """The page, or None past the last one, where the site's behaviour is unknown."""
        expected = ceil((self._total or 0) / self._page_size)
        if number > _MAX_PAGES:
            raise ScrapeError(f"{self.listing.name} has over {_MAX_PAGES:,} pages, which cannot be right.")
        fetched = self._webmd.get(page_url(self._first.url, number))
        try:
            page = fetched and parse_page(fetched.html)
        except UnreadablePageError:
            if self._total is None or number <= expected:
                raise
            return None
        if page and page.reviews:
            if page.name != self._first.page.name:
                raise ScrapeError(f"Page {number} of {self.listing.name} is about {page.name} instead.")
            if any(_key(review) not in self._seen for review in page.reviews):
                self._total = page.total or self._total
                return page
            if number <= expected:
                raise ScrapeError(f"Page {number} of {self.listing.name} repeats an earlier page. Try later.")
        return None

    def _save(self, page: ReviewPage) -> None:
        # Reviews that arrive meanwhile push ones already read onto the next page.
        new = [review for review in page.reviews if _key(review) not in self._seen]
        self._seen |= {_key(review): review for review in new}
        usable = []
        for review in new:
            try:
                usable.append((self.listing, Record.of(self._checks.check(review))))
            except UnusableReviewError as error:
                self.rejected += 1
                self.warnings.append(f"{self.listing.name}: a review was not stored, because {error}.")
        self._writer.write(usable)
        self.pages += 1

    def _save_mark(self) -> None:
        with self._store.write() as connection:
            statement = upsert(connection, webmd_pages).values(listing_id=self._id, **asdict(self._mark))
            connection.execute(
                statement.on_conflict_do_update(index_elements=["listing_id"], set_=asdict(self._mark))
            )

    def _shortfall(self) -> int:
        if self._total is None:
            return 0
        with self._store.read() as connection:
            ours = select(func.count()).where(review_listings.c.listing_id == self._id)
            return self._total - connection.execute(ours).scalar_one()

    def _warn(self) -> None:
        self.warnings += [f"{self.listing.name}: {warning}" for warning in self._checks.warnings()]
        if shortfall := self._mark.shortfall:
            total = self._total or 0
            self.warnings.append(
                f"{self.listing.name}: WebMD counts {total} reviews and {total - shortfall} are stored."
            )
        empty = [
            field for field in FIELDS if not any(getattr(review, field) for review in self._seen.values())
        ]
        if empty and len(self._seen) < FULL_PAGE:
            # A few reviews may lack a field by chance, but not one that they had before.
            filled = (func.count(func.nullif(cast(reviews.c[field], Text), "")) for field in empty)
            query = select(*filled).where(reviews.c.id == review_listings.c.review_id)
            with self._store.read() as connection:
                before = connection.execute(query.where(review_listings.c.listing_id == self._id)).one()
            empty = [field for field, count in zip(empty, before, strict=True) if count]
        self.warnings += [f"{self.listing.name}: {field} was empty in every review read." for field in empty]


def _key(review: Review) -> object:
    return review.site_id or repr(review)
