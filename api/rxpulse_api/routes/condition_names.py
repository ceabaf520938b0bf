"""Which condition a label stands for, and changing that."""

from operator import attrgetter
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from rxpulse_api.context import AppStore, PathName
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.core.paging import Page, Paging, page_by_name
from rxpulse_services.names import condition_corrections as service

router = APIRouter(prefix="/condition-names", tags=["condition names"])


class ConditionCorrection(Strict):
    condition: Name = Field(
        description="The name itself makes it a condition of its own.", examples=["Insomnia"]
    )


@router.get("")
def list_condition_corrections(
    store: AppStore, query: Annotated[Paging, Query()]
) -> Page[service.ConditionName]:
    """The labels that an admin has corrected."""
    return page_by_name(
        service.list_condition_corrections(store), attrgetter("name"), query.limit, query.cursor
    )


@router.get("/{name:path}")
def show_condition(store: AppStore, name: PathName) -> service.ConditionName:
    """The condition that a label, synonym or abbreviation stands for, and who says so."""
    return service.show_condition(store, name)


@router.put("/{name:path}")
def correct_condition(store: AppStore, name: PathName, body: ConditionCorrection) -> service.ConditionName:
    """Count a label as another condition. Every answer follows at once."""
    return service.correct_condition(store, name, body.condition)


@router.delete("/{name:path}", status_code=204)
def undo_condition_correction(store: AppStore, name: PathName) -> None:
    service.undo_condition_correction(store, name)
