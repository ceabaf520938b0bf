"""What a caller's word for a kind of finding, or for one of its values, stands for."""

from collections.abc import Collection

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.readers.base import Kind
from rxpulse_services.readers.catalog import kinds


def kind_named(word: str) -> Kind:
    if (name := _joined(word)) not in kinds():
        raise InvalidInputError(f"{word!r} is no kind of finding. Use one of: {', '.join(kinds())}.")
    return kinds()[name]


def values_named(kind: Kind, word: str, stored: Collection[str] = ()) -> Collection[str]:
    """A `stored` value that today's reader no longer knows still stands for itself."""
    if not kind.meaning:
        if found := [name for name in (name_key(word), _joined(word)) if name in (*kind.values(), *stored)]:
            return found[:1]
        raise InvalidInputError(f"{word!r} is no {kind.name}. Use one of: {', '.join(kind.values())}.")
    try:
        return kind.meaning(word)
    except NotFoundError:
        if name_key(word) in stored:
            return [name_key(word)]
        raise


def _joined(word: str) -> str:
    return name_key(word).replace(" ", "_").replace("-", "_")
