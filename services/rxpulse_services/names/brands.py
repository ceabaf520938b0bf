"""The brands that a listing's name states."""

import re
from functools import lru_cache

from rxpulse_services.names.built_in import built_in_names, loosely
from rxpulse_services.names.ingredients import (
    drug_name,
    drug_of_ingredients,
    known_name,
    known_names,
    product_name,
    shortenings,
    title_sides,
)
from rxpulse_services.names.spelling import english_words


@lru_cache(maxsize=20_000)
def brands_of(listing: str, drug: str) -> tuple[tuple[str, ...], ...]:
    """Each brand's names, narrowest first: `Effexor XR Oral` is listed under effexor xr and effexor."""
    lead, inside = _sides(listing, drug)
    if shares_generic_page(listing, drug):
        lead = [name for name in inside if _is_brand_in_brackets(name, drug)]
    return tuple(brand_names(name, drug) for name in lead if not is_generic(name, drug))


def brand_of(listing: str, drug: str) -> str | None:
    """What the listing counts as in a breakdown by brand."""
    return ", ".join(dict.fromkeys(names[-1] for names in brands_of(listing, drug))) or None


def common_brands(drug: str) -> list[str]:
    """The drug's brands in the curated table, best known first, without their variants."""
    table = built_in_names()
    own = [name for name, owner in table.drugs.items() if owner == drug and name in table.curated]
    return [name for name in own if name in table.brands and len(brand_names(name, drug)) == 1]


def is_listed_under(brand: str, listing: str, drug: str) -> bool:
    return any(loosely(brand) == loosely(name) for names in brands_of(listing, drug) for name in names)


def shares_generic_page(listing: str, drug: str) -> bool:
    """A page such as `Sertraline (Zoloft)` does not tell the brand's reviews from the generic's."""
    lead, inside = _sides(listing, drug)
    return bool(inside) and all(is_generic(name, drug) for name in lead)


def brand_names(product: str, drug: str) -> tuple[str, ...]:
    """The name without strength and form, then each beginning of it that is a brand of the same drug."""
    whole, spellings = product_name(product, release=True), built_in_names().spellings
    same, shorter = {drug, drug_name(whole)}, set(shortenings(whole))
    names = [whole]
    for gap in reversed([*re.finditer("[ -]", whole)]):
        start = whole[: gap.start()]
        known = spellings.get(loosely(start))
        if (known_names()[known] in same if known else start in shorter) and not is_generic(start, drug):
            names.append(start)
    return tuple(spellings.get(loosely(name), name) for name in names)


def is_generic(name: str, drug: str) -> bool:
    """Whether the name is that of the ingredients, rather than a brand."""
    if drug in shortenings(name):
        return True
    if known := known_name(name):
        return known not in built_in_names().brands
    return drug_of_ingredients(re.sub("[/+-]| and ", ";", product_name(name))) == drug


def _sides(listing: str, drug: str) -> tuple[list[str], list[str]]:
    """The brackets of `Heparin (porcine)` are part of one name."""
    return ([listing], []) if known_name(listing) or product_name(listing) == drug else title_sides(listing)


def _is_brand_in_brackets(name: str, drug: str) -> bool:
    """Brackets also hold ingredients, which WebMD writes in lower case, and remarks."""
    if known_name(name):
        return drug_name(name) == drug
    return name[:1].isupper() and not english_words().issuperset(product_name(name).split())
