"""Listing drugs, classes and conditions."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from rxpulse_api.context import AppStore
from rxpulse_api.downloads import FILES, Listed, answer
from rxpulse_services.core.fields import Strict
from rxpulse_services.core.paging import Page
from rxpulse_services.drugs import classes, conditions, directory
from rxpulse_services.drugs.rows import page_table

router = APIRouter(tags=["drugs"], responses=FILES)


class NamePart(Strict):
    q: str = Field("", max_length=300, pattern=r"^[^\x00]*$", description="Part of a name.")


class NameQuery(NamePart, Listed):
    pass


@router.get("/drugs", response_model=Page[directory.ListedDrug])
def list_drugs(store: AppStore, query: Annotated[NameQuery, Query()]) -> Response:
    return answer(directory.list_drugs(store, query.q, *query.page), query, "drugs", page_table)


@router.get("/classes", response_model=Page[classes.ListedClass])
def list_classes(store: AppStore, query: Annotated[NameQuery, Query()]) -> Response:
    """The classes, and your own collections, that have reviews. Each name works wherever a drug's does."""
    return answer(classes.list_classes(store, query.q, *query.page), query, "classes", page_table)


@router.get("/conditions", response_model=conditions.ConditionPage)
def list_conditions(store: AppStore, query: Annotated[NameQuery, Query()]) -> Response:
    return answer(conditions.list_conditions(store, query.q, *query.page), query, "conditions", page_table)
