"""Correcting which drug a name stands for, and which condition a label does."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response

from rxpulse_api.context import AppStore
from rxpulse_api.web.notices import Notice
from rxpulse_api.web.rendering import page, see
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.names import condition_corrections as conditions
from rxpulse_services.names import mapping

router = APIRouter(prefix="/operate/names")

Kind = Literal["drug", "condition"]


class UndoForm(Strict):
    name: Name


class NameForm(UndoForm):
    counts_as: Name


@router.get("")
def listed(request: Request, store: AppStore) -> Response:
    corrected = {
        "drug": [(one.name, one.drug) for one in mapping.list_corrections(store)],
        "condition": [(one.name, one.condition) for one in conditions.list_condition_corrections(store)],
    }
    return page(request, "names", corrected=corrected)


@router.post("/{kind}")
def correct(store: AppStore, kind: Kind, form: Annotated[NameForm, Form()]) -> Response:
    if kind == "drug":
        target = mapping.correct_name(store, form.name, form.counts_as).drug
    else:
        target = conditions.correct_condition(store, form.name, form.counts_as).condition
    return see(router.prefix, Notice(text=f"{form.name} now counts as {target}."))


@router.post("/{kind}/undo")
def undo(store: AppStore, kind: Kind, form: Annotated[UndoForm, Form()]) -> Response:
    (mapping.undo_correction if kind == "drug" else conditions.undo_condition_correction)(store, form.name)
    return see(router.prefix, Notice(text=f"The correction of {form.name} is undone."))
