"""Analysing texts that are not stored."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from rxpulse.table import Table
from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.labels import LABELS
from rxpulse_ml.manifest import SHIPPED_MODELS
from rxpulse_ml.model import Model, load_model
from rxpulse_services.models.classify import score_texts
from rxpulse_services.tables import writing

_MISSING = "The text is missing, or is not a string."


def analyse(texts: Any, *, column: str = "text", model: str = "production") -> Table[None]:
    """One row for each text, in order. A text that cannot be read has its reason under `error`.

    `texts` is a string, several, or a pandas or Polars frame with the texts under `column`. This needs
    no store, and uses the shipped `production` or `fast`. `Store.analyse` uses a store's own models.
    """
    if model not in SHIPPED_MODELS:
        raise InvalidInputError(
            f"model= is {' or '.join(SHIPPED_MODELS)}. For others, use rxpulse.open().analyse()."
        )
    return analyse_with(_shipped(model), texts, column)


def analyse_with(model: Model, texts: Any, column: str) -> Table[None]:
    given = [text if isinstance(text, str) else None for text in _values(texts, column)]
    scored = score_texts(model, [text or "" for text in given])
    columns: dict[str, type] = {"text": str}
    for aspect in model.manifest.aspects:
        columns |= {f"{aspect}_label": str} | {f"{aspect}_{label}": float for label in LABELS}
    answers = zip(scored.probabilities.tolist(), scored.probabilities.argmax(axis=2).tolist(), strict=True)
    rows = []
    for text, error in zip(given, scored.errors, strict=True):
        cells: list[Any] = [None] * (len(columns) - 1)
        if not error:
            cells = [cell for row, best in zip(*next(answers), strict=True) for cell in (LABELS[best], *row)]
        rows.append([text, *cells, model.version, _MISSING if text is None else error])
    return Table(writing.Table(columns | {"model": str, "error": str}, rows), None)


def _values(texts: Any, column: str) -> Iterable[Any]:
    if hasattr(texts, "columns"):
        if column not in texts.columns:
            raise InvalidInputError(
                f"The frame has no column {column!r}. Name the texts' column with column=."
            )
        texts = texts[column]
    return [texts] if isinstance(texts, str) else texts


@cache
def _shipped(alias: str) -> Model:
    return load_model(SHIPPED_MODELS[alias])
