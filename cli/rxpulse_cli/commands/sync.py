"""Pushing reviews under another system's ids, and following changes."""

import json
import sys
from collections import Counter
from typing import Annotated, Any

import typer

from rxpulse_cli.output import Json, print_json, say
from rxpulse_cli.stores import analyse_if_quick, catch_up, open_store
from rxpulse_ml.errors import InvalidInputError

app = typer.Typer()

_REJECTIONS_SHOWN = 20


@app.command()
def push(
    source: Annotated[str, typer.Argument(help="A name for the system that the ids belong to.")],
    file: Annotated[
        typer.FileBinaryRead, typer.Argument(help="JSON or JSON Lines, or - to read standard input.")
    ],
    as_json: Json = False,
) -> None:
    """Add or replace reviews under your own ids. If any is rejected, the others are stored and it fails."""
    from rxpulse_services.reviews.pushing import push_reviews

    items, store = _items(file.read()), open_store()
    results = push_reviews(store, source, items)
    rejected = [(place, one) for place, one in enumerate(results, 1) if one["error"]]
    if as_json:
        print_json({"results": results})
    else:
        counts = Counter(one["outcome"] for one in results)
        say(", ".join(f"{n:,} {outcome}" for outcome, n in counts.items()) or "There was no review.")
        for place, one in rejected[:_REJECTIONS_SHOWN]:
            say(f"Item {place} (id {one['id']}): {one['error']}", error=True)
        if len(rejected) > _REJECTIONS_SHOWN:
            say("--json gives every reason.", error=True)
    analyse_if_quick(store)
    raise typer.Exit(1 if rejected else 0)


@app.command()
def changes(
    cursor: Annotated[str | None, typer.Option(help="Where the last run ended. Without it, all.")] = None,
    as_json: Json = False,
) -> None:
    """The reviews that were added, changed or removed, and the cursor to go on from."""
    from rxpulse_services.core.paging import MAX_LIMIT
    from rxpulse_services.reviews.feed import list_changes

    catch_up(store := open_store())
    page, comma = list_changes(store, MAX_LIMIT, cursor), ""
    # One document, written page by page, since a store may not fit in memory.
    sys.stdout.write('{"items": [' if as_json else "")
    while True:
        for change in page.items:
            if as_json:
                sys.stdout.write(f"{comma}\n{change.model_dump_json(ensure_ascii=True)}")
                comma = ","
            else:
                review = change.review
                about = (review.source, review.source_id, *review.drugs, review.flag) if review else ["gone"]
                say(f"#{change.review_id} {' | '.join(filter(None, about))}")
        if not page.more:
            break
        page = list_changes(store, MAX_LIMIT, page.next_cursor)
    ending = f'\n], "next_cursor": "{page.next_cursor}"}}'
    say(ending if as_json else f"To go on from here: rxpulse changes --cursor {page.next_cursor}")


def _items(content: bytes) -> list[Any]:
    """A list, the body of a call, or an object on each line. A line that is not JSON fails alone."""
    whole = _parsed(content)
    if isinstance(whole, dict):
        whole = whole.get("items", [whole])
    if isinstance(whole, list):
        return whole
    lines = [_parsed(line) for line in content.splitlines() if line.strip()]
    if lines and not isinstance(lines[0], dict):
        raise InvalidInputError("The file is neither JSON nor JSON Lines. For a table, use `rxpulse import`.")
    return lines


def _parsed(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None
