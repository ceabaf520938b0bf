"""What one API process counts, kept in files that every other can read."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from threading import Lock

from prometheus_client.mmap_dict import MmapedDict, mmap_key

from rxpulse_services.core.locks import claim

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, float("inf"))
_SECONDS = "rxpulse_request_seconds", "Time to answer a request."
_PREDICTIONS = "rxpulse_predictions", "Labels given by classify and batch-score."


class Counters:
    """The files are those of the Prometheus client's multiprocess mode.

    A process takes over the first pair that no live one holds, so totals survive restarts and files stay few.
    """

    def __init__(self, folder: Path) -> None:
        slot = 0
        while not (held := claim(folder / f"{slot}.lock")):
            slot += 1
        self._claim = held
        paths = {kind: str(folder / f"{kind}_{slot}.db") for kind in ("histogram", "counter")}
        self._files = {kind: MmapedDict(path) for kind, path in paths.items()}  # type: ignore[no-untyped-call]
        self._lock = Lock()

    def time_request(self, method: str, route: str, status: int, seconds: float) -> None:
        labels = ("method", method), ("route", route), ("status", str(status))
        if not self._add("histogram", _key(*_SECONDS, "sum", labels), seconds):
            for bound in _BUCKETS:  # an absent bucket would bend the quantiles
                self._add("histogram", _key(*_SECONDS, "bucket", (*labels, ("le", str(bound)))), 0)
        bound = _BUCKETS[bisect_left(_BUCKETS, seconds)]
        self._add("histogram", _key(*_SECONDS, "bucket", (*labels, ("le", str(bound)))), 1)

    def count_labels(self, model: str, labels: Iterable[tuple[str, int]]) -> None:
        for label, n in labels:
            self._add("counter", _key(*_PREDICTIONS, "total", (("model", model), ("label", label))), n)

    def _add(self, kind: str, key: str, amount: float) -> float:
        """Returns the value before."""
        with self._lock:
            before: float = self._files[kind].read_value(key)[0]  # type: ignore[no-untyped-call]
            self._files[kind].write_value(key, before + amount, 0)  # type: ignore[no-untyped-call]
        return before


@lru_cache(maxsize=10_000)
def _key(metric: str, description: str, suffix: str, labels: tuple[tuple[str, str], ...]) -> str:
    names, values = zip(*labels, strict=True)
    return mmap_key(metric, f"{metric}_{suffix}", list(names), list(values), description)
