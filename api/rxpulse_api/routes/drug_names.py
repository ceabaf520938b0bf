"""Which drug a name stands for, and changing that."""

import shutil
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Query, UploadFile
from pydantic import Field

from rxpulse_api.context import AppStore, PathName
from rxpulse_api.policy import MB, Policy
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.core.paging import Page, Paging, page_by_name
from rxpulse_services.names import fda, mapping

router = APIRouter(prefix="/drug-names", tags=["drug names"])


class CorrectionRequest(Strict):
    drug: Name = Field(description="The name itself makes it a drug of its own.", examples=["sertraline"])


@router.get("")
def list_corrections(store: AppStore, query: Annotated[Paging, Query()]) -> Page[mapping.DrugName]:
    """The names that an admin has corrected."""
    return page_by_name(mapping.list_corrections(store), attrgetter("name"), query.limit, query.cursor)


@router.post("/fda")
@Policy(body_bytes=64 * MB, upload=True)
def load_fda_names(store: AppStore, file: UploadFile) -> fda.FdaNames:
    """Load the Products table of Drugs@FDA, for brands that the built-in table lacks."""
    with TemporaryDirectory() as folder:  # Windows lets nobody else open a temporary file
        with (path := Path(folder, "products")).open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        return fda.load_fda_names(store, path)


@router.get("/{name:path}")
def show_name(store: AppStore, name: PathName) -> mapping.DrugName:
    """The drug that a name stands for, and who says so."""
    return mapping.show_name(store, name)


@router.put("/{name:path}")
def correct_name(store: AppStore, name: PathName, body: CorrectionRequest) -> mapping.DrugName:
    """File a name under another drug. Stored reviews move at once."""
    return mapping.correct_name(store, name, body.drug)


@router.delete("/{name:path}", status_code=204)
def undo_correction(store: AppStore, name: PathName) -> None:
    mapping.undo_correction(store, name)
