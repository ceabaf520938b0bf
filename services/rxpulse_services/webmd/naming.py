"""Which drug a review page is about, by the page's own word."""

import re
from itertools import chain

from rxpulse_services.names.brands import brand_names, is_generic
from rxpulse_services.names.ingredients import drug_name, known_names, title_parts, title_sides
from rxpulse_services.names.listings import Listing
from rxpulse_services.webmd.page import ReviewPage


def drug_of(page: ReviewPage) -> str:
    """The ingredient, or all of them joined: a combination is never filed under one of its parts."""
    parts = [drug_name(part) for part in title_parts(page.name)]
    ingredients = list(dict.fromkeys(map(drug_name, page.ingredients)))
    if ingredients:
        # The title has the whole combination even where the list of ingredients does not.
        whole = [part for part in parts if set(ingredients) <= _components(part)]
        return max(whole, key=len) if whole else drug_name("-".join(ingredients))
    if parts[0] in known_names():
        return parts[0]
    # WebMD writes the ingredients that follow a brand in lower case.
    inside = title_sides(page.name)[1]
    if inside and inside[0][0].islower():
        return drug_name("-".join(map(drug_name, inside)))
    return parts[0]


def listing_of(page: ReviewPage, place: str) -> Listing:
    """With the drug in the key, an address that turns to another product starts afresh."""
    return Listing(f"webmd:{place}:{drug_of(page)}", page.name, drug_of(page))


def brands_of(page: ReviewPage) -> set[str]:
    """The page's other names for its drug."""
    drug = drug_of(page)
    names = set(map(drug_name, (*title_parts(page.name), *page.brands)))
    # A combination's title may list its parts, and they are drugs of their own.
    return names - {drug, *_components(drug), *map(drug_name, page.ingredients)}


def is_about(page: ReviewPage, name: str) -> bool:
    """An ingredient is matched by all its products, and a brand only by a page that names it."""
    drug = drug_name(name)
    if not is_generic(name, drug):
        named = (brand_names(part, drug_of(page)) for part in (*title_parts(page.name), *page.brands))
        return not set(brand_names(name, drug)).isdisjoint(chain.from_iterable(named))
    return drug in {drug_of(page), *brands_of(page)}


def _components(drug: str) -> set[str]:
    return {part.strip() for part in re.split("[-/]", drug)}
