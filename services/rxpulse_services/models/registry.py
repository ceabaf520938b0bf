"""Immutable model versions, and the aliases that point at them."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field
from sqlalchemy import Connection, func, select

from rxpulse_ml.errors import DamagedModelError, InvalidInputError
from rxpulse_ml.labels import Aspect
from rxpulse_ml.manifest import SHIPPED_MODELS, Manifest, read_manifest
from rxpulse_ml.model import Model, load_model
from rxpulse_services.core.errors import ConflictError, NotFoundError
from rxpulse_services.db.bulk import upsert
from rxpulse_services.db.cache import outlast_readers
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.analysis import packed_blocks, scores
from rxpulse_services.db.tables.models import aliases, models
from rxpulse_services.db.tables.reviews import blocks, corpus
from rxpulse_services.models import copies
from rxpulse_services.models.promotion import can_be_production
from rxpulse_services.models.staging import place, staging_folder
from rxpulse_services.statistics.shares import model_errors

PRODUCTION = "production"
_PRODUCTION_ID = select(aliases.c.model_id).where(aliases.c.name == PRODUCTION).scalar_subquery()
AGGREGATE_MODEL_ID = func.coalesce(corpus.c.aggregate_model_id, _PRODUCTION_ID)


class ModelVersion(BaseModel):
    version: str
    aliases: list[str]
    shipped: bool = Field(description="Whether it came with the package.")
    manifest: Manifest


@dataclass(frozen=True)
class AggregateModel:
    id: int
    version: str
    share_error: dict[Aspect, list[float]]


def register(store: Store, staged: Path, *, shipped: bool = False) -> str:
    """Move a finished model folder into the registry. Returns its version."""
    version, manifest = read_manifest(staged)
    if not (shipped and version in model_names(store)):  # else only this machine lacked it
        copies.upload(store, staged, version)
    with store.write() as connection:
        row = {"manifest": manifest.model_dump(mode="json"), "shipped": shipped}
        connection.execute(upsert(connection, models).values(version=version, **row).on_conflict_do_nothing())
        # The files are whole before the row is committed, so no reader meets half a model.
        place(store, staged, version)
    return version


def install_shipped_models(store: Store) -> None:
    """Copy the package's models into the store, where they outlive an upgrade of the package."""
    registered = model_names(store)
    for alias, folder in SHIPPED_MODELS.items():
        version, _ = read_manifest(folder)
        if not (version in registered and store.model_folder(version).exists()):
            with staging_folder(store) as staged:
                shutil.copytree(folder, staged, copy_function=shutil.copyfile)
                register(store, staged, shipped=True)
        if registered.get(alias) != version:
            with store.read() as connection:
                follows = connection.scalar(select(aliases.c.follows_package).where(aliases.c.name == alias))
            if follows is not False:
                with store.write() as connection:
                    _point(connection, alias, _model_id(connection, version), follows_package=True)


def model_names(store: Store) -> dict[str, str]:
    """Every alias and version, each with the version it stands for."""
    with store.read() as connection:
        rows = connection.execute(select(models.c.version, aliases.c.name).outerjoin(aliases)).all()
    return {name: version for version, alias in rows for name in (version, alias) if name}


def version_of(name: str, names: dict[str, str]) -> str:
    if name not in names:
        raise NotFoundError(f"There is no model or alias {name!r}.", sorted(names)[:10])
    return names[name]


def list_models(store: Store) -> list[ModelVersion]:
    """In the order they were registered."""
    with store.read() as connection:
        pointers = connection.execute(select(aliases).order_by(aliases.c.name)).all()
        return [
            ModelVersion(
                version=row.version,
                aliases=[alias.name for alias in pointers if alias.model_id == row.id],
                shipped=row.shipped,
                manifest=row.manifest,
            )
            for row in connection.execute(select(models).order_by(models.c.id))
        ]


def get_model(store: Store, name: str) -> ModelVersion:
    version = version_of(name, model_names(store))
    return next(model for model in list_models(store) if model.version == version)


def load_version(store: Store, version: str) -> Model:
    model = load_model(copies.local_folder(store, version))
    if model.version != version:
        raise DamagedModelError(version, "its manifest was changed")
    return model


