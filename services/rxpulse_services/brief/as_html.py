"""A brief as one HTML file, which prints as it stands and fetches nothing."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rxpulse_services.brief.document import HTML_POLICY, TEXT_WIDTH, Document, plain
from rxpulse_services.brief.pictures import COLOURS, MARKERS, bar_picture, chart_picture

_environment = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=plain,
)
_environment.globals.update(POLICY=HTML_POLICY, COLOURS=COLOURS, MARKERS=MARKERS, TEXT_WIDTH=TEXT_WIDTH)
_environment.filters.update(
    kind=lambda block: type(block).__name__,
    bar=bar_picture,
    chart=chart_picture,
    address=lambda png: f"data:image/png;base64,{b64encode(png).decode()}",
)


def as_html(document: Document) -> bytes:
    return _environment.get_template("brief.html").render(document=document).encode()
