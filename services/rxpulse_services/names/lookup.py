"""From a name to its subject. What you name is what you get."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, or_, select

from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.bulk import is_one_of
from rxpulse_services.db.tables.names import collections, listings
from rxpulse_services.names.brands import (
    brand_names,
    brands_of,
    is_generic,
    is_listed_under,
    shares_generic_page,
)
from rxpulse_services.names.built_in import loosely
from rxpulse_services.names.classes import DrugClass, classes_of, find_class
from rxpulse_services.names.collections import built_in_collections, find_collection
from rxpulse_services.names.ingredients import drug_name, is_known, name_key, product_name
from rxpulse_services.names.mapping import corrections, look_up, resolve, stored_drugs
from rxpulse_services.names.subjects import Kind, RelatedSubject, Subject
from rxpulse_services.names.unknown import unknown_name


class _Listed(NamedTuple):
    id: int
    name: str
    drug: str


def find_subject(connection: Connection, name: str) -> Subject:
    """A prefix such as `class:` or `collection:` says which is meant where two subjects have one name."""
    prefix, _, rest = name_key(name).partition(":")
    finders = [_PREFIXED[prefix]] if prefix in _PREFIXED else [_drug, _own_collection, _class]
    for finder in finders:
        if subject := finder(connection, rest.strip() if prefix in _PREFIXED else name):
            return replace(subject, related=_related(connection, subject))
    raise unknown_name(connection, name)


def classes_by_drug(connection: Connection) -> dict[str, tuple[DrugClass, ...]]:
    """For each drug that has listings. One in no class takes the classes of the drugs renamed to it."""
    found = {drug: classes_of(drug) for drug in stored_drugs(connection)}
    for name, drug in corrections(connection).items():
        if drug in found and not found[drug]:
            found[drug] = classes_of(name)
    return found


def class_names(connection: Connection, classes: Collection[DrugClass]) -> list[str]:
    """With the prefix, where a drug or a user's collection has taken the name."""
    keys = [name_key(one.name) for one in classes]
    taken = {row.drug for row in _of_drugs(connection, keys)}
    taken.update(connection.scalars(select(collections.c.name).where(collections.c.name.in_(keys))))
    return [
        f"class:{one.name}" if key in taken or is_known(drug_name(key)) else one.name
        for one, key in zip(classes, keys, strict=True)
    ]


def _members(connection: Connection, drug_class: DrugClass) -> list[_Listed]:
    drugs = [drug for drug, classes in classes_by_drug(connection).items() if drug_class in classes]
    return _of_drugs(connection, drugs)


def _drug(connection: Connection, name: str) -> Subject | None:
    """A stored drug's own name always means that drug, since links are made of it."""
    if own := _listed(connection, listings.c.drug == name_key(name)):
        return _subject("ingredient", own[0].drug, own)
    alike = _alike(connection, name)
    found = _brand(connection, name, alike) or _ingredient(connection, name, alike)
    if found and found.kind == "ingredient" and not is_generic(name, found.name):
        brand = product_name(name, release=True)
        note = f"No review is listed under {brand}, so this answers for its ingredient, {found.name}."
        return replace(found, note=note)
    return found


def _ingredient(connection: Connection, name: str, alike: list[_Listed]) -> Subject | None:
    drug = look_up(connection, name).drug
    rows = _listed(connection, listings.c.drug == drug)
    if not rows:
        # A page's title or a file's row may be all that ties a name to its drug.
        named = [row.drug for row in alike if name_key(row.name) == name_key(name)]
        rows = _listed(connection, listings.c.drug == named[0]) if named else []
    return _subject("ingredient", rows[0].drug, rows) if rows else None


def _brand(connection: Connection, name: str, alike: list[_Listed]) -> Subject | None:
    drug = drug_name(name)
    asked, *broader = brand_names(name, drug)
    # Monistat 1 must not answer for Monistat 7, which is another drug.
    same = [row for row in alike if drug_name(row.name) == drug] if broader else []
    for brand, among in ((asked, alike), *((brand, same) for brand in broader)):
        if rows := [row for row in among if is_listed_under(brand, row.name, row.drug)]:
            notes = (
                [] if brand == asked else [f"No review is listed under {asked}, so this answers for {brand}."]
            )
            shared = (row for row in rows if shares_generic_page(row.name, row.drug))
            notes += [f"The page {row.name} also holds the reviews of generic {row.drug}." for row in shared]
            taken = _listed(connection, listings.c.drug == brand)
            return _subject(
                "brand", f"brand:{brand}" if taken else brand, rows, " ".join(dict.fromkeys(notes))
            )
    return None


