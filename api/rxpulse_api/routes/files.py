"""Uploading a file to import, score or evaluate on."""

from typing import Annotated, Literal, TypeVar

from fastapi import APIRouter, File, Response, UploadFile
from pydantic import BeforeValidator, Field, Json

from rxpulse_api.context import Submit
from rxpulse_api.policy import Policy
from rxpulse_api.routes.jobs import accepted
from rxpulse_ml.plans import EvaluationPlan
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.files.batches import ImportOptions
from rxpulse_services.files.describing import FileDescription, describe_apart
from rxpulse_services.jobs.queue import Job
from rxpulse_services.jobs.staging import stage
from rxpulse_services.records.columns import chosen_columns
from rxpulse_services.records.dates import DateOrder
from rxpulse_services.records.layout import MAX_KEPT
from rxpulse_services.records.reader import ReadOptions
from rxpulse_services.tables.source import MAX_FILE_BYTES

router = APIRouter(tags=["files"])

OptionsT = TypeVar("OptionsT", bound=ReadOptions)

# Form fields arrive as text.
Scale = Annotated[Literal[5, 10], BeforeValidator(lambda value: {"5": 5, "10": 10}.get(str(value)))]


class Upload(Strict):
    file: UploadFile = Field(description="CSV, TSV, XLSX, JSON, JSON Lines or Parquet, plain or gzipped.")
    column: list[Name] = Field(
        [], description="Such as `text=Patient comment`. Repeat `text` to join columns."
    )
    ignore: list[Name] = Field([], description="The heading of a column that is not to be read.")
    sheet: Name | None = Field(None, description="For a workbook with several tables.")

    def options(self, kind: type[OptionsT]) -> OptionsT:
        given = self.model_dump(include=set(kind.model_fields))
        return kind.model_validate(given | {"columns": chosen_columns(self.column)})


class PreviewUpload(Upload):
    keep: list[Name] = Field(
        [], max_length=MAX_KEPT, description="A column to store, to filter and group by."
    )
    drug: Name | None = Field(None, description="The drug of rows that name none.")
    dataset: Name | None = Field(None, description="A data set for the rows, which then need no drug.")
    source: Name | None = None
    scale: Scale | None = None
    date_order: DateOrder | None = None


class ImportUpload(PreviewUpload):
    dry_run: bool = Field(False, description="Show how the file is read, and store nothing.")


class ScoreUpload(Upload):
    model: Name | None = None
    drug: Name | None = Field(None, description="The drug of rows that name none.")
    sentiment_only: bool = Field(False, description="Add no findings, which is faster.")


class EvaluationUpload(Upload):
    scale: Scale | None = None
    plan: Json[EvaluationPlan] = Field(description="As JSON text.", examples=['{"recipe": "naive-bayes"}'])


@router.post("/imports", status_code=202)
@Policy(body_bytes=MAX_FILE_BYTES, upload=True)
def start_import(submit: Submit, form: Annotated[ImportUpload, File()], response: Response) -> Job:
    """Store the reviews of a table or a saved WebMD page. Those already known are not stored again."""
    options, name = form.options(ImportOptions), form.file.filename
    return accepted(submit.import_file(form.file.file, options, dry_run=form.dry_run, name=name), response)


@router.post("/imports/preview")
@Policy(body_bytes=MAX_FILE_BYTES, upload=True)
def preview_import(submit: Submit, form: Annotated[PreviewUpload, File()]) -> FileDescription:
    """Each column with some values and what it would be read as, and any open question. Nothing is kept."""
    options = form.options(ImportOptions)
    staged = stage(submit.store, submit.caller, form.file.file, form.file.filename)
    try:
        with staged.file() as path:
            return describe_apart([(path, options)], "import")[0]
    finally:
        staged.discard()


@router.post("/batch-score/files", status_code=202)
@Policy("read", body_bytes=MAX_FILE_BYTES, upload=True)
def start_file_scoring(submit: Submit, form: Annotated[ScoreUpload, File()], response: Response) -> Job:
    """Score every row without storing it. The job's result is the file with our columns added."""
    file, options = form.file, form.options(ReadOptions)
    job = submit.score_file(
        file.file, options, form.model, file.filename, drug=form.drug, sentiment_only=form.sentiment_only
    )
    return accepted(job, response)


@router.post("/evaluations/files", status_code=202)
@Policy(body_bytes=MAX_FILE_BYTES, upload=True)
def start_file_evaluation(
    submit: Submit, form: Annotated[EvaluationUpload, File()], response: Response
) -> Job:
    """Measure a recipe on a file's reviews without storing them."""
    return accepted(submit.evaluate_file(form.file.file, form.plan, form.options(ReadOptions)), response)
