"""The list of imports, and undoing one after a confirmation."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from rxpulse_api.context import AppStore
from rxpulse_api.routes.imports import ImportId
from rxpulse_api.web.forms import FromForm
from rxpulse_api.web.rendering import page
from rxpulse_services.core.paging import Paging
from rxpulse_services.reviews import imports, undoing

router = APIRouter(prefix="/operate/imports")


class PartForm(FromForm, undoing.Part):
    pass


@router.get("")
def listed(request: Request, store: AppStore, paging: Annotated[Paging, Query()]) -> Response:
    return page(request, "imports", found=imports.list_imports(store, paging.limit, paging.cursor), done=None)


@router.get("/{import_id}/undo")
def confirm(request: Request, store: AppStore, import_id: ImportId) -> Response:
    return page(request, "undo", entry=imports.get_import(store, import_id))


@router.post("/{import_id}/undo")
def undo(
    request: Request, store: AppStore, import_id: ImportId, form: Annotated[PartForm, Form()]
) -> Response:
    done = undoing.undo_import(store, import_id, form)
    return page(request, "imports", found=imports.list_imports(store), done=done)
