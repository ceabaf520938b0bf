"""A drug's page, the reviews behind its numbers, comparisons and rankings."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from rxpulse_api.context import AppStore, PathName
from rxpulse_api.routes.drugs import NamePart
from rxpulse_api.web.forms import FromForm
from rxpulse_api.web.rendering import drug_path, page, see
from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.fields import Name
from rxpulse_services.core.paging import EVERY_ROW, Paging
from rxpulse_services.drugs import compare as comparison
from rxpulse_services.drugs import directory, rank
from rxpulse_services.drugs.background import Against
from rxpulse_services.drugs.breakdown import BreakdownOptions, breakdown
from rxpulse_services.drugs.classes import list_classes
from rxpulse_services.drugs.conditions import list_conditions
from rxpulse_services.drugs.matches import search_reviews
from rxpulse_services.drugs.sentiment import Sentiment, sentiment
from rxpulse_services.drugs.side_effects import SideEffectOptions, side_effects
from rxpulse_services.drugs.trend import TrendOptions, trend
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.names.routes import ROUTES
from rxpulse_services.records import vocabulary
from rxpulse_services.reviews.browse import Ordered, list_reviews, page_of_selection
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import Selection, select_subject
from rxpulse_services.statistics.periods import Interval

router = APIRouter()

_CHOICES = {
    "age": vocabulary.AGES,
    "sex": vocabulary.SEXES,
    "time_on_drug": vocabulary.TIMES_ON_DRUG,
    "route": ROUTES,
}
_BREAKDOWNS = ("condition", "drug", "brand", "age", "sex", "time_on_drug", "product", "route", "source")
_VALUES_OF_A_FIELD = 200  # more than this are no groups to look through


class DrugView(FromForm, Filters):
    interval: Interval | None = None
    against: Against = "all"
    sort: Literal["reviews", "impact", "signal"] = "reviews"


class PagedView(FromForm, Paging, Filters):
    limit: int = Field(30, ge=1, le=1000)


class ReviewsView(PagedView, Ordered):
    pass


class ComparisonView(FromForm, Filters, comparison.ComparisonOptions):
    drugs: list[Name] = Field([], max_length=6)


class Search(NamePart, Paging):
    pass


@router.get("/drugs")
def find_drug(request: Request, store: AppStore, search: Annotated[Search, Query()]) -> Response:
    """A whole name leads straight to its drug, and part of one to a list."""
    suggestions = []
    if search.q.strip():
        try:
            subject = select_subject(store, search.q).subject
            # Under the name that was typed, the page says why it answers for another.
            return see(drug_path(name_key(search.q) if subject.note else subject.name))
        except NotFoundError as error:
            suggestions = error.suggestions
    found = directory.list_drugs(store, search.q, search.limit, search.cursor)
    return page(request, "drugs", found=found, q=search.q, suggestions=suggestions)


@router.get("/reviews")
def search(request: Request, store: AppStore, view: Annotated[ReviewsView, Query()]) -> Response:
    return _reviews_page(request, None, view, partial(search_reviews, store))


@router.get("/classes")
def classes(request: Request, store: AppStore, search: Annotated[Search, Query()]) -> Response:
    return page(
        request, "classes", found=list_classes(store, search.q, search.limit, search.cursor), q=search.q
    )


@router.get("/drugs/{name:path}/reviews")
def reviews(
    request: Request, store: AppStore, name: PathName, view: Annotated[ReviewsView, Query()]
) -> Response:
    return _reviews_page(request, name, view, partial(list_reviews, store, name))


def _reviews_page(
    request: Request, name: str | None, view: ReviewsView, find: Callable[..., object]
) -> Response:
    """A search that cannot be read stays in its field, to be mended."""
    found, error = None, None
    try:
        found = find(view, view.limit, view.cursor, view.sort)
    except InvalidInputError as refusal:
        error = str(refusal)
    status = 422 if error else 200
    return page(
        request, "reviews", status, name=name, view=view, given=view.given(), found=found, error=error
    )


@router.get("/drugs/{name:path}")
def drug(request: Request, store: AppStore, name: PathName, view: Annotated[DrugView, Query()]) -> Response:
    selection = select_subject(store, name, view)
    shares = sentiment(selection)
    dimensions = (*_BREAKDOWNS, *_kept_fields(selection.facts.field_sizes(selection.ids)))
    breakdowns = [breakdown(selection, BreakdownOptions(by=[by])) for by in dimensions]
    conditions = breakdowns[0]
    if view.condition:  # the filter must still offer the others
        conditions = breakdown(Selection(selection.pool, Filters()), BreakdownOptions(by=["condition"]))
    return page(
        request,
        "drug",
        view=view,
        given=view.given(),
        state=view.model_dump(mode="json", exclude_defaults=True),
        choices=_CHOICES | {"condition": _by_size(conditions.groups), "product": shares.drug.products},
        sentiment=shares,
        trend=trend(selection, TrendOptions(interval=view.interval or _fitting_interval(shares))),
        breakdowns=[found for found in breakdowns if len(found.groups) > 1],
        effects=side_effects(selection, SideEffectOptions(against=view.against, sort=view.sort, limit=10)),
        reviews=page_of_selection(selection.but(status=view.status or "read"), 5),
    )


@router.get("/compare")
def compare(request: Request, store: AppStore, view: Annotated[ComparisonView, Query()]) -> Response:
    found, error = None, None
    try:
        found = comparison.VIEW.run(store, "", view) if len(view.drugs) > 1 else None
    except (InvalidInputError, NotFoundError) as refusal:
        error = str(refusal)
    conditions = sorted(list_conditions(store, limit=EVERY_ROW).items, key=lambda c: -c.reviews)
    return page(
        request,
        "compare",
        422 if error else 200,
        view=view,
        given=view.given(),
        state=view.model_dump(mode="json", exclude_defaults=True),
        choices=_CHOICES | {"condition": [condition.name for condition in conditions]},
        fields=_kept_fields(current_facts(store).field_sizes()),
        found=found,
        error=error,
    )


@router.get("/conditions")
def find_condition(request: Request, store: AppStore, search: Annotated[NamePart, Query()]) -> Response:
    """Only a name, synonym or label in full leads straight to its ranking."""
    listed = list_conditions(store, search.q, EVERY_ROW)
    if listed.match:
        return see(f"/conditions/{quote(listed.match, safe='')}")
    found = sorted(listed.items, key=lambda condition: -condition.reviews)
    return page(request, "conditions", found=found, q=search.q, suggestions=listed.suggestions)


@router.get("/conditions/{name:path}")
def ranking(
    request: Request, store: AppStore, name: PathName, view: Annotated[PagedView, Query()]
) -> Response:
    found = rank.VIEW.run(store, name, view)
    return page(request, "ranking", name=name, found=found, view=view, given=view.given(), choices=_CHOICES)


def _fitting_interval(sentiment: Sentiment) -> Interval:
    """As fine as leaves a few dozen reviews in each period."""
    first, last = sentiment.first_date, sentiment.last_date
    months = (last - first).days / 30 + 1 if first and last else 1
    if months <= 6 or (months <= 36 and sentiment.reviews / months >= 30):
        return "month"
    return "quarter" if months <= 36 or (months <= 96 and sentiment.reviews / months >= 10) else "year"


def _kept_fields(sizes: Mapping[str, int]) -> list[str]:
    return [vocabulary.KEPT_PREFIX + name for name in sorted(sizes) if sizes[name] <= _VALUES_OF_A_FIELD]


def _by_size(groups: list[Any]) -> list[str]:
    return [group.group["condition"] for group in sorted(groups, key=lambda group: -group.reviews)]
