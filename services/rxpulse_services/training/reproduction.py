"""Gathering the reviews for a paper's reproduction, and writing its tables."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.examples import Examples
from rxpulse_ml.papers import paper1, paper2
from rxpulse_ml.papers.published import SETS
from rxpulse_ml.papers.workbench import Table, Workbench
from rxpulse_ml.progress import Progress, silent
from rxpulse_ml.recipes.catalog import require_extra
from rxpulse_services.db.store import Store
from rxpulse_services.names.collections import get_collection
from rxpulse_services.reviews.examples import file_examples, stored_examples

_LIBRARIES = ("torch", "onnx", "gensim")


def reproduce_paper1(
    store: Store,
    files: Sequence[Path],
    corpus_file: Path | None,
    output: Path,
    most: int = 15_000,
    folds: int = 10,
    seed: int = 0,
    progress: Progress = silent,
) -> list[Table]:
    """Each file is the set that it is named after. The other sets are drawn from the corpus or the store."""
    require_extra("Reproducing paper 1", *_LIBRARIES)
    originals = {}
    for path in files:
        if (name := path.name.partition(".")[0].lower()) not in SETS:
            raise InvalidInputError(
                f"{path.name} is not named after a set ({', '.join(SETS)}). Is it the --corpus?"
            )
        originals[name] = file_examples(path)[0]
    corpus = file_examples(corpus_file)[0] if corpus_file else stored_examples(store)
    stand_ins = {name: _of_drugs(corpus, get_collection(store, name).drugs) for name in SETS}
    if empty := [name for name, examples in stand_ins.items() if not len(examples)]:
        raise InvalidInputError(
            f"The corpus has no reviews of the {empty[0]} collection. Give --corpus FILE."
        )
    bench = Workbench(output, seed, progress)
    return _write(output / "paper1.md", paper1.reproduce(bench, corpus, stand_ins, originals, most, folds))


def reproduce_paper2(
    file: Path, corpus_file: Path | None, output: Path, seed: int = 0, progress: Progress = silent
) -> list[Table]:
    require_extra("Reproducing paper 2", *_LIBRARIES, "vaderSentiment")
    reviews, corpus = file_examples(file)[0], file_examples(corpus_file)[0] if corpus_file else None
    return _write(output / "paper2.md", paper2.reproduce(Workbench(output, seed, progress), reviews, corpus))


def _of_drugs(examples: Examples, drugs: list[str]) -> Examples:
    return examples.take(np.flatnonzero(np.isin(examples.groups, drugs)))


def _write(path: Path, tables: list[Table]) -> list[Table]:
    path.write_text("\n".join(table.markdown() for table in tables), "utf-8")
    return tables
