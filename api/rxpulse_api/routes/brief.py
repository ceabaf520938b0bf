"""The brief, as a page to print or a Word document."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from rxpulse_api.context import AppStore
from rxpulse_services.brief.composing import BriefQuery
from rxpulse_services.brief.document import HTML_POLICY
from rxpulse_services.brief.writing import MEDIA_TYPES, BriefFormat, brief_content

router = APIRouter(tags=["drugs"])


class BriefRequest(BriefQuery):
    format: BriefFormat = "html"


@router.get(
    "/brief",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in MEDIA_TYPES.values()}}},
)
def brief(store: AppStore, query: Annotated[BriefRequest, Query()]) -> Response:
    """A few pages on one to six drugs: findings, charts, quotations and methods."""
    disposition = "inline" if query.format == "html" else "attachment"
    headers = {
        "Content-Disposition": f'{disposition}; filename="brief.{query.format}"',
        "Content-Security-Policy": f"{HTML_POLICY}; frame-ancestors 'none'",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(
        brief_content(store, query, query.format), headers=headers, media_type=MEDIA_TYPES[query.format]
    )
