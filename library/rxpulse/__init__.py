"""What patients say about a drug.

import rxpulse

store = rxpulse.open()
store.import_file("reviews.csv")
store.side_effects("lisinopril", sex="female").to_pandas()
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rxpulse_services import __version__

if TYPE_CHECKING:
    from rxpulse.store import Store, open
    from rxpulse.table import Table
    from rxpulse.texts import analyse
    from rxpulse_ml.errors import InvalidInputError, RxPulseError
    from rxpulse_services.core.errors import NotFoundError

__all__ = [
    "InvalidInputError",
    "NotFoundError",
    "RxPulseError",
    "Store",
    "Table",
    "__version__",
    "analyse",
    "open",
]

# Imported on first use, since together they take most of a second.
_HOMES = {
    "Store": "rxpulse.store",
    "open": "rxpulse.store",
    "Table": "rxpulse.table",
    "analyse": "rxpulse.texts",
    "InvalidInputError": "rxpulse_ml.errors",
    "RxPulseError": "rxpulse_ml.errors",
    "NotFoundError": "rxpulse_services.core.errors",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # a type checker would accept any name

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'rxpulse' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
