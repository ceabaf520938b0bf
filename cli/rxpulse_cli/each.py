"""Commands that take several inputs: one that fails does not stop the rest."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from rxpulse_cli.output import print_json, progress_bar, say
from rxpulse_ml.errors import RxPulseError
from rxpulse_ml.progress import Progress
from rxpulse_services.core.errors import BlockedError
from rxpulse_services.core.questions import worded

T = TypeVar("T")


def for_each(
    inputs: Sequence[str],
    work: Callable[[str, Progress], T],
    describe: Callable[[T], str],
    totals: Sequence[str],
    as_json: bool,
) -> bool:
    """Report on each input as it ends; as JSON, report the `totals` and all items. True if none failed."""
    from pydantic_core import to_jsonable_python

    items: list[dict[str, Any]] = []
    blocked = False
    for name in inputs:
        try:
            if blocked:
                raise BlockedError("Not tried, because WebMD has blocked this client.")
            with progress_bar() as progress:
                result = work(name, progress)
        except RxPulseError as error:
            blocked = isinstance(error, BlockedError)
            items.append({"input": name, "error": (message := worded(error, "command"))})
            say(f"Error: {name}: {message}", error=True)
        else:
            items.append({"input": name, **to_jsonable_python(result)})
            if not as_json:
                say(f"{name}: {describe(result)}")
    if as_json:
        print_json({**{total: sum(item.get(total, 0) for item in items) for total in totals}, "items": items})
    return not any("error" in item for item in items)
