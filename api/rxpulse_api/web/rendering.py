"""Templates, the helpers that they call, and the headers of every page."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rxpulse_api.web import notices, wording
from rxpulse_api.web.charts import trend_chart
from rxpulse_api.web.forms import YEARS
from rxpulse_ml.text.repair import printable
from rxpulse_ml.text.values import plain
from rxpulse_services import __version__
from rxpulse_services.brief.evidence import FEW
from rxpulse_services.brief.wording import counted, hundredths
from rxpulse_services.drugs.summaries import query_string
from rxpulse_services.reviews.notice import NOTICE

STATIC = Path(__file__).parent / "static"

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def link(path: str, *parts: Mapping[str, Any], **more: Any) -> str:
    """An address with a query. Later values replace earlier ones, and None removes one."""
    merged = {name: value for part in (*parts, more) for name, value in part.items()}
    query = query_string({name: value for name, value in merged.items() if value is not None})
    return f"{path}?{query}" if query else path


def drug_path(name: str) -> str:
    return f"/drugs/{quote(name, safe='')}"


def marked(text: str, spans: Iterable[tuple[int, int, str]]) -> list[tuple[str, str]]:
    """The text in pieces, each with the classes of the spans over it. Templates escape the pieces."""
    spans = [(max(start, 0), min(end, len(text)), kind) for start, end, kind in spans]
    cuts = sorted({0, len(text), *(edge for start, end, _ in spans for edge in (start, end))})
    return [
        (text[a:b], " ".join(kind for start, end, kind in spans if start <= a < end))
        for a, b in pairwise(cuts)
    ]


_environment = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals.update(
    link=link,
    drug_path=drug_path,
    marked=marked,
    trend_chart=trend_chart,
    FEW=FEW,
    YEARS=YEARS,
    NOTICE=NOTICE,
    version=__version__,
)
_environment.filters.update(
    ago=wording.ago,
    number="{:,}".format,
    counted=counted,
    hundredths=hundredths,
    percent=wording.percent,
    points=wording.points,
    plain=plain,
    at=lambda share: f"{100 * share:.2f}%",
    words=wording.words,
    segment=lambda name: quote(name, safe=""),
)


def page(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    key = getattr(request.state, "key", None)
    shared = {"path": request.scope["path"], "key": key, "admin": key is None or key.scope == "admin"}
    shared["address"] = f"{quote(request.scope['path'])}?{request.scope['query_string'].decode('latin-1')}"
    shared["confirmation"] = notice = notices.received(request) if is_navigation(request) else None
    html = _environment.get_template(f"{template}.html").render(shared | values)
    # Back cannot fetch the answer to a form again, so the browser may keep that one.
    keeping = "private, no-cache" if request.method == "POST" else "no-store"
    response = HTMLResponse(printable(html), status, _HEADERS | {"Cache-Control": keeping})
    if notice:
        notices.clear(response)
    return response


def is_navigation(request: Request) -> bool:
    """Whether a person will see the answer, and not a script."""
    return "text/html" in request.headers.get("accept", "")


def see(address: str, notice: notices.Notice | None = None) -> RedirectResponse:
    response = RedirectResponse(address, 303)
    if notice:
        notices.send(response, notice)
    return response


def own(address: str) -> str:
    # Only a path on this server: browsers read "//" and "/\" as another host.
    return address if re.fullmatch(r"/(?![/\\])[!-~]*", address) else "/"


def see_own(address: str, notice: notices.Notice | None = None) -> RedirectResponse:
    return see(own(address), notice)
