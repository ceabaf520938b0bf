"""Scoring a file: the user's own file, with our columns added."""

from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import islice, starmap
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from rxpulse_ml.model import Model, load_model
from rxpulse_ml.progress import Progress, silent
from rxpulse_services.core.prefetch import is_worth_a_process, prefetched
from rxpulse_services.models.classify import labels_of, score_texts
from rxpulse_services.records.cells import is_blank
from rxpulse_services.records.reader import ReadOptions, open_texts
from rxpulse_services.reviews.texts import (
    Text,
    sentiment_columns,
    stories_or_none,
    story_cells,
    story_columns,
)
from rxpulse_services.tables.base import Added, Row
from rxpulse_services.tables.copying import write_copy

_BATCH = 1000
_IN_HAND = 2


class FileScores(BaseModel):
    rows: int
    scored: int
    failed: int
    model: str
    ending: str = Field(description="The usual ending of the input's format, such as .xlsx.")


def score_file(
    model: Model,
    path: Path,
    output: Path,
    options: ReadOptions | None = None,
    progress: Progress = silent,
    *,
    drug: str | None = None,
    sentiment_only: bool = False,
) -> FileScores:
    """Write the file in its own format, unless the ending of `output` asks for another.

    `drug` is that of rows that name none. The findings take most of the time, and `sentiment_only` spares it.
    """
    options = options or ReadOptions()
    table, text_of, places = open_texts(path, options)
    columns = _columns(model, table.header, sentiment_only)
    error = len(sentiment_columns(model)) + 1
    known = [places.get("brand", places.get("drug", places.get("ingredient"))), places.get("condition")]
    done = FileScores(rows=0, scored=0, failed=0, model=model.version, ending=table.ending)

    def score(rows: list[Row]) -> Added:
        texts = _texts(rows, text_of)
        values = _values(model, rows, texts)
        if not sentiment_only:
            usable = [
                None if refusal else _text(text, row, known, drug)
                for text, row, refusal in zip(texts, rows, values[error], strict=True)
            ]
            values += map(list, zip(*map(story_cells, texts, stories_or_none(usable)), strict=True))
        return Added(rows, values)

    def shared() -> Generator[Added, None, None]:
        """Reading and writing cost about as much as a quick model, so each side gets a core."""
        with closing(prefetched(_sentiments, model.folder, path, options)) as values:
            yield from starmap(Added, zip(_batches(table), values, strict=True))

    def counted(batches: Iterable[Added]) -> Iterator[Added]:
        for batch in batches:
            progress(table.share_read, "scoring rows")
            done.rows += len(batch.rows)
            done.scored += batch.columns[error].count(None)
            done.failed = done.rows - done.scored
            yield batch

    large = sentiment_only and is_worth_a_process(path)
    with closing(shared() if large else _in_order(score, _batches(table))) as batches:
        write_copy(table, path, output, columns, counted(batches))
    return done


def _sentiments(folder: Path, path: Path, options: ReadOptions) -> Iterator[list[list[Any]]]:
    model, (table, text_of, _) = load_model(folder), open_texts(path, options)
    return (_values(model, rows, _texts(rows, text_of)) for rows in _batches(table))


def _batches(table: Iterable[Row]) -> Iterator[list[Row]]:
    rows = iter(table)
    return iter(lambda: list(islice(rows, _BATCH)), [])


def _texts(rows: list[Row], text_of: Callable[[list[str]], str]) -> list[str]:
    return ["" if row.fault else text_of(row.cells) for row in rows]


def _columns(model: Model, taken: Collection[str] = (), sentiment_only: bool = False) -> dict[str, type]:
    """A file's own `side_effects` must not rename the sentiment's columns, so each part is named alone."""
    scores = _unlike(taken, sentiment_columns(model) | {"model": str, "error": str})
    return scores if sentiment_only else scores | _unlike(taken, story_columns())


def _unlike(taken: Collection[str], columns: dict[str, type]) -> dict[str, type]:
    while not columns.keys().isdisjoint(taken):
        columns = {f"rxpulse_{name}": kind for name, kind in columns.items()}
    return columns


def _text(text: str, row: Row, places: list[int | None], usual_drug: str | None) -> Text:
    drug, condition = (None if at is None or is_blank(row.cells[at]) else row.cells[at] for at in places)
    return Text(text, drug or usual_drug, condition)


def _values(model: Model, rows: list[Row], texts: list[str]) -> list[list[Any]]:
    """A list for each column of the sentiment, with a value or None for each row. The error is last."""
    scored = score_texts(model, texts)
    columns: list[list[Any]] = []
    for chances in scored.probabilities.transpose(1, 2, 0):
        columns.append(labels_of(chances))
        columns += chances.round(6).tolist()
    errors = scored.errors.copy()
    for place in [place for place, error in enumerate(errors) if error]:
        for column in columns:
            column.insert(place, None)
        if rows[place].fault:
            errors[place] = f"Line {rows[place].line}: {rows[place].fault}."
    return [*columns, [model.version] * len(rows), errors]


def _in_order(
    score: Callable[[list[Row]], Added], batches: Iterator[list[Row]]
) -> Generator[Added, None, None]:
    """A network releases the interpreter, so it scores one batch while another is written."""
    with ThreadPoolExecutor(_IN_HAND) as pool:
        running: deque[Future[Added]] = deque()
        for batch in batches:
            running.append(pool.submit(score, batch))
            if len(running) > _IN_HAND:
                yield running.popleft().result()
        yield from (future.result() for future in running)
