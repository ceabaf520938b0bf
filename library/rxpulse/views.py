"""A method for each view."""

import sys
from contextlib import AbstractContextManager, nullcontext
from inspect import Parameter, Signature
from typing import Any

from pydantic import BaseModel

from rxpulse.keywords import checked
from rxpulse.table import Table
from rxpulse_services.core.fields import Name
from rxpulse_services.core.paging import EVERY_ROW
from rxpulse_services.db.store import Store
from rxpulse_services.drugs.catalog import VIEWS, Entry
from rxpulse_services.drugs.needs import Need, need_of
from rxpulse_services.facts.snapshot import facts_on_demand
from rxpulse_services.jobs.catching_up import blocks_for, is_far_behind, prepare, reads_everything

_LINE = 60


class Subject(BaseModel):
    name: Name


class Views:
    """Takes its methods from the catalog. `Store` declares their types."""

    _store: Store

    def _prepare(self, need: Need) -> None:
        if reads_everything(self._store, need):
            prepare(self._store, need, _show_progress)
            print("\rAll stored texts are read.".ljust(_LINE), file=sys.stderr)
        else:
            prepare(self._store, need)

    def _answering(self, need: Need) -> AbstractContextManager[None]:
        """Facts are kept between calls, except while most of them are still to be made."""
        self._prepare(need)
        with self._store.read() as connection:
            if not is_far_behind(connection):
                return nullcontext()
        return facts_on_demand(self._store, blocks_for(self._store, need))


def _show_progress(done: float, _: str) -> None:
    line = f"\rThis needs all stored texts, so they are read first: {done:.0%}"
    print(line.ljust(_LINE), end="", file=sys.stderr, flush=True)


def _method(entry: Entry) -> Any:
    view = entry.view
    fields = {name: field for name, field in view.query.model_fields.items() if name != "cursor"}
    signature = Signature(
        [
            *(Parameter(name, Parameter.POSITIONAL_ONLY) for name in ("self", entry.argument)),
            *(
                Parameter(
                    name,
                    Parameter.KEYWORD_ONLY,
                    default=None if field.is_required() or name == "limit" else field.default,
                )
                for name, field in fields.items()
                if name != entry.argument
            ),
        ]
    )

    def ask(self: Views, subject: Any, /, **keywords: Any) -> Table[Any]:
        given = {name: value for name, value in keywords.items() if value is not None}
        query = checked(view.query, given if entry.takes_name else given | {entry.argument: subject})
        name = checked(Subject, {"name": subject}).name if entry.takes_name else ""
        with self._answering(need_of(entry, name, query)):
            found = view.run(self._store, name, query, None if "limit" in given else EVERY_ROW)
        return Table(view.table(found, query), found, view.shown(found, query))

    described = (f"{name}: {field.description}" for name, field in fields.items() if field.description)
    ask.__name__, ask.__doc__ = entry.name, "\n".join([entry.summary, "", *described])
    vars(ask)["__signature__"] = signature
    return ask


for _entry in VIEWS:
    setattr(Views, _entry.name, _method(_entry))
