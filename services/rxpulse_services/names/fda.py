"""Loading the Products table of Drugs@FDA, for brands that the built-in table lacks."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.fields import MAX_NAME_LENGTH
from rxpulse_services.db.bulk import insert_rows
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.names import drug_names
from rxpulse_services.names.ingredients import drug_of_ingredients, name_key
from rxpulse_services.names.mapping import remap
from rxpulse_services.tables.base import NoHeaderError
from rxpulse_services.tables.opening import open_table

_HEADINGS = ("drugname", "activeingredient")
_WRONG_FILE = "This is not the FDA's Products table, which has the columns DrugName and ActiveIngredient."


class FdaNames(BaseModel):
    names: int
    ambiguous: int = Field(description="Names sold with different ingredients, which are left out.")
    unreadable_rows: int
    listings_moved: int


def load_fda_names(store: Store, path: Path) -> FdaNames:
    """Replaces the names of an earlier load."""
    try:
        table = open_table(path, _find_header)
    except NoHeaderError:  # its advice is for files of reviews
        raise InvalidInputError(_WRONG_FILE) from None
    headings = list(map(_heading, table.header))
    drugs, unreadable, places = defaultdict(set), 0, [headings.index(heading) for heading in _HEADINGS]
    for row in table:
        name, ingredients = (name_key(row.cells[place]) for place in places)
        if row.fault or not (name and ingredients) or not (name + ingredients).isprintable():
            unreadable += 1
        elif len(drug := drug_of_ingredients(ingredients)) <= MAX_NAME_LENGTH >= len(name):
            drugs[name].add(drug)
    if not drugs:
        raise InvalidInputError("The file lists no product. Download the FDA's Products table again.")
    rows = [("fda", name, min(found)) for name, found in drugs.items() if len(found) == 1]
    with store.write() as connection:
        lock_corpus(connection)
        connection.execute(drug_names.delete().where(drug_names.c.origin == "fda"))
        insert_rows(connection, drug_names, ("origin", "name", "drug"), rows)
        moved = remap(connection)
    return FdaNames(
        names=len(rows), ambiguous=len(drugs) - len(rows), unreadable_rows=unreadable, listings_moved=moved
    )


def _find_header(rows: Sequence[Sequence[str]]) -> int | None:
    return next((place for place, row in enumerate(rows) if {*_HEADINGS} <= {*map(_heading, row)}), None)


def _heading(cell: str) -> str:
    return "".join(filter(str.isalnum, cell.casefold()))
