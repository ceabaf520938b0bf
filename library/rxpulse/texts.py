"""Analysing texts that are not stored."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from rxpulse.table import Table
from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.manifest import SHIPPED_MODELS
from rxpulse_ml.model import Model, load_model
from rxpulse_services.reviews.texts import (
    Result,
    Text,
    analyse_texts,
    sentiment_columns,
    story_cells,
    story_columns,
)
from rxpulse_services.tables import writing

_MISSING = "The text is missing, or is not a string."


def analyse(
    texts: Any,
    *,
    column: str = "text",
    drug: str | None = None,
    condition: str | None = None,
    model: str = "production",
) -> Table[list[Result]]:
    """Sentiment and findings, in one row for each text. One that cannot be read has its reason under `error`.

    `texts` is a string, several, or a pandas or Polars frame with the texts under `column`. The frame's
    `drug` and `condition` columns help the reading; the keywords stand in where a row has none. The table's
    `answer` has each finding's place in its text, as `POST /v1/analyse` gives it.

    This needs no store, and uses the shipped `production` or `fast`. `Store.analyse` uses a store's models.
    """
    if model not in SHIPPED_MODELS:
        raise InvalidInputError(
            f"model= is {' or '.join(SHIPPED_MODELS)}. For others, use rxpulse.open().analyse()."
        )
    return analyse_with(_shipped(model), texts, column, drug, condition)


def analyse_with(
    model: Model, texts: Any, column: str, drug: str | None, condition: str | None
) -> Table[list[Result]]:
    given = _strings(_texts(texts, column))
    about = (
        _beside(texts, name, usual, len(given)) for name, usual in (("drug", drug), ("condition", condition))
    )
    analysed = analyse_texts(
        model, [Text(text or "", *more) for text, *more in zip(given, *about, strict=True)]
    )
    columns = {"text": str} | sentiment_columns(model) | {"model": str, "error": str} | story_columns()
    rows = []
    for text, one in zip(given, analysed, strict=True):
        error = _MISSING if text is None else one.error
        rows.append(
            [text, *one.sentiment_cells(model), model.version, error, *story_cells(one.text, one.story)]
        )
    return Table(writing.Table(columns, rows), [one.result() for one in analysed])


def _texts(texts: Any, column: str) -> Iterable[Any]:
    if hasattr(texts, "columns"):
        if column not in texts.columns:
            raise InvalidInputError(
                f"The frame has no column {column!r}. Name the texts' column with column=."
            )
        texts = texts[column]
    return [texts] if isinstance(texts, str) else texts


def _beside(texts: Any, name: str, usual: str | None, rows: int) -> list[str | None]:
    column = next((found for found in getattr(texts, "columns", ()) if str(found).lower() == name), None)
    return [usual] * rows if column is None else [value or usual for value in _strings(texts[column])]


def _strings(values: Iterable[Any]) -> list[str | None]:
    return [value if isinstance(value, str) else None for value in values]


@cache
def _shipped(alias: str) -> Model:
    return load_model(SHIPPED_MODELS[alias])
