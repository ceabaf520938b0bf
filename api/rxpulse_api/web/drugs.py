"""A drug's page, the reviews behind its numbers, comparisons and rankings."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Literal, NamedTuple
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from rxpulse_api.context import AppStore, PathName
from rxpulse_api.routes.drugs import NamePart
from rxpulse_api.web.charts import rate_chart
from rxpulse_api.web.forms import CHOICES, FromForm
from rxpulse_api.web.rendering import drug_path, page, see
from rxpulse_api.web.terms import term_path, terms_containing
from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.brief.differences import compared_headlines
from rxpulse_services.brief.document import Headline
from rxpulse_services.brief.headlines import headlines
from rxpulse_services.brief.profile import Profile, fitting_interval
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.fields import Name
from rxpulse_services.core.paging import EVERY_ROW, Paging
from rxpulse_services.db.store import Store
from rxpulse_services.drugs import compare as comparison
from rxpulse_services.drugs import directory, rank
from rxpulse_services.drugs.background import Against
from rxpulse_services.drugs.breakdown import RatedGroup, rated_groups
from rxpulse_services.drugs.classes import list_classes
from rxpulse_services.drugs.conditions import list_conditions
from rxpulse_services.drugs.doses import doses
from rxpulse_services.drugs.matches import search_reviews
from rxpulse_services.drugs.side_by_side import SideBySide, SideBySideOptions, side_by_side
from rxpulse_services.drugs.side_effects import SideEffectOptions, side_effects
from rxpulse_services.drugs.trend import TrendOptions, trend
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.records import vocabulary
from rxpulse_services.reviews.browse import Ordered, list_reviews, page_of_selection
from rxpulse_services.reviews.filters import Filters, FilterValues
from rxpulse_services.reviews.selection import Selection, select_all, select_subject
from rxpulse_services.statistics.periods import Interval

router = APIRouter()

_BREAKDOWNS = ("condition", "drug", "brand", "age", "sex", "time_on_drug", "product", "route", "source")
_COMPARED_FINDINGS = 12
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
    terms = terms_containing(search.q) if search.q.strip() else []
    if name_key(search.q) in terms and not found.items:
        return see(term_path(search.q))
    return page(request, "drugs", found=found, q=search.q, suggestions=suggestions, terms=terms)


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
    found = find(view, view.limit, view.cursor, view.sort)
    return page(request, "reviews", name=name, view=view, given=view.given(), found=found)


@router.get("/drugs/{name:path}")
def drug(request: Request, store: AppStore, name: PathName, view: Annotated[DrugView, Query()]) -> Response:
    selection = select_subject(store, name, view)
    profile = Profile(selection)
    shares = profile.sentiment
    dimensions = (*_BREAKDOWNS, *_kept_fields(selection.facts.field_sizes(selection.ids)))
    breakdowns = {by: rated_groups(selection, by) for by in dimensions}
    conditions = breakdowns["condition"]
    if view.condition:  # the filter must still offer the others
        conditions = rated_groups(Selection(selection.pool, Filters()), "condition")
    options = SideEffectOptions(against=view.against, sort=view.sort, limit=10)
    return page(
        request,
        "drug",
        view=view,
        given=view.given(),
        state=view.model_dump(mode="json", exclude_defaults=True),
        choices=CHOICES | {"condition": _by_size(conditions), "product": shares.drug.products},
        sentiment=shares,
        trend=trend(selection, TrendOptions(interval=view.interval or fitting_interval(profile))),
        headlines=headlines(profile),
        course=profile.course,
        topics=profile.topics,
        topic_interval=fitting_interval(profile),
        topic_charts=[rate_chart(topic.periods, fitting_interval(profile)) for topic in profile.topics.items],
        doses=doses(selection, Paging(limit=8)),
        breakdowns={by: groups for by, groups in breakdowns.items() if len(groups) > 1},
        effects=side_effects(selection, options, profile.reports if view.against == "all" else None),
        reviews=page_of_selection(selection.but(status=view.status or "read"), 5),
    )


@router.get("/compare")
def compare(request: Request, store: AppStore, view: Annotated[ComparisonView, Query()]) -> Response:
    found, error, everything = None, None, select_all(store, view)
    try:
        found = comparison.comparison(everything, view) if len(view.drugs) > 1 else None
    except (InvalidInputError, NotFoundError) as refusal:
        error = str(refusal)
    return page(
        request,
        "compare",
        422 if error else 200,
        view=view,
        given=view.given(),
        state=view.model_dump(mode="json", exclude_defaults=True),
        choices=CHOICES | {"condition": conditions_by_size(store)},
        fields=_kept_fields(current_facts(store).field_sizes()),
        found=found,
        told=_told(everything, found) if found else None,
        error=error,
    )


class _Told(NamedTuple):
    """What the compared reviews say in words."""

    query: FilterValues  # the drugs and filters, with the shared period if there is one
    headlines: list[Headline]
    kinds: dict[str, SideBySide]


def _told(everything: Selection, found: comparison.Comparison) -> _Told:
    compared, names = everything.but(**dict(found.period or {})), [one.name for one in found.subjects]
    return _Told(
        compared.filters.given() | {"drugs": names},
        compared_headlines([Profile(compared.of(name)) for name in names], found),
        {
            kind: side_by_side(compared, SideBySideOptions(drugs=names, kind=kind, limit=_COMPARED_FINDINGS))
            for kind in ("side_effect", "course", "reason", "topic")
        },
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
    return page(request, "ranking", name=name, found=found, view=view, given=view.given(), choices=CHOICES)


def conditions_by_size(store: Store) -> list[str]:
    conditions = sorted(list_conditions(store, limit=EVERY_ROW).items, key=lambda one: -one.reviews)
    return [condition.name for condition in conditions]


def _kept_fields(sizes: Mapping[str, int]) -> list[str]:
    return [vocabulary.KEPT_PREFIX + name for name in sorted(sizes) if sizes[name] <= _VALUES_OF_A_FIELD]


def _by_size(groups: list[RatedGroup]) -> list[str]:
    return [group.name for group in sorted(groups, key=lambda group: -group.reviews)]
