"""What to say of a name that has no reviews. Another medicine is never offered as its spelling."""

from difflib import get_close_matches
from itertools import chain

from sqlalchemy import Connection, select

from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.db.tables.names import brands, collections
from rxpulse_services.names.classes import classes_of
from rxpulse_services.names.collections import built_in_collections
from rxpulse_services.names.ingredients import name_key, names_of, product_name
from rxpulse_services.names.mapping import look_up, stored_drugs
from rxpulse_services.names.spelling import linked_name

_MOST, _ALIKE = 5, 0.8


def unknown_name(connection: Connection, name: str) -> NotFoundError:
    drugs = set(stored_drugs(connection))
    if not drugs:
        return NotFoundError("No drug has reviews yet. Import a file or scrape a drug first.")
    found, typed = look_up(connection, name), product_name(name)
    if found.origin != "none":
        meant = "" if found.drug == typed else f" ({found.drug})"
        combinations = sorted(drug for drug in drugs if f"-{found.drug}-" in f"-{drug}-")
        return NotFoundError(f"No reviews are stored for {name!r}{meant}.", combinations[:_MOST])
    message = f"No reviews are stored for {name!r}."
    if name_key(name) in built_in_collections():
        return NotFoundError(message, [f"collection:{name_key(name)}"])
    if spelt := linked_name(typed):
        if look_up(connection, spelt).drug in drugs:
            return NotFoundError(message, [spelt])
        return NotFoundError(f"No reviews are stored for {name!r}, nor for {spelt}.")
    stored = {*connection.scalars(select(collections.c.name))}.union(*map(names_of, drugs))
    stored.update(brand for brand, drug in connection.execute(select(brands)) if drug in drugs)
    classes = {one.name.casefold(): one.name for one in {*chain.from_iterable(map(classes_of, drugs))}}
    return NotFoundError(
        message, [classes.get(one, one) for one in _resembling(typed, stored.union(classes))]
    )


def _resembling(typed: str, stored: set[str]) -> list[str]:
    """The names that it begins or misspells. Medicines share their endings, so the beginning must agree."""
    holding = (name for name in stored if typed and typed in name)
    begun = [name for name in holding if f" {typed}" in f" {name}" or f"-{typed}" in name]
    start = typed[:2]
    like = [name for name in stored if name.startswith(start) and abs(len(name) - len(typed)) < 3]
    close = get_close_matches(typed, like, _MOST, _ALIKE)
    return list(dict.fromkeys([*close, *sorted(begun, key=lambda name: (len(name), name))]))[:_MOST]
