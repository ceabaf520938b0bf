"""Importing or scoring files: they are uploaded once, previewed, and read only when the user confirms."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, File, Query, Request, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from pydantic import Field, ValidationError
from starlette.datastructures import FormData

from rxpulse_api.context import Submit
from rxpulse_api.policy import ADMIN, MB, Policy
from rxpulse_api.routes.files import Scale
from rxpulse_api.web.forms import FromForm
from rxpulse_api.web.rendering import link, page, see
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.files.batches import ImportOptions
from rxpulse_services.files.describing import FileDescription, Purpose, Use, describe_apart
from rxpulse_services.jobs.queue import Job
from rxpulse_services.jobs.staging import MAX_STAGED, Staged, Token, stage, staged_file
from rxpulse_services.jobs.submit import Submitter
from rxpulse_services.records.columns import FIELDS
from rxpulse_services.records.dates import DateOrder
from rxpulse_services.records.reader import ReadOptions
from rxpulse_services.tables.limits import MAX_COLUMNS
from rxpulse_services.tables.source import MAX_FILE_BYTES

router = APIRouter()

_ADDRESSES: dict[Purpose, str] = {"import": "/operate/import", "score": "/try/file"}
_FORM_BYTES = 4 * MB


class Uploads(Strict):
    file: list[UploadFile] = Field(min_length=1, max_length=MAX_STAGED)


class Waiting(Strict):
    file: list[Token] = Field(min_length=1, max_length=MAX_STAGED)


class Choices(FromForm):
    """What the preview's form says of one file."""

    token: Token
    uses: dict[int, Use] = Field({})  # by the column's number, from 1
    sheet: Name | None = None
    sheet_shown: Name | None = None
    drug: Name | None = None
    dataset: Name | None = None
    source: Name | None = None
    scale: Scale | None = None
    date_order: DateOrder | None = None

    @property
    def stale(self) -> bool:
        """The user has chosen a sheet, and not yet seen its columns."""
        return self.sheet != self.sheet_shown

    def options(self, purpose: Purpose) -> ReadOptions:
        chosen: dict[str, list[str]] = {}
        for number, use in () if self.stale else self.uses.items():
            chosen.setdefault(use, []).append(f"#{number}")
        given: dict[str, Any] = {"sheet": self.sheet, "ignore": chosen.pop("ignore", [])}
        if purpose == "import":
            given |= self.model_dump(include={"drug", "dataset", "source", "scale", "date_order"})
            return ImportOptions.model_validate({**given, "keep": chosen.pop("keep", []), "columns": chosen})
        return ReadOptions.model_validate({**given, "columns": chosen})


@dataclass(frozen=True)
class Confirmation:
    action: str | None  # confirm, discard or discard-TOKEN; anything else only shows the preview
    files: list[Choices]


@dataclass(frozen=True)
class Preview:
    staged: Staged
    choices: Choices
    found: FileDescription


async def _confirmation(request: Request) -> Confirmation:
    """Each file's fields begin with its token."""
    form = await request.form(max_files=0, max_fields=MAX_STAGED * (MAX_COLUMNS + 10))
    try:
        tokens = Waiting.model_validate({"file": form.getlist("file")}).file
        files = [_choices(form, token) for token in dict.fromkeys(tokens)]
        for choices in files:
            choices.options("import")
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
    return Confirmation(str(form.get("action")), files)


def _choices(form: FormData, token: str) -> Choices:
    own = {name.removeprefix(f"{token}."): value for name, value in form.items() if name.startswith(token)}
    uses = {name: use for name, use in own.items() if name.isdecimal() and use}
    return Choices.model_validate({**own, "token": token, "uses": uses})


Confirmed = Annotated[Confirmation, Depends(_confirmation)]


@router.post("/operate/import")
@Policy(body_bytes=MAX_FILE_BYTES, upload=True)
def upload_to_import(submit: Submit, form: Annotated[Uploads, File()]) -> Response:
    return _upload(submit, "import", form)


@router.get("/operate/import")
@ADMIN
def preview_import(request: Request, submit: Submit, waiting: Annotated[Waiting, Query()]) -> Response:
    return _answer(request, submit, "import", _untouched(waiting))


@router.post("/operate/import/confirm")
@Policy(body_bytes=_FORM_BYTES)
def confirm_import(request: Request, submit: Submit, form: Confirmed) -> Response:
    return _answer(request, submit, "import", form)


@router.post("/try/file")
@Policy("read", body_bytes=MAX_FILE_BYTES, upload=True)
def upload_to_score(submit: Submit, form: Annotated[Uploads, File()]) -> Response:
    return _upload(submit, "score", form)


@router.get("/try/file")
def preview_scoring(request: Request, submit: Submit, waiting: Annotated[Waiting, Query()]) -> Response:
    return _answer(request, submit, "score", _untouched(waiting))


@router.post("/try/file/confirm")
@Policy("read", body_bytes=_FORM_BYTES)
def confirm_scoring(request: Request, submit: Submit, form: Confirmed) -> Response:
    return _answer(request, submit, "score", form)


def _upload(submit: Submitter, purpose: Purpose, form: Uploads) -> Response:
    tokens = [stage(submit.store, submit.caller, file.file, file.filename).token for file in form.file]
    return see(link(_ADDRESSES[purpose], file=tokens))


def _untouched(waiting: Waiting) -> Confirmation:
    return Confirmation(None, [Choices(token=token) for token in dict.fromkeys(waiting.file)])


def _answer(request: Request, submit: Submitter, purpose: Purpose, form: Confirmation) -> Response:
    """Start the jobs if that is asked and nothing is open; otherwise show the preview."""
    files = [(staged_file(submit.store, submit.caller, choices.token), choices) for choices in form.files]
    discarded = [staged for staged, _ in files if form.action in ("discard", f"discard-{staged.token}")]
    for staged in discarded:
        staged.discard()
    if not (files := [file for file in files if file[0] not in discarded]):
        return see("/operate" if purpose == "import" else "/try")
    with ExitStack() as held:
        wanted = [(held.enter_context(staged.file()), choices.options(purpose)) for staged, choices in files]
        found = describe_apart(wanted, purpose)
    previews = [Preview(*file, description) for file, description in zip(files, found, strict=True)]
    if form.action == "confirm" and all(one.found.ready and not one.choices.stale for one in previews):
        jobs = [_start(submit, purpose, one) for one in previews]
        return see(f"/jobs/{jobs[0].id}" if len(jobs) == 1 else "/operate#jobs")
    uses = (*FIELDS, "keep", "ignore") if purpose == "import" else ("text", "ignore")
    refused = form.action == "confirm"
    return page(
        request,
        "preview",
        422 if refused else 200,
        purpose=purpose,
        address=_ADDRESSES[purpose],
        previews=previews,
        uses=uses,
        refused=refused,
    )


def _start(submit: Submitter, purpose: Purpose, preview: Preview) -> Job:
    staged = preview.staged
    options = preview.found.with_names(preview.choices.options(purpose))
    with staged.file() as path, path.open("rb") as file:
        if isinstance(options, ImportOptions):
            job = submit.import_file(file, options, name=staged.name)
        else:
            job = submit.score_file(file, options, name=staged.name)
    staged.discard()
    return job
