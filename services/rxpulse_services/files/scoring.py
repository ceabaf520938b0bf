"""Scoring a file: the user's columns and row order, with ours added."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

from pydantic import BaseModel

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.labels import LABELS
from rxpulse_ml.model import Model
from rxpulse_ml.progress import Progress, silent
from rxpulse_services.models.classify import score_texts
from rxpulse_services.records.columns import best_header, locate
from rxpulse_services.records.reader import ReadOptions, review_text
from rxpulse_services.tables.base import Row
from rxpulse_services.tables.opening import open_table
from rxpulse_services.tables.output import as_text, csv_writer

_BATCH = 1000
_IN_HAND = 2


class FileScores(BaseModel):
    rows: int
    scored: int
    failed: int
    model: str


def score_file(
    model: Model, path: Path, output: Path, options: ReadOptions | None = None, progress: Progress = silent
) -> FileScores:
    """Write CSV, or TSV if `output` ends in .tsv."""
    options = options or ReadOptions()
    table = open_table(path, partial(best_header, options.columns), options.sheet)
    place = locate(table.header, options.columns, "text")
    if place is None:
        raise InvalidInputError("The file has no text column. Name it with --column text=NAME.")
    if output.exists() and output.samefile(path):
        raise InvalidInputError("The output would replace the input. Choose another name.")
    ours = [f"{aspect}_{part}" for aspect in model.manifest.aspects for part in ("label", *LABELS)]
    ours += ["model", "error"]
    while set(ours) & set(table.header):
        ours = [f"rxpulse_{name}" for name in ours]

    rows, total, failed = iter(table), 0, 0
    with csv_writer(output) as writer:
        writer.writerow([*map(as_text, table.header), *ours])
        for scored in _scored_batches(model, rows, place):
            progress(table.share_read, "scoring rows")
            writer.writerows(scored)
            total += len(scored)
            failed += sum(1 for cells in scored if cells[-1])
    return FileScores(rows=total, scored=total - failed, failed=failed, model=model.version)


def _scored_batches(model: Model, rows: Iterator[Row], place: int) -> Iterator[list[list[str]]]:
    """In order. A network releases the interpreter, so it scores one batch while another is written."""
    with ThreadPoolExecutor(_IN_HAND) as pool:
        running: deque[Future[list[list[str]]]] = deque()
        while batch := list(islice(rows, _BATCH)):
            running.append(pool.submit(list, _with_scores(model, batch, place)))
            if len(running) > _IN_HAND:
                yield running.popleft().result()
        yield from (batch_done.result() for batch_done in running)


def _with_scores(model: Model, batch: list[Row], place: int) -> Iterator[list[str]]:
    scored = score_texts(model, ["" if row.fault else review_text(row.cells[place]) for row in batch])
    answers = zip(scored.probabilities.tolist(), scored.probabilities.argmax(axis=2).tolist(), strict=True)
    empty = [""] * (4 * len(model.manifest.aspects))
    for row, error in zip(batch, scored.errors, strict=True):
        cells = list(map(as_text, row.cells))
        if error:
            yield [*cells, *empty, model.version, f"Line {row.line}: {row.fault}." if row.fault else error]
            continue
        for (negative, neutral, positive), best in zip(*next(answers), strict=True):
            cells += LABELS[best], f"{negative:.6f}", f"{neutral:.6f}", f"{positive:.6f}"
        yield [*cells, model.version, ""]
