"""Pushing reviews, and following changes."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Response
from pydantic import BaseModel, ConfigDict, Field, SkipValidation
from pydantic_core import to_json

from rxpulse_api.context import AppStore, CallerKey
from rxpulse_api.policy import MB, Policy
from rxpulse_services.core.errors import ForbiddenError
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.core.paging import Paging
from rxpulse_services.core.sources import source_named
from rxpulse_services.keys import ApiKey
from rxpulse_services.records.pushed import OwnId, PushedReview
from rxpulse_services.reviews import feed, pushing

router = APIRouter(tags=["sync"])

Source = Annotated[Name, Path(description="A name for your system, in any case.", examples=["clinic"])]

_EXAMPLE: dict[str, Any] = {
    "id": "r-1",
    "drug": "lisinopril",
    "text": "My pressure is down, but I have a dry cough.",
    "date": "2024-03-14",
    "ratings": {"satisfaction": 3},
}


class PushRequest(Strict):
    model_config = ConfigDict(json_schema_extra={"examples": [{"items": [_EXAMPLE]}]})

    # Each is checked by itself later, so that a bad one fails alone.
    items: list[SkipValidation[PushedReview]] = Field(max_length=pushing.MAX_PUSHED)


class PushAnswer(BaseModel):
    results: list[pushing.PushResult]


@router.put("/sources/{source}/reviews", response_model=PushAnswer)
@Policy("push", body_bytes=64 * MB)
def push_reviews(store: AppStore, key: CallerKey, source: Source, body: PushRequest) -> Response:
    """Add or replace reviews under your own ids. A bad item fails alone, and a repeat changes nothing."""
    _permitted_sources(key, source)
    results = pushing.push_reviews(store, source, body.items)
    return Response(to_json({"results": results}), media_type="application/json")


@router.delete("/sources/{source}/reviews/{id:path}", status_code=204)
@Policy("push")
def erase_pushed_review(
    store: AppStore,
    key: CallerKey,
    source: Source,
    own_id: Annotated[OwnId, Path(alias="id", examples=["r-1"])],
) -> None:
    """For good, with every review that has the same long text. A repeat changes nothing.

    If another source has such a review, the call needs an admin key.
    """
    pushing.erase_pushed(store, source, own_id, _permitted_sources(key, source))


@router.get("/changes", response_model=feed.Changes)
def list_changes(store: AppStore, query: Annotated[Paging, Query()]) -> Response:
    """Each review that has changed since the cursor, as it is now. Without a cursor, all of them."""
    return Response(feed.changes_json(store, query.limit, query.cursor), media_type="application/json")


def _permitted_sources(key: ApiKey | None, wanted: str) -> list[str] | None:
    """None for an admin, who has them all. Refuses a source that is not the key's."""
    if key is None or key.may("admin"):
        return None
    if (source := source_named(wanted)) not in key.sources:
        raise ForbiddenError(
            f"This key writes only to {', '.join(map(repr, key.sources))}. "
            f"For {source!r}, make one with `rxpulse keys create NAME --scope push --source SOURCE`."
        )
    return key.sources
