"""Dropping what mail and social sites add to a shared address. Any other unknown parameter is a slip."""

import re

from starlette.types import ASGIApp, Receive, Scope, Send

from rxpulse_api.problems import is_for_programs

_TRACKING = re.compile(
    rb"(?:(?:utm|mc|mtm|pk|hsa|gad|vero|oly)_\w*|\w*clid|_{1,2}(?:ga|gl|hs)\w*|[gw]braid|igsh(?:id)?|mkt_tok"
    rb"|msclkid|li_fat_id|srsltid|hsCtaTracking|trk|ref|ref_src|si)(?:=.*)?",
    re.IGNORECASE,
)


class WithoutLinkTracking:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("query_string") and not is_for_programs(scope["path"]):
            pairs = scope["query_string"].split(b"&")
            scope["query_string"] = b"&".join(pair for pair in pairs if not _TRACKING.fullmatch(pair))
        await self._app(scope, receive, send)
