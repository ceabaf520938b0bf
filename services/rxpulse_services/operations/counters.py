"""What one API process counts, kept in a file that the others on its data folder can read."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from secrets import token_hex
from threading import Lock, Timer

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, write_to_textfile
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.registry import Collector

from rxpulse_services.core.locks import claim, lock

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_SAVE_SECONDS = 1

log = logging.getLogger(__name__)


class Counters(Collector):
    """A process takes over the first file that no live one holds, so totals survive restarts."""

    def __init__(self, folder: Path) -> None:
        slot = 0
        while not (held := claim(folder / f"{slot}.lock")):
            slot += 1
        self._claim, self._file = held, folder / f"{slot}.prom"
        self._inherited = _read(self._file)
        self._registry = CollectorRegistry()
        self._seconds = Histogram(
            "rxpulse_request_seconds",
            "Time to answer a request.",
            ("method", "route", "status"),
            buckets=_BUCKETS,
            registry=self._registry,
        )
        self._predictions = Counter(
            "rxpulse_predictions",
            "Labels given by classify and batch-score.",
            ("model", "label"),
            registry=self._registry,
        )
        self._saving, self._save_is_due = Lock(), False

    def time_request(self, method: str, route: str, status: int, seconds: float) -> None:
        self._seconds.labels(method, route, status).observe(seconds)
        self._save_soon()

    def count_labels(self, model: str, labels: Iterable[tuple[str, int]]) -> None:
        for label, n in labels:
            self._predictions.labels(model, label).inc(n)
        self._save_soon()

    def collect(self) -> Iterator[Metric]:
        return _summed([*self._inherited, *self._registry.collect()], {})

    def save(self) -> None:
        with self._saving:
            self._save_is_due = False
            try:
                write_to_textfile(str(self._file), self)
            except OSError as error:
                log.warning("The counters were not saved (%s); the next request tries again.", error.strerror)

    def _save_soon(self) -> None:
        if not self._save_is_due:
            self._save_is_due = True
            timer = Timer(_SAVE_SECONDS, self.save)
            timer.daemon = True
            timer.start()


def saved_totals(folder: Path, *, named: bool) -> Iterator[Metric]:
    """Of all processes. Only what is saved counts, so that no total falls when a process is killed.

    If `named`, a label keeps them apart from other folders' totals. Behind one address those would
    otherwise look like a single counter that jumps about.
    """
    families = (family for file in sorted(folder.glob("*.prom")) for family in _read(file))
    return _summed(families, {"folder": _name(folder)} if named else {})


def _name(folder: Path) -> str:
    """Random, since containers that share the folder have different host names."""
    file = folder / "name"
    with lock(folder / "naming"):
        if not file.exists():
            file.write_text(token_hex(4))
        return file.read_text()


def _read(file: Path) -> list[Metric]:
    try:
        return list(text_string_to_metric_families(file.read_text("utf-8")))
    except (FileNotFoundError, ValueError):  # a power cut may tear it, and Prometheus copes with a reset
        return []


def _summed(families: Iterable[Metric], more_labels: dict[str, str]) -> Iterator[Metric]:
    totals: dict[str, tuple[Metric, dict[tuple[str, frozenset[tuple[str, str]]], float]]] = {}
    for family in families:
        _, values = totals.setdefault(
            family.name, (Metric(family.name, family.documentation, family.type), {})
        )
        for sample in family.samples:
            if not sample.name.endswith("_created"):  # a time, which cannot be added up
                key = sample.name, frozenset(sample.labels.items())
                values[key] = values.get(key, 0) + sample.value
    for total, values in totals.values():
        for (name, labels), value in values.items():
            total.add_sample(name, dict(labels) | more_labels, value)
        yield total
