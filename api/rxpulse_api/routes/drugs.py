"""Drugs, conditions and their statistics."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from pydantic import Field

from rxpulse_api.context import AppStore, DrugName, Strict
from rxpulse_api.downloads import FILES, Downloadable, Listed, answer
from rxpulse_services.core.fields import Name
from rxpulse_services.core.paging import Page
from rxpulse_services.drugs import breakdown, comparison, directory, ranking, sentiment, side_effects, trend
from rxpulse_services.drugs.tables import page_table, table_of
from rxpulse_services.reviews.filters import Filters

router = APIRouter(tags=["drugs"], responses=FILES)

ConditionName = Annotated[Name, Path(openapi_examples={"condition": {"value": "Depression"}})]


class NamePart(Strict):
    q: str = Field("", max_length=300, pattern=r"^[^\x00]*$", description="Part of a name.")


class NameQuery(NamePart, Listed):
    pass


class SentimentQuery(Downloadable, Filters):
    pass


class BreakdownQuery(Downloadable, breakdown.BreakdownRequest):
    pass


class TrendQuery(Downloadable, trend.TrendRequest):
    pass


class SideEffectQuery(Listed, side_effects.SideEffectRequest):
    pass


class ComparisonQuery(Downloadable, comparison.ComparisonRequest):
    pass


class RankingQuery(Listed, Filters):
    pass


@router.get("/drugs", response_model=Page[directory.ListedDrug])
def list_drugs(store: AppStore, query: Annotated[NameQuery, Query()]) -> Response:
    return answer(directory.list_drugs(store, query.q, *query.page), query, "drugs", page_table)


@router.get("/conditions", response_model=Page[directory.ListedCondition])
def list_conditions(store: AppStore, query: Annotated[NameQuery, Query()]) -> Response:
    return answer(directory.list_conditions(store, query.q, *query.page), query, "conditions", page_table)


# Names such as "Lorcet 10/650" hold slashes.
@router.get("/drugs/{name:path}/sentiment", response_model=sentiment.Sentiment)
def drug_sentiment(store: AppStore, name: DrugName, query: Annotated[SentimentQuery, Query()]) -> Response:
    """Star shares beside text shares, each with a 95% interval. An unknown drug gets 404 with close names."""
    return answer(sentiment.drug_sentiment(store, name, query), query, "sentiment", table_of)


@router.get("/drugs/{name:path}/breakdown", response_model=breakdown.Breakdown)
def drug_breakdown(store: AppStore, name: DrugName, query: Annotated[BreakdownQuery, Query()]) -> Response:
    """The same shares for each group, such as `by=age,sex`. With an `unknown` group, the parts add up."""
    return answer(breakdown.drug_breakdown(store, name, query), query, "breakdown", table_of)


@router.get("/drugs/{name:path}/trend", response_model=trend.Trend)
def drug_trend(store: AppStore, name: DrugName, query: Annotated[TrendQuery, Query()]) -> Response:
    """The shares by month, quarter or year, with a test for change."""
    return answer(trend.drug_trend(store, name, query), query, "trend", table_of)


@router.get("/drugs/{name:path}/side-effects", response_model=side_effects.SideEffects)
def drug_side_effects(
    store: AppStore, name: DrugName, query: Annotated[SideEffectQuery, Query()]
) -> Response:
    """What reviewers report, the ratings that go with it, quotations, and how unusual it is."""
    return answer(
        side_effects.drug_side_effects(store, name, query, *query.page), query, "side-effects", table_of
    )


@router.get("/compare", response_model=comparison.Comparison)
def compare_drugs(store: AppStore, query: Annotated[ComparisonQuery, Query()]) -> Response:
    """Drugs over their shared period, with intervals on the differences, also adjusted for condition."""
    return answer(comparison.compare_drugs(store, query), query, "comparison", table_of)


@router.get("/conditions/{name:path}/drugs", response_model=ranking.Ranking)
def rank_drugs(store: AppStore, name: ConditionName, query: Annotated[RankingQuery, Query()]) -> Response:
    """A condition's drugs, best rated first. A few glowing reviews cannot lead."""
    return answer(ranking.rank_drugs(store, name, query, *query.page), query, "ranking", table_of)
