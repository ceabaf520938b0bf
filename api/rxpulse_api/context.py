"""What routes are handed. The providers are async, which spares each request a trip to a thread."""

from typing import Annotated

from fastapi import Depends, Header, Path, Request
from pydantic import Field

from rxpulse_services.core.fields import Name
from rxpulse_services.db.store import Store
from rxpulse_services.jobs.submit import KEYLESS, Submitter
from rxpulse_services.keys import ApiKey

_HeaderValue = Annotated[str, Field(max_length=300, pattern=r"^[^\s\x00-\x1f][^\x00-\x1f]*$")]


async def _store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


async def _key(request: Request) -> ApiKey | None:
    key: ApiKey | None = request.state.key
    return key


async def _submitter(
    request: Request,
    idempotency_key: Annotated[
        _HeaderValue | None, Header(description="Repeating it returns the same job.")
    ] = None,
) -> Submitter:
    key = request.state.key
    return Submitter(request.app.state.store, key.id if key else KEYLESS, idempotency_key)


Submit = Annotated[Submitter, Depends(_submitter)]
AppStore = Annotated[Store, Depends(_store)]
CallerKey = Annotated[ApiKey | None, Depends(_key)]
PathName = Annotated[Name, Path()]
DrugName = Annotated[
    Name,
    Path(description="A drug or one of its products.", openapi_examples={"drug": {"value": "lisinopril"}}),
]
