"""The models in use, kept in memory."""

import logging
import time
from functools import lru_cache, partial
from threading import Lock

from rxpulse_ml.errors import DamagedModelError
from rxpulse_ml.model import Model
from rxpulse_services.core.errors import StorageError
from rxpulse_services.db.cache import Recent
from rxpulse_services.db.store import Store
from rxpulse_services.models.registry import PRODUCTION, load_version, model_names, version_of

_RETRY_DAMAGED_SECONDS = 10

log = logging.getLogger(__name__)


class LoadedModels:
    """Keeps the models in use in memory, and follows aliases as they move."""

    def __init__(self, store: Store) -> None:
        self._names = Recent(partial(model_names, store))
        self._load = lru_cache(maxsize=4)(partial(load_version, store))
        self._loading = Lock()
        self._serving: dict[str, Model] = {}  # by alias
        self._retry_at: dict[str, float] = {}  # by damaged version

    def get(self, name: str | None = None) -> Model:
        """If an alias has moved to a version that cannot be had, the one that was serving it goes on."""
        name = name or PRODUCTION
        version = version_of(name, self._names.get())
        serving = self._serving.get(name)
        if serving and (serving.version == version or time.monotonic() < self._retry_at.get(version, 0)):
            return serving
        try:
            with self._loading:
                model = self._load(version)
        except (DamagedModelError, StorageError) as error:
            if serving is None:
                raise
            log.error("%s %s keeps serving %s.", error, serving.version, name)
            self._retry_at[version] = time.monotonic() + _RETRY_DAMAGED_SECONDS
            return serving
        if name != version:
            self._serving[name] = model
        return model

    def at_hand(self, name: str | None = None) -> Model | None:
        """What `get` would return, if that is known without waiting for the database or the disk."""
        serving = self._serving.get(name or PRODUCTION)
        names = self._names.peek()
        return serving if serving and names and names.get(name or PRODUCTION) == serving.version else None
