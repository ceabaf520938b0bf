"""Listing and undoing imports."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from rxpulse_api.context import AppStore
from rxpulse_services.core.paging import Page, Paging
from rxpulse_services.reviews import imports, undoing

router = APIRouter(prefix="/imports", tags=["files"])

ImportId = Annotated[int, Path(ge=1, le=imports.MAX_IMPORT_ID)]


@router.get("")
def list_imports(store: AppStore, query: Annotated[Paging, Query()]) -> Page[imports.Import]:
    """Every imported file, every scrape, and each source's pushes of a day, newest first."""
    return imports.list_imports(store, query.limit, query.cursor)


@router.get("/{import_id}")
def get_import(store: AppStore, import_id: ImportId) -> imports.Import:
    return imports.get_import(store, import_id)


@router.delete("/{import_id}")
def undo_import(
    store: AppStore, import_id: ImportId, part: Annotated[undoing.Part, Query()]
) -> undoing.Undone:
    """Leave what the other imports alone would have made. If the call is interrupted, repeat it."""
    return undoing.undo_import(store, import_id, part)
