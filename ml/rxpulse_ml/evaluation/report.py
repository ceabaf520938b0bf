"""An evaluation as one HTML file that needs nothing else."""

from pathlib import Path

from jinja2 import Environment, StrictUndefined

from rxpulse_ml.evaluation.plots import plots
from rxpulse_ml.evaluation.results import Evaluation
from rxpulse_ml.text.values import plain

# No script may run and nothing may be fetched, whatever a quoted review holds.
CONTENT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def render_report(evaluation: Evaluation) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["plain"] = plain
    template = environment.from_string((Path(__file__).parent / "report.html").read_text("utf-8"))
    runs = [evaluation, *evaluation.others]
    return template.render(evaluation=evaluation, runs=runs, plots=plots, policy=CONTENT_POLICY)
