"""Named lists of drugs, which serve as data sets and as lists to track."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, select, true

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import ConflictError, NotFoundError
from rxpulse_services.db.bulk import upsert
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.names import collections
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.names.mapping import corrections

MAX_DRUGS = 2000


class Collection(BaseModel):
    name: str
    drugs: list[str]
    built_in: bool = False
    description: str | None = Field(None, description="Only a built-in one has this.")


@cache
def built_in_collections() -> dict[str, Collection]:
    text = (Path(__file__).parent / "collections.txt").read_text("utf-8")
    return {
        name: Collection(
            name=name,
            drugs=sorted(map(name_key, drugs.split(","))),
            built_in=True,
            description=f"{description}. A reconstruction of paper 1's unpublished list.",
        )
        for name, description, drugs in re.findall(r"^\[(\w+)\] (.*)\n([^\[]+)", text, re.MULTILINE)
    }


def list_collections(store: Store) -> list[Collection]:
    with store.read() as connection:
        own = _stored(connection, true())
    return sorted([*built_in_collections().values(), *own], key=lambda collection: collection.name)


def get_collection(store: Store, name: str) -> Collection:
    known = {collection.name: collection for collection in list_collections(store)}
    if name_key(name) not in known:
        raise NotFoundError(f"There is no collection {name!r}.", list(known)[:10])
    return known[name_key(name)]


def find_collection(connection: Connection, name: str) -> Collection | None:
    own = _stored(connection, collections.c.name == name_key(name))
    return own[0] if own else built_in_collections().get(name_key(name))


def save_collection(store: Store, name: str, drugs: Sequence[str]) -> Collection:
    """Create or replace one of the user's own."""
    name = _own_name(name)
    members = sorted(set(map(name_key, drugs)) - {""})
    if not re.fullmatch(r"\w[\w .-]{0,59}", name) or not 0 < len(members) <= MAX_DRUGS:
        raise InvalidInputError(
            f"A collection needs a short name of letters and digits, and 1 to {MAX_DRUGS:,} drugs."
        )
    with store.write() as connection:
        statement = upsert(connection, collections).values(name=name, drugs=members)
        connection.execute(statement.on_conflict_do_update(index_elements=["name"], set_={"drugs": members}))
    return get_collection(store, name)


def delete_collection(store: Store, name: str) -> None:
    """Its drugs stay tracked, and their reviews stay."""
    found = get_collection(store, _own_name(name))
    with store.write() as connection:
        connection.execute(collections.delete().where(collections.c.name == found.name))


def _stored(connection: Connection, wanted: ColumnElement[bool]) -> list[Collection]:
    """Members are stored as typed and shown as corrected, so they follow a correction both ways."""
    rows = connection.execute(select(collections).where(wanted)).all()
    corrected = corrections(connection) if rows else {}
    return [Collection(name=name, drugs=sorted({corrected.get(d, d) for d in drugs})) for name, drugs in rows]


def _own_name(name: str) -> str:
    if name_key(name) in built_in_collections():
        raise ConflictError(f"{name_key(name)} is built in and cannot be changed. Choose another name.")
    return name_key(name)