def _class(connection: Connection, name: str) -> Subject | None:
    # Amphetamine without reviews must not answer for the amphetamines.
    return None if is_known(drug_name(name)) else _named_class(connection, name)


def _named_class(connection: Connection, name: str) -> Subject | None:
    if not (found := find_class(name)):
        return None
    if not (rows := _members(connection, found)):
        raise NotFoundError(f"No drug of the class {found.name} has reviews yet. Import or scrape some.")
    return _subject("class", class_names(connection, [found])[0], rows)


def _own_collection(connection: Connection, name: str) -> Subject | None:
    """The built-in ones are named after conditions, so they need their prefix."""
    return None if name_key(name) in built_in_collections() else _collection(connection, name)


def _collection(connection: Connection, name: str) -> Subject | None:
    if not (found := find_collection(connection, name)):
        return None
    resolved = resolve(connection, [(member, drug_name(member)) for member in found.drugs])
    plain = {
        one.name: one.drug for one in resolved if one.origin != "none" and is_generic(one.name, one.drug)
    }
    rows, notes = _of_drugs(connection, plain.values()), list[str]()
    for member in found.drugs:
        if member in plain:
            continue
        if own := _drug(connection, member):
            rows += _listed(connection, is_one_of(connection, listings.c.id, own.listings))
            notes += filter(None, [own.note])
        elif drug_class := find_class(member):
            rows += _members(connection, drug_class)
    if not rows:
        raise NotFoundError(f"No drug of the collection {found.name} has reviews yet. Import or scrape some.")
    taken = found.built_in or _drug(connection, found.name)
    return _subject("class", f"collection:{found.name}" if taken else found.name, rows, " ".join(notes))


_PREFIXED: dict[str, Callable[[Connection, str], Subject | None]] = {
    "brand": lambda connection, name: _brand(connection, name, _alike(connection, name)),
    "ingredient": lambda connection, name: _ingredient(connection, name, _alike(connection, name)),
    "class": _named_class,
    "collection": _collection,
}


def _subject(kind: Kind, name: str, rows: Sequence[_Listed], note: str | None = None) -> Subject:
    drugs = tuple(sorted({row.drug for row in rows}))
    return Subject(name, {row.id: row.name for row in sorted(rows)}, kind, drugs, note or None)


def _related(connection: Connection, subject: Subject) -> list[RelatedSubject]:
    related = [
        RelatedSubject.of("ingredient", drug) for drug in subject.drugs if subject.kind != "ingredient"
    ]
    if subject.kind == "class":
        return related
    rows = _of_drugs(connection, subject.drugs)
    brands = sorted({names[-1] for row in rows for names in brands_of(row.name, row.drug)})
    taken = {row.drug for row in _of_drugs(connection, brands)}
    addresses = (f"brand:{brand}" if brand in taken else brand for brand in brands)
    related += [RelatedSubject.of("brand", brand) for brand in addresses if brand != subject.name]
    classes = dict.fromkeys(one for drug in subject.drugs for one in classes_of(drug))
    return related + [RelatedSubject.of("class", name) for name in class_names(connection, classes)]


def _alike(connection: Connection, name: str) -> list[_Listed]:
    """The listings that may go by this name. SQLite lowers ASCII only, but a product's key is folded."""
    word = loosely(name_key(name).partition("'")[0]).replace(",", " ").partition(" ")[0]
    columns = (listings.c.key, func.lower(listings.c.name))
    return (
        _listed(connection, or_(*(column.contains(word, autoescape=True) for column in columns)))
        if word
        else []
    )


def _of_drugs(connection: Connection, drugs: Collection[str]) -> list[_Listed]:
    return _listed(connection, is_one_of(connection, listings.c.drug, drugs)) if drugs else []


def _listed(connection: Connection, wanted: ColumnElement[bool]) -> list[_Listed]:
    query = select(listings.c.id, listings.c.name, listings.c.drug).where(listings.c.drug != "", wanted)
    return [_Listed(*row) for row in connection.execute(query)]