def set_alias(store: Store, name: str, alias: str = PRODUCTION) -> ModelVersion:
    """Point an alias at a version. When this returns, every API process answers with it."""
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", alias):
        raise InvalidInputError("An alias is up to 40 lower-case letters, digits and underscores.")
    version = version_of(name, model_names(store))
    try:
        manifest = load_version(store, version).manifest
    except DamagedModelError as error:
        raise ConflictError(str(error)) from None
    if alias == PRODUCTION and not can_be_production(manifest):
        raise ConflictError(
            f"{version} cannot be {PRODUCTION}, which must give three-class satisfaction. "
            "Train one that does, or use another alias."
        )
    with store.write() as connection:
        _point(connection, alias, _model_id(connection, version), follows_package=False)
    outlast_readers()
    return get_model(store, version)


def previous_production(store: Store) -> str | None:
    """The version that a rollback would return to. After one, there is none."""
    with store.read() as connection:
        version: str | None = connection.scalar(
            select(aliases.c.previous_version).where(aliases.c.name == PRODUCTION)
        )
    return version


def remove_alias(store: Store, alias: str) -> None:
    if alias in SHIPPED_MODELS:
        raise ConflictError(f"The alias {alias} must always exist. Point it at another version instead.")
    with store.write() as connection:
        if not connection.execute(aliases.delete().where(aliases.c.name == alias)).rowcount:
            raise NotFoundError(f"There is no alias {alias!r}.")
    outlast_readers()


def delete_model(store: Store, name: str) -> None:
    """Remove a version with its files and scores."""
    model = get_model(store, name)
    version = model.version
    with store.write() as connection:
        lock_corpus(connection)
        model_id = _model_id(connection, version)
        if pointers := connection.scalars(select(aliases.c.name).where(aliases.c.model_id == model_id)).all():
            raise ConflictError(f"{version} is in use as {' and '.join(pointers)}. Move the alias first.")
        if aggregate_model(connection).id == model_id:
            raise ConflictError(f"Aggregates use {version} until rescoring ends. Delete it then.")
        if version in (read_manifest(folder)[0] for folder in SHIPPED_MODELS.values()):
            raise ConflictError(f"{version} is part of the package, and would come back at the next start.")
        forget_scores(connection, [model_id])
        connection.execute(models.delete().where(models.c.id == model_id))
    outlast_readers()
    shutil.rmtree(store.model_folder(version), ignore_errors=True)
    copies.delete_uploaded(store, model.manifest, version)


def forget_scores(connection: Connection, model_ids: Sequence[int]) -> None:
    """Needs the corpus lock."""
    for table in (scores, packed_blocks):
        connection.execute(table.delete().where(table.c.model_id.in_(model_ids)))
    for model_id in model_ids:
        connection.execute(
            blocks.update().where(blocks.c.analysed_by.startswith(f"{model_id} ")).values(analysed_by=None)
        )


def aggregate_model(connection: Connection) -> AggregateModel:
    """The last production version to have scored every review; in a new store, the present one."""
    chosen = select(AGGREGATE_MODEL_ID).scalar_subquery()
    row = connection.execute(select(models).where(models.c.id == chosen)).one()
    errors = {
        aspect: model_errors(measured, row.manifest["metrics"][aspect]["n"])
        for aspect, measured in row.manifest["share_error"].items()
    }
    return AggregateModel(row.id, row.version, errors)


def _model_id(connection: Connection, version: str) -> int:
    return int(connection.execute(select(models.c.id).where(models.c.version == version)).scalar_one())


def _point(connection: Connection, alias: str, model_id: int, *, follows_package: bool) -> None:
    target = {"model_id": model_id, "follows_package": follows_package}
    statement = upsert(connection, aliases).values(name=alias, **target)
    held = select(models.c.version, aliases.c.previous_version).join(aliases)
    leaving = connection.execute(held.where(aliases.c.name == alias, models.c.id != model_id)).first()
    previous: dict[str, str | None] = {}
    if leaving:
        arriving = connection.scalar(select(models.c.version).where(models.c.id == model_id))
        # A rollback rejects the version that it leaves, which is then nothing to roll back to.
        previous["previous_version"] = None if arriving == leaving.previous_version else leaving.version
    connection.execute(statement.on_conflict_do_update(index_elements=["name"], set_=target | previous))
