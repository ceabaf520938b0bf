"""A route for each view."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Response
from pydantic import create_model

from rxpulse_api.context import AppStore
from rxpulse_api.downloads import FILES, Downloadable, answer
from rxpulse_services.core.fields import Name
from rxpulse_services.core.paging import EVERY_ROW
from rxpulse_services.drugs.catalog import VIEWS, Entry

router = APIRouter(tags=["drugs"], responses=FILES)

_EXAMPLES = {"name": "lisinopril", "condition": "Depression", "term": "hair loss"}


def _add_route(entry: Entry) -> None:
    view = entry.view

    def named(store: AppStore, name: Any, query: Any) -> Response:
        found = view.run(store, name, query, None if query.format == "json" else EVERY_ROW)
        return answer(found, query, entry.name.replace("_", "-"), partial(view.table, filters=query))

    def unnamed(store: AppStore, query: Any) -> Response:
        return named(store, "", query)

    model = create_model(view.query.__name__, __base__=(Downloadable, view.query))
    named.__annotations__["query"] = unnamed.__annotations__["query"] = Annotated[model, Query()]
    if entry.takes_name:
        named.__annotations__["name"] = Annotated[Name, Path(examples=[_EXAMPLES[entry.argument]])]
    router.get(
        entry.path.replace("{name}", "{name:path}"),  # names such as "Lorcet 10/650" hold slashes
        name=entry.operation,
        description=entry.summary,
        response_model=view.answer,
    )(named if entry.takes_name else unnamed)


for _entry in VIEWS:
    _add_route(_entry)
