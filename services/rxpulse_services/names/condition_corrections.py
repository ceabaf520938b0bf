"""Correcting which condition a label stands for. Reviews keep their label, so nothing is rewritten."""

from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.fields import MAX_NAME_LENGTH
from rxpulse_services.db.blocks import next_revision
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.conditions import condition_corrections as corrections
from rxpulse_services.names.conditions import (
    Condition,
    built_in_condition,
    condition_key,
    condition_names,
    plain_label,
)


class ConditionName(BaseModel):
    name: str
    condition: str
    broader: list[str] = Field([], description="The conditions that it also counts under.")
    origin: Literal["admin", "built-in", "none"]


def show_condition(store: Store, name: str) -> ConditionName:
    with store.read() as connection:
        names = condition_names(connection)
    found = names.find(name)
    own = found or Condition(plain_label(name))
    corrected = found != built_in_condition(name) or condition_key(name) in names.corrections
    return ConditionName(
        name=name,
        condition=own.name,
        broader=list(own.broader),
        origin="admin" if corrected else "built-in" if found else "none",
    )


def list_condition_corrections(store: Store) -> list[ConditionName]:
    with store.read() as connection:
        names = connection.scalars(select(corrections.c.name).order_by(corrections.c.key)).all()
    return [show_condition(store, name) for name in names]


def correct_condition(store: Store, name: str, condition: str) -> ConditionName:
    """Count `name` as `condition`, stored reviews included. As itself, it stands alone."""
    key = condition_key(name)
    if not all(condition_key(n) and n.isprintable() and len(n) <= MAX_NAME_LENGTH for n in (name, condition)):
        raise InvalidInputError(f"A condition's name is plain words, of up to {MAX_NAME_LENGTH} characters.")
    with store.write() as connection:
        lock_corpus(connection)
        connection.execute(corrections.delete().where(corrections.c.key == key))
        names = condition_names(connection)
        found = names.find(condition) if condition_key(condition) != key else None
        target = found.name if found else plain_label(condition)
        # Whatever was counted as this name moves with it.
        followers = [other for other, was in names.corrections.items() if condition_key(was) == key]
        connection.execute(
            corrections.update().where(corrections.c.key.in_(followers)).values(condition=target)
        )
        connection.execute(corrections.insert().values(key=key, name=name, condition=target))
        next_revision(connection)
    return show_condition(store, name)


def undo_condition_correction(store: Store, name: str) -> ConditionName:
    with store.write() as connection:
        lock_corpus(connection)
        if not connection.execute(
            corrections.delete().where(corrections.c.key == condition_key(name))
        ).rowcount:
            corrected = condition_names(connection).corrections
            raise NotFoundError.among(f"{name!r} has no correction.", condition_key(name), corrected)
        next_revision(connection)
    return show_condition(store, name)
