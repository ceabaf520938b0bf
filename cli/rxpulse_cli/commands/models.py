"""The model registry."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rxpulse_cli.output import Json, answer, percent, print_json, print_table, say
from rxpulse_cli.stores import analyse_if_quick, open_store

if TYPE_CHECKING:
    from rxpulse_services.models.registry import ModelVersion

app = typer.Typer()
models = typer.Typer(help="List, promote, compare, export, import and delete model versions.")
app.add_typer(models, name="models")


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
        print_models(found)


@models.command()
def promote(version: str, alias: str = "production", as_json: Json = False) -> None:
    """Point an alias at a version, newer or older. Running servers switch at once."""
    from rxpulse_services.models.registry import set_alias

    store = open_store()
    model = set_alias(store, version, alias)
    answer(model, f"{alias} is now {model.version}.", as_json)
    analyse_if_quick(store)


@models.command()
def unalias(alias: str, as_json: Json = False) -> None:
    """Remove an alias of your own."""
    from rxpulse_services.models.registry import remove_alias

    remove_alias(open_store(), alias)
    answer({"removed": alias}, f"Removed the alias {alias}.", as_json)


@models.command()
def compare(
    first: str,
    second: Annotated[str, typer.Argument()] = "production",
    on: Annotated[str | None, typer.Option(help="A collection, data set or drug.")] = None,
    as_json: Json = False,
) -> None:
    """Measure two versions on the stored reviews that neither was trained on."""
    from rxpulse_services.training.evaluation import compare_versions

    found = compare_versions(open_store(), first, second, on)
    if as_json:
        return print_json(found)
    rows = []
    for aspect, result in found.aspects.items():
        scores = list(result.metrics.values())
        figures = *(score["accuracy"] for score in scores), scores[0]["majority_accuracy"]
        rows.append(
            (
                aspect,
                f"{result.n:,}",
                *map(percent, figures),
                f"{result.p_value:.2g}",
                result.winner or "neither",
            )
        )
    print_table((f"Accuracy, {found.classes} classes", "n", *found.versions, "Majority", "p", "Better"), rows)
    return say(found.verdict)


@models.command()
def export(
    version: str,
    output: Annotated[Path, typer.Option("--output", "-o", help="A zip file.")],
    as_json: Json = False,
) -> None:
    """Write a version to one file."""
    from rxpulse_services.models.archives import export_model
    from rxpulse_services.tables.output import replacing

    with replacing(output) as draft, draft.open("wb") as file:
        written = export_model(open_store(), version, file)
    answer({"version": written, "file": output}, f"Wrote {written} to {output}.", as_json)


@models.command("import")
def import_archive(file: Path, as_json: Json = False) -> None:
    """Register an exported version. Import only models from people you trust."""
    from rxpulse_services.models.archives import import_model

    with file.open("rb") as archive:
        model = import_model(open_store(), archive)
    answer(model, f"Registered {model.version}.", as_json)


@models.command()
def delete(version: str, as_json: Json = False) -> None:
    """Remove a version that no alias points at."""
    from rxpulse_services.models.registry import delete_model

    delete_model(open_store(), version)
    answer({"deleted": version}, f"Deleted {version}.", as_json)


def print_models(found: "list[ModelVersion]") -> None:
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
