"""Listing the classes that have reviews."""

from collections import defaultdict
from contextlib import suppress

from pydantic import BaseModel, Field

from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.paging import DEFAULT_LIMIT, Page, page_by_name
from rxpulse_services.db.store import Store
from rxpulse_services.names.classes import DrugClass, find_class
from rxpulse_services.names.collections import list_collections
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.names.lookup import class_names, classes_by_drug, find_subject


class ListedClass(BaseModel):
    name: str
    drugs: list[str] = Field(description="Its members that have reviews.")
    synonyms: list[str]
    built_in: bool = Field(description="False for a collection of your own.")


def list_classes(
    store: Store, q: str = "", limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> Page[ListedClass]:
    """In alphabetical order, where the name, a synonym or a member contains `q`."""
    own = [collection.name for collection in list_collections(store) if not collection.built_in]
    members: dict[DrugClass, list[str]] = defaultdict(list)
    with store.read() as connection:
        for drug, classes in sorted(classes_by_drug(connection).items()):
            for one in classes:
                members[one].append(drug)
        found = [
            ListedClass(name=name, drugs=members[one], synonyms=list(one.synonyms), built_in=True)
            for one, name in zip(members, class_names(connection, members), strict=True)
        ]
        for name in own:
            with suppress(NotFoundError):
                subject = find_subject(connection, f"collection:{name}")
                found.append(
                    ListedClass(name=subject.name, drugs=list(subject.drugs), synonyms=[], built_in=False)
                )
    part, meant = name_key(q), find_class(q)
    found = [
        one
        for one in found
        if any(part in name_key(name) for name in (one.name, *one.synonyms, *one.drugs))
        or (meant and one.name == meant.name)
    ]
    return page_by_name(found, lambda one: name_key(one.name), limit, cursor)
