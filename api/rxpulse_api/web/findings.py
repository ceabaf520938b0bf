"""Side effects in depth: all of a drug's, one finding's rate, and the drugs that report one."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from rxpulse_api.context import AppStore, PathName
from rxpulse_api.routes.drugs import NamePart
from rxpulse_api.web.charts import rate_chart
from rxpulse_api.web.drugs import PagedView, conditions_by_size
from rxpulse_api.web.forms import CHOICES, FromForm
from rxpulse_api.web.rendering import page, see
from rxpulse_api.web.terms import term_path, terms_containing
from rxpulse_ml.side_effects.vocabulary import concepts, groups
from rxpulse_services.brief.profile import Profile, fitting_interval
from rxpulse_services.core.fields import Name
from rxpulse_services.drugs import side_effect
from rxpulse_services.drugs.background import Against
from rxpulse_services.drugs.rate import RateOptions, rate, rates_by
from rxpulse_services.drugs.side_effects import SideEffectOptions, side_effects
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import select_subject
from rxpulse_services.statistics.periods import Interval

router = APIRouter()

_GROUPINGS = ("time_on_drug", "age", "sex", "condition", "drug", "brand")


class EffectsView(PagedView):
    limit: int = Field(50, ge=1, le=1000)
    against: Against = "all"
    sort: Literal["reviews", "impact", "signal", "serious"] = "reviews"


class RateView(FromForm, Filters):
    of: list[Name] = Field([], max_length=50)
    kind: Name = "side_effect"
    interval: Interval | None = None


@router.get("/drugs/{name:path}/side-effects")
def all_side_effects(
    request: Request, store: AppStore, name: PathName, view: Annotated[EffectsView, Query()]
) -> Response:
    options = SideEffectOptions(against=view.against, sort=view.sort, limit=view.limit, cursor=view.cursor)
    return page(
        request,
        "all_effects",
        effects=side_effects(select_subject(store, name, view), options),
        view=view,
        given=view.given(),
        state=view.model_dump(mode="json", exclude_defaults=True, exclude={"cursor"}),
        choices=CHOICES,
    )


@router.get("/drugs/{name:path}/rate")
def finding_rate(
    request: Request, store: AppStore, name: PathName, view: Annotated[RateView, Query()]
) -> Response:
    selection = select_subject(store, name, view)
    interval = view.interval or fitting_interval(Profile(selection))
    found = rate(selection, RateOptions(of=view.of, kind=view.kind, by=[interval])) if view.of else None
    grouped = {by: rates_by(selection, found.kind, view.of, [by]) for by in _GROUPINGS} if found else {}
    return page(
        request,
        "rate",
        name=selection.subject.name,
        found=found,
        interval=interval,
        chart=found and rate_chart(found.groups, interval),
        grouped={by: rates for by, rates in grouped.items() if len(rates) > 1},
        terms=terms_containing(""),
        view=view,
        given=view.given(),
        state=view.model_dump(mode="json", exclude_defaults=True),
        choices=CHOICES,
    )


@router.get("/side-effects")
def find_side_effect(request: Request, search: Annotated[NamePart, Query()]) -> Response:
    """A whole concept, synonym or group leads straight to its drugs."""
    key, terms = name_key(search.q), terms_containing(search.q)
    if key in terms:
        return see(term_path(key))
    systems = {system: groups()[system] for system in concepts().values()}
    others = [group for group in groups() if group not in systems]
    return page(request, "side_effects", q=search.q.strip(), terms=terms, systems=systems, groups=others)


@router.get("/side-effects/{name:path}")
def reporting_drugs(
    request: Request, store: AppStore, name: PathName, view: Annotated[PagedView, Query()]
) -> Response:
    found = side_effect.VIEW.run(store, name, view)
    choices = CHOICES | {"condition": conditions_by_size(store)}
    return page(request, "side_effect", found=found, view=view, given=view.given(), choices=choices)
