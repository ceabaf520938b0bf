"""What a view defines. Its route, command, Python call and download all follow from that."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

from pydantic import BaseModel, create_model

from rxpulse_services import __version__
from rxpulse_services.core.fields import Strict
from rxpulse_services.db.store import Store
from rxpulse_services.drugs.answers import Answer, SubjectAnswer
from rxpulse_services.drugs.display import Display, in_words, subject_lines
from rxpulse_services.drugs.rows import Record
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import Selection, select_subject
from rxpulse_services.tables.writing import Table

OptionsT = TypeVar("OptionsT", bound=BaseModel)
AnswerT = TypeVar("AnswerT", bound=Answer)


class NoOptions(Strict):
    pass


@dataclass(frozen=True)
class View(Generic[OptionsT, AnswerT]):
    options: type[OptionsT]  # what it takes besides the filters
    answer: type[AnswerT]
    compute: Callable[[Selection, OptionsT], AnswerT]
    rows: Callable[[AnswerT], Iterable[Record]]
    display: Callable[[AnswerT, Filters], Display]
    select: Callable[[Store, str, Filters], Selection] = select_subject

    @cached_property
    def query(self) -> type[Filters]:
        """The options and the filters as one model."""
        bases: Any = Filters, self.options
        return cast(type[Filters], create_model(f"{self.answer.__name__}Query", __base__=bases))

    def run(self, store: Store, name: str, query: Filters, limit: int | None = None) -> AnswerT:
        """`limit` outranks the query's own, and may be of any size."""
        options = {field: getattr(query, field) for field in self.options.model_fields}
        if limit and "limit" in options:
            options |= {"limit": limit, "cursor": None}
        return self.compute(self.select(store, name, query), self.options.model_construct(**options))

    def ask(self, store: Store, name: str = "", /, **keywords: Any) -> AnswerT:
        return self.run(store, name, self.query(**keywords))

    def shown(self, answer: AnswerT, filters: Filters) -> Display:
        """Its display, with what every answer says of itself."""
        about = subject_lines(answer.subject) if isinstance(answer, SubjectAnswer) else []
        return [*self.display(answer, filters), *about, answer.notice]

    def table(self, answer: AnswerT, filters: Filters) -> Table:
        """Every row states how it came about, so that one copied out still does."""
        about = {"model": answer.model, "reader": answer.reader, "notice": answer.notice}
        if isinstance(answer, SubjectAnswer):
            about |= {"subject": answer.subject.name, "subject_kind": answer.subject.kind}
        about |= {"filters": in_words(filters.given()) or "none"}
        about |= {"as_of": answer.as_of.date().isoformat(), "rxpulse_version": __version__}
        return Table.of([record | about for record in self.rows(answer)])
