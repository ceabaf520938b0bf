"""How a product is taken, as far as its name says."""

import re

from rxpulse_services.names.ingredients import name_key

_WORDS = {
    "eye": "opht ophthalmic eye",
    "ear": "otic ear",
    "nasal": "nasl nasal",
    "inhaled": "inhl inhalation inhaler",
    "vaginal": "vagl vaginal",
    "rectal": "rect rectal suppository",
    "intrauterine": "utrn intrauterine",
    "implant": "impl implant sdrm",
    "transdermal": "td transdermal patch",
    "topical": "top topical",
    "injected": "iv inj injection injectable subq subcutaneous im intramuscular intravenous",
    "oral": "oral tablet tablets capsule capsules bucl buccal sl sublingual",
}

ROUTES = tuple(_WORDS)


def route_of(product: str) -> str | None:
    """The first word is the name itself. Narrow routes come first, since a tablet may be vaginal."""
    words = set(re.findall(r"[a-z]+", name_key(product).partition(" ")[2]))
    return next((route for route, marks in _WORDS.items() if words.intersection(marks.split())), None)
