"""Training and evaluating recipes."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rxpulse_cli.commands.files import Columns, Ignored, Scale, Sheet
from rxpulse_cli.commands.models import print_models
from rxpulse_cli.output import Json, percent, print_json, print_table, progress_bar, say
from rxpulse_cli.stores import analyse_if_quick, open_store

if TYPE_CHECKING:
    from rxpulse_ml.evaluation.results import Evaluation
    from rxpulse_ml.examples import Examples

app = typer.Typer()

Recipe = Annotated[str, typer.Option(help="`rxpulse recipes` lists them.")]
Aspects = Annotated[
    list[str] | None, typer.Option("--aspect", help="satisfaction, effectiveness or ease_of_use.")
]
Classes = Annotated[int, typer.Option(min=2, max=3, help="2 leaves neutral reviews out.")]
Overrides = Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A recipe setting.")]
On = Annotated[str | None, typer.Option(help="A collection, data set or drug; by default all reviews.")]
Sample = Annotated[int | None, typer.Option(help="Use at most this many texts.")]

_SCORES_SHOWN = (
    "accuracy",
    "f1_macro",
    "precision_positive",
    "recall_positive",
    "f1_positive",
    "kappa",
    "roc_auc",
)


@app.command()
def recipes(
    name: Annotated[str | None, typer.Argument(help="Show its settings.")] = None, as_json: Json = False
) -> None:
    """List what can be trained."""
    from rxpulse_ml.labels import Task
    from rxpulse_ml.recipes.catalog import build, describe_recipes

    if name:
        settings = build(name, Task()).settings
        if as_json:
            return print_json(settings)
        fields = type(settings).model_fields
        return print_table(
            ("Setting", "Default", ""), [(k, json.dumps(v), fields[k].description) for k, v in settings]
        )
    if as_json:
        return print_json({"items": describe_recipes()})
    rows = [
        (r.name, f"{r.summary}. {r.purpose}.", r.takes, "yes" if r.available else "needs the train extra")
        for r in describe_recipes()
    ]
    return print_table(("Recipe", "", "For 10,000 texts", "Runs here"), rows)


@app.command()
def train(
    recipe: Recipe = "linear",
    aspects: Aspects = None,
    classes: Classes = 3,
    on: On = None,
    overrides: Overrides = None,
    sample: Sample = None,
    seed: int = 0,
    promote_if_better: Annotated[
        bool, typer.Option("--promote-if-better", help="On held-out reviews.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Train on the stored reviews, measure on held-out texts and register the version."""
    from rxpulse_services.training import train as training
    from rxpulse_services.training.requests import TrainingRequest

    given = _plan(recipe, aspects, classes, overrides, sample, seed)
    request = TrainingRequest.model_validate({**given, "on": on, "promote_if_better": promote_if_better})
    store = open_store()
    with progress_bar() as progress:
        model = training.train(store, request, progress)
    if as_json:
        print_json(model)
    else:
        print_models([model])
        say(model.verdict or f'To try it: rxpulse classify --model {model.version} "TEXT"')
    if model.aliases:
        analyse_if_quick(store)


@app.command()
def evaluate(
    file: Annotated[Path | None, typer.Argument(help="Rated reviews; by default those stored.")] = None,
    recipe: Recipe = "linear",
    aspects: Aspects = None,
    classes: Classes = 3,
    folds: int = 10,
    on: On = None,
    test_on: Annotated[
        list[str] | None, typer.Option(help="Test on this file or set instead of on folds.")
    ] = None,
    hold_out: Annotated[bool, typer.Option("--hold-out", help="Test on the permanent test part.")] = False,
    grid: Annotated[list[str] | None, typer.Option(metavar="NAME=A,B", help="Values to search.")] = None,
    overrides: Overrides = None,
    sample: Sample = None,
    seed: int = 0,
    report: Annotated[Path | None, typer.Option(help="Write an HTML report with plots.")] = None,
    column: Columns = None,
    ignore: Ignored = None,
    scale: Scale = None,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """Measure a recipe beside the majority baseline. Nothing is registered."""
    from rxpulse_ml.evaluation import evaluate as service
    from rxpulse_ml.plans import EvaluationPlan
    from rxpulse_services.records.columns import chosen_columns
    from rxpulse_services.tables.output import replacing

    if file and on:
        raise typer.BadParameter("Give either a file or --on.")
    choices = {
        name: _value(f"[{values}]", [*map(_value, values.split(","))]) for name, values in _pairs(grid)
    }
    method = {"folds": folds, "hold_out": hold_out, "grid": choices, "learning_curve": report is not None}
    plan = EvaluationPlan.model_validate(_plan(recipe, aspects, classes, overrides, sample, seed) | method)
    plan.check()
    reading = {
        "columns": chosen_columns(column or []),
        "ignore": ignore or [],
        "scale": scale,
        "sheet": sheet,
    }
    with ExitStack() as stack:
        # Opened first, so that a bad path fails before the work and not after it.
        draft = stack.enter_context(replacing(report)) if report else None
        warnings: list[str] = []
        examples = _examples(file or on, reading, warnings)
        tests = {
            Path(name).name: _examples(Path(name) if Path(name).is_file() else name, reading, warnings)
            for name in test_on or []
        }
        with progress_bar() as progress:
            found = service.evaluate(
                examples, plan, tests, progress, file.name if file else on or "all reviews"
            )
        found.warnings += warnings
        if draft:
            from rxpulse_ml.evaluation.report import render_report

            draft.write_text(render_report(found), "utf-8")
    if as_json:
        print_json(found)
    else:
        _print_evaluation(found)


def _plan(
    recipe: str,
    aspects: list[str] | None,
    classes: int,
    overrides: list[str] | None,
    sample: int | None,
    seed: int,
) -> dict[str, Any]:
    return {
        "recipe": recipe,
        "aspects": [aspect.lower().replace("-", "_") for aspect in aspects or []] or None,
        "classes": classes,
        "settings": {name: _value(value) for name, value in _pairs(overrides)},
        "sample": sample,
        "seed": seed,
    }


def _pairs(options: list[str] | None) -> list[tuple[str, str]]:
    return [option.partition("=")[::2] for option in options or []]


def _value(text: str, otherwise: Any = None) -> Any:
    """JSON where the text is JSON."""
    try:
        return json.loads(text)
    except ValueError:
        return otherwise or text


def _examples(source: Path | str | None, reading: dict[str, Any], warnings: list[str]) -> "Examples":
    from rxpulse_services.records.reader import ReadOptions
    from rxpulse_services.reviews.examples import read_examples, stored_examples

    if not isinstance(source, Path):
        return stored_examples(open_store(), source)
    examples, _, noted = read_examples(source, ReadOptions.model_validate(reading))
    warnings += noted
    return examples


def _print_evaluation(found: "Evaluation") -> None:
    if found.grid:
        print_table(
            ("Settings", "Accuracy"), [(json.dumps(p.settings), percent(p.score.mean)) for p in found.grid]
        )
    for run in (found, *found.others):
        method = f"{run.folds} folds" if run.folds > 1 else run.method
        say(f"{found.recipe} on {run.name}, {run.aspect}, {method}: {run.n:,} texts")
        rows = []
        for name in _SCORES_SHOWN:
            if score := run.metrics.get(name):
                spread = f" ± {100 * score.std:.1f}" if run.folds > 1 else ""
                rows.append((name, percent(score.mean) + spread, percent(run.baseline[name].mean)))
        print_table(("Score", "Model", "Majority"), rows)
    for warning in found.warnings:
        say(warning, error=True)
