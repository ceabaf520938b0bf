"""What a person sees when a request fails: their own form again, with each fault beside its field."""

from collections.abc import Mapping, Sequence

from fastapi import Request, Response

from rxpulse_api.web.forms import CHOICES
from rxpulse_api.web.rendering import page
from rxpulse_api.web.wording import words
from rxpulse_ml.labels import ASPECTS, LABELS

_TITLES = {403: "That is not allowed", 404: "Not found", 429: "The server is busy", 503: "Please try again"}
_UNKNOWN = "extra_forbidden"
_WORDINGS = {
    _UNKNOWN: "This page has no such filter, so it will be left out",
    "missing": "This is needed",
    "string_too_short": "This is needed",
    "string_pattern_mismatch": "Give some text, on one line",
    "string_too_long": "This is too long",
    "too_long": "These are too many",
    "bool_parsing": "Give true or false",
    "int_parsing": "Give a whole number",
}


def fault_in_words(kind: str, message: str) -> str:
    """From pydantic's type and message."""
    if kind.startswith("date_"):
        return "Give a date, such as 2024-03-14."
    if kind == "literal_error":
        message = message.replace("'", "")
    said = _WORDINGS.get(kind) or message.removeprefix("Value error, ").replace("Input should", "This must")
    return f"{said[0].upper()}{said[1:].removesuffix('.')}."


def invalid_page(request: Request, faults: Sequence[tuple[Sequence[str | int], str, str]]) -> Response:
    """Each fault is a place, a type and a message."""
    if any(place[:1] == ["path"] for place, _, _ in faults):
        return problem_page(request, 404, "There is no such page.")
    named = [(next((str(part) for part in place[1:]), ""), kind, said) for place, kind, said in faults]
    by_field = {name: fault_in_words(kind, said) for name, kind, said in named}
    if request.method == "GET" and by_field.keys() <= request.query_params.keys():
        return _form_again(request, 422, by_field, unknown=[n for n, kind, _ in named if kind == _UNKNOWN])
    detail = " ".join(
        f"{words(name).capitalize()}: {said}".removeprefix(": ") for name, said in by_field.items()
    )
    return problem_page(request, 422, detail)


def problem_page(request: Request, status: int, detail: str, suggestions: Sequence[str] = ()) -> Response:
    if request.method == "GET" and status in (404, 422):
        # The services quote the value that they refuse.
        quoted = {name: detail for name, value in request.query_params.multi_items() if repr(value) in detail}
        if quoted or (status == 422 and request.query_params):
            return _form_again(request, status, quoted, detail=None if quoted else detail)
    title = _TITLES.get(status, "That did not work")
    return page(request, "problem", status, title=title, detail=detail, suggestions=suggestions)


def _form_again(
    request: Request,
    status: int,
    faults: Mapping[str, str],
    unknown: Sequence[str] = (),
    detail: str | None = None,
) -> Response:
    """Without figures, which would be for other filters than the form shows."""
    return page(
        request,
        "slip",
        status,
        sent=[(name, value) for name, value in request.query_params.multi_items() if name != "cursor"],
        faults=faults,
        unknown=unknown,
        detail=detail or faults.get("cursor"),
        choices=CHOICES | {"aspect": ASPECTS, "rating": LABELS, "reads_as": LABELS},
    )
