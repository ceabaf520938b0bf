"""Uploading a file to import or to score."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, File, Response, UploadFile
from pydantic import BeforeValidator, Field

from rxpulse_api.context import AppStore, CallerKey, Strict
from rxpulse_api.routes.jobs import accepted
from rxpulse_services.files.columns import chosen_columns
from rxpulse_services.files.dates import DateOrder
from rxpulse_services.files.importing import ImportOptions
from rxpulse_services.jobs import submit
from rxpulse_services.jobs.queue import Job
from rxpulse_services.reviews.filters import Name

router = APIRouter(tags=["files"])


def _number(value: Any) -> Any:
    return int(value) if value in ("5", "10") else value


class Upload(Strict):
    file: UploadFile = Field(description="CSV or TSV in UTF-8, plain or gzipped.")
    column: list[Name] = Field([], description="Such as `text=Patient comment`, for an unusual heading.")


class ImportUpload(Upload):
    drug: Name | None = Field(None, description="The drug of rows that name none.")
    dataset: Name | None = Field(None, description="The data set for rows without a drug.")
    source: Name | None = None
    scale: Annotated[Literal[5, 10], BeforeValidator(_number)] | None = None
    date_order: DateOrder | None = None


class ScoreUpload(Upload):
    model: Name | None = None


@router.post("/imports", status_code=202)
def start_import(store: AppStore, form: Annotated[ImportUpload, File()], response: Response) -> Job:
    """Store a file's reviews. Those already known are not stored again."""
    options = ImportOptions(
        columns=chosen_columns(form.column), **form.model_dump(exclude={"file", "column"})
    )
    return accepted(submit.submit_import(store, form.file.file, options), response)


@router.post("/batch-score/files", status_code=202)
def start_file_scoring(
    store: AppStore, key: CallerKey, form: Annotated[ScoreUpload, File()], response: Response
) -> Job:
    """Score every row without storing it. The job's result is the file with our columns added."""
    text_column = chosen_columns(form.column).get("text")
    return accepted(submit.submit_file_scoring(store, form.file.file, form.model, text_column, key), response)
