"""Training, and the model registry."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rxpulse_cli.output import Json, answer, percent, print_json, print_table, progress_bar, say
from rxpulse_cli.stores import open_store, score_waiting_reviews

if TYPE_CHECKING:
    from rxpulse_services.models.registry import ModelVersion

app = typer.Typer()
models = typer.Typer(help="List model versions and move aliases.")
app.add_typer(models, name="models")

Classes = Annotated[int, typer.Option(min=2, max=3, help="2 leaves neutral reviews out.")]
Overrides = Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A recipe setting.")]


def read_settings(pairs: list[str] | None) -> dict[str, Any]:
    """Values are JSON where they can be, and text otherwise."""
    settings = {}
    for pair in pairs or []:
        name, _, value = pair.partition("=")
        try:
            settings[name] = json.loads(value)
        except ValueError:
            settings[name] = value
    return settings


@app.command()
def train(
    recipe: Annotated[str, typer.Option()] = "linear",
    aspect: Annotated[list[str] | None, typer.Option(help="By default, all that have ratings.")] = None,
    classes: Classes = 3,
    overrides: Overrides = None,
    seed: int = 0,
    as_json: Json = False,
) -> None:
    """Train on the stored reviews, measure on held-out texts and register the version."""
    from rxpulse_services.models import training

    given = {"recipe": recipe, "aspects": aspect or None, "classes": classes, "seed": seed}
    request = training.TrainingRequest.model_validate({**given, "settings": read_settings(overrides)})
    with progress_bar() as progress:
        model = training.train(open_store(), request, progress)
    if as_json:
        return print_json(model)
    _print_models([model])
    return say(f"To serve it by default: rxpulse models promote {model.version}")


@models.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_models(as_json)


@models.command("list")
def list_models(as_json: Json = False) -> None:
    """Every version, with its aliases and held-out accuracy."""
    from rxpulse_services.models import registry

    found = registry.list_models(open_store())
    if as_json:
        print_json({"items": found})
    else:
        _print_models(found)


@models.command()
def promote(version: str, alias: str = "production", as_json: Json = False) -> None:
    """Point an alias at a version, newer or older. Running servers switch at once."""
    from rxpulse_services.models.registry import set_alias

    store = open_store()
    model = set_alias(store, version, alias)
    answer(model, f"{alias} is now {model.version}.", as_json)
    score_waiting_reviews(store)


def _print_models(found: "list[ModelVersion]") -> None:
    rows = []
    for model in found:
        lead = model.version, " ".join(model.aliases), f"{model.manifest.data.train:,}"
        for aspect, scores in model.manifest.metrics.items():
            figures = (scores[name] for name in ("accuracy", "majority_accuracy", "binary_accuracy"))
            rows.append((*lead, aspect, f"{scores['n']:,}", *map(percent, figures)))
            lead = "", "", ""
    print_table(
        ("Version", "Aliases", "Trained on", "Aspect", "Tested on", "Accuracy", "Majority", "Binary"), rows
    )
