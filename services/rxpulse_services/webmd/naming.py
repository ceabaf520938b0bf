"""Which drug a review page is about, by the page's own word."""

import re

from rxpulse_services.names.ingredients import drug_name, known_names, product_name
from rxpulse_services.names.listings import Listing
from rxpulse_services.webmd.page import ReviewPage


def title_parts(title: str) -> list[str]:
    """`Metformin (Glucophage, Glumetza, and others)` gives metformin, glucophage and glumetza."""
    lead, _, rest = title.partition("(")
    listed = re.split(r",|\band others\b", rest.rstrip(") "))
    return [product_name(name) for name in (lead, *listed) if name.strip()]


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
    if page.name.partition("(")[2][:1].islower():
        return drug_name("-".join(parts[1:]))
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
    drug, product = drug_name(name), product_name(name)
    if drug != product and product in known_names():
        return product in (*title_parts(page.name), *map(product_name, page.brands))
    return drug in {drug_of(page), *brands_of(page)}


def _components(drug: str) -> set[str]:
    return {part.strip() for part in re.split("[-/]", drug)}
