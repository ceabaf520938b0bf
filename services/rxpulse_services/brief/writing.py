"""A brief as a file."""

from pathlib import Path
from typing import Literal

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.brief.composing import BriefQuery, compose
from rxpulse_services.db.store import Store
from rxpulse_services.tables.output import replacing

BriefFormat = Literal["html", "docx"]

MEDIA_TYPES: dict[BriefFormat, str] = {
    "html": "text/html",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}


def brief_content(store: Store, query: BriefQuery, file_format: BriefFormat) -> bytes:
    """Each format's libraries are imported only when it is asked for."""
    if file_format == "docx":
        from rxpulse_services.brief.as_docx import as_docx

        return as_docx(compose(store, query))
    from rxpulse_services.brief.as_html import as_html

    return as_html(compose(store, query))


def write_brief(store: Store, query: BriefQuery, path: Path) -> None:
    """In the format that the name ends in."""
    file_format = next((name for name in MEDIA_TYPES if path.suffix.lower() == f".{name}"), None)
    if file_format is None:
        raise InvalidInputError(f"Cannot write a brief to {path.name}. End its name in .docx or .html.")
    with replacing(path) as draft:
        draft.write_bytes(brief_content(store, query, file_format))
