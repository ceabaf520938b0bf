"""Which drug a name stands for in this store: an admin's word, the built-in table, a page's, the FDA's."""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Connection, select

from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.bulk import is_one_of, upsert
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.names import brands, drug_names, listings
from rxpulse_services.names.built_in import built_in_version
from rxpulse_services.names.ingredients import drug_name, is_known, known_names, name_key, shortenings
from rxpulse_services.names.moving import Move, move_listings

Origin = Literal["admin", "built-in", "page", "fda", "none"]


class DrugName(BaseModel):
    name: str
    drug: str
    origin: Origin


def resolve(connection: Connection, stated: Collection[tuple[str, str]]) -> list[DrugName]:
    """For each product name, with the drug that the name itself or its page states."""
    spellings = [[name_key(name), *shortenings(name)] for name, _ in stated]
    own = {drug for _, drug in stated}
    pages = dict(
        connection.execute(
            select(brands.c.name, brands.c.drug).where(is_one_of(connection, brands.c.name, own))
        ).all()
    )
    wanted = is_one_of(connection, drug_names.c.name, own.union(*spellings))
    fda = select(drug_names.c.name, drug_names.c.drug).where(drug_names.c.origin == "fda", wanted)
    listed, corrected = dict(connection.execute(fda).all()), corrections(connection)
    resolved = []
    for (name, drug), spelled in zip(stated, spellings, strict=True):
        origin: Origin = "built-in" if is_known(drug) else "none"
        if origin == "none" and drug in pages:
            drug, origin = _renamed(pages[drug]), "page"
        elif origin == "none" and (found := _first(listed, [*spelled, drug])):
            drug, origin = _renamed(found), "fda"
        # A correction of a drug's own name takes its brands along.
        if found := _first(corrected, [*spelled, drug]):
            drug, origin = found, "admin"
        resolved.append(DrugName(name=name, drug=drug, origin=origin))
    return resolved


def look_up(connection: Connection, name: str) -> DrugName:
    """The drug that an ingredient, brand or product name stands for, whether or not it has reviews."""
    return resolve(connection, [(name, drug_name(name))])[0]


def show_name(store: Store, name: str) -> DrugName:
    with store.read() as connection:
        return look_up(connection, name)


def list_corrections(store: Store) -> list[DrugName]:
    with store.read() as connection:
        return [DrugName(name=n, drug=d, origin="admin") for n, d in sorted(corrections(connection).items())]


def correct_name(store: Store, name: str, drug: str) -> DrugName:
    """File `name` under `drug` from now on, stored reviews included. Under itself, it stands alone."""
    key = name_key(name)
    with store.write() as connection:
        lock_corpus(connection)
        _drop_correction(connection, key)
        target = key if name_key(drug) == key else look_up(connection, drug).drug
        connection.execute(drug_names.insert().values(origin="admin", name=key, drug=target))
        if target != key:  # whatever was filed under this name moves with it
            follows = drug_names.c.origin == "admin", drug_names.c.drug == key
            connection.execute(drug_names.update().where(*follows).values(drug=target))
        remap(connection)
    return DrugName(name=name, drug=target, origin="admin")


def undo_correction(store: Store, name: str) -> None:
    with store.write() as connection:
        lock_corpus(connection)
        if not _drop_correction(connection, name_key(name)):
            raise NotFoundError.among(f"{name!r} has no correction.", name_key(name), corrections(connection))
        remap(connection)


def learn_brands(connection: Connection, names: Iterable[str], drug: str) -> None:
    """File a page's brands under their ingredient from now on. Needs the corpus lock."""
    # The built-in table outranks a page, whose title may list anything.
    rows = [{"name": name, "drug": drug} for name in {*map(drug_name, names)} - {drug, *known_names()}]
    statement = upsert(connection, brands).values(rows).on_conflict_do_nothing().returning(brands.c.name)
    if rows and connection.execute(statement).all():
        remap(connection)


def adopt_built_in_names(store: Store) -> None:
    """File the listings afresh that other built-in tables than this install's have filed."""
    stale = listings.c.stated_drug.is_not(None), listings.c.names_version.is_distinct_from(built_in_version())
    with store.read() as connection:
        if not connection.execute(select(listings.c.id).where(*stale).limit(1)).first():
            return
    with store.write() as connection:
        lock_corpus(connection)
        keys = set(connection.scalars(select(listings.c.key)))
        for row in connection.execute(select(listings).where(*stale)).all():
            by_name = row.key == product_key(row.name)
            drug = drug_name(row.name) if by_name else _renamed(row.stated_drug)
            if drug != row.stated_drug:
                # A page's key ends with its drug, and must still be found by the next scrape.
                key = f"{row.key.removesuffix(row.stated_drug)}{drug}"
                key = key if row.key.startswith("webmd:") and key not in keys else row.key
                keys.add(key)
                connection.execute(
                    listings.update().where(listings.c.id == row.id).values(stated_drug=drug, key=key)
                )
        connection.execute(listings.update().where(*stale).values(names_version=built_in_version()))
        remap(connection)


def product_key(name: str) -> str:
    return f"product:{name_key(name)}"


def remap(connection: Connection) -> int:
    """Bring every listing in line with the names. Returns how many moved. Needs the corpus lock."""
    rows = connection.execute(select(listings).where(listings.c.stated_drug.is_not(None))).all()
    found = resolve(connection, [(row.name, row.stated_drug) for row in rows])
    moves = [Move(row.id, row.drug, n.drug) for row, n in zip(rows, found, strict=True) if row.drug != n.drug]
    if moves:
        move_listings(connection, moves)
    return len(moves)


def corrections(connection: Connection) -> dict[str, str]:
    query = select(drug_names.c.name, drug_names.c.drug).where(drug_names.c.origin == "admin")
    corrected = dict(connection.execute(query).all())
    return {name: drug if drug in corrected else _renamed(drug) for name, drug in corrected.items()}


def stored_drugs(connection: Connection) -> list[str]:
    query = select(listings.c.drug).where(listings.c.drug != "").distinct()
    return list(connection.scalars(query).all())


def _renamed(drug: str) -> str:
    """A name that was stored as a drug's may be a brand or a synonym in a later built-in table."""
    return known if is_known(known := drug_name(drug)) else drug


def _drop_correction(connection: Connection, key: str) -> bool:
    dropped = drug_names.delete().where(drug_names.c.origin == "admin", drug_names.c.name == key)
    return bool(connection.execute(dropped).rowcount)


def _first(table: Mapping[str, str], names: Iterable[str]) -> str | None:
    return next((table[name] for name in names if name in table), None)
