"""The model registry."""

from functools import partial
from operator import attrgetter
from tempfile import TemporaryFile
from typing import Annotated

from fastapi import APIRouter, Query, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import Field

from rxpulse_api.context import AppStore, PathName
from rxpulse_api.policy import Policy
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.core.paging import Page, Paging, page_by_name
from rxpulse_services.models import archives, registry
from rxpulse_services.tables.source import MAX_FILE_BYTES

_ZIP = "application/zip"

router = APIRouter(tags=["models"])


class AliasRequest(Strict):
    version: Name = Field(description="A version, or an alias whose version is meant.", examples=["fast"])


@router.get("/models")
def list_models(store: AppStore, query: Annotated[Paging, Query()]) -> Page[registry.ModelVersion]:
    return page_by_name(registry.list_models(store), attrgetter("version"), query.limit, query.cursor)


@router.get("/models/{name}")
def get_model(store: AppStore, name: PathName) -> registry.ModelVersion:
    """By version or alias."""
    return registry.get_model(store, name)


@router.put("/models/aliases/{alias}")
def set_alias(store: AppStore, alias: PathName, body: AliasRequest) -> registry.ModelVersion:
    """Promote or roll back. Classify switches at once; aggregates switch when rescoring ends."""
    return registry.set_alias(store, body.version, alias)


@router.delete("/models/aliases/{alias}", status_code=204)
def remove_alias(store: AppStore, alias: PathName) -> None:
    """Any but `production` and `fast`."""
    registry.remove_alias(store, alias)


@router.delete("/models/{name}", status_code=204)
def delete_model(store: AppStore, name: PathName) -> None:
    """Refused while an alias points at the version."""
    registry.delete_model(store, name)


@router.get(
    "/models/{name}/archive", response_class=StreamingResponse, responses={200: {"content": {_ZIP: {}}}}
)
def export_model(store: AppStore, name: PathName) -> StreamingResponse:
    """The version as a zip file that another installation can import."""
    file = TemporaryFile()  # noqa: SIM115 - closed when the response drops it
    version = archives.export_model(store, name, file)
    file.seek(0)
    headers = {"Content-Disposition": f'attachment; filename="{version}.zip"'}
    return StreamingResponse(iter(partial(file.read, 2**20), b""), media_type=_ZIP, headers=headers)


@router.post("/models", status_code=201)
@Policy(body_bytes=MAX_FILE_BYTES, upload=True)
def import_model(store: AppStore, file: UploadFile) -> registry.ModelVersion:
    """Register an exported version, once its checksums hold."""
    return archives.import_model(store, file.file)
