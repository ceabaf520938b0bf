"""The names that lead to a side effect's page."""

from urllib.parse import quote

from rxpulse_ml.side_effects.vocabulary import concepts, groups, synonyms
from rxpulse_services.names.ingredients import name_key


def terms_containing(part: str) -> list[str]:
    """Groups, concepts and synonyms."""
    key = name_key(part)
    return [term for term in dict.fromkeys([*groups(), *concepts(), *synonyms()]) if key in term]


def term_path(term: str) -> str:
    return f"/side-effects/{quote(name_key(term), safe='')}"
