"""One installation's state: its settings, database and data folder."""

from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy import Connection

from rxpulse_services.core.settings import Settings
from rxpulse_services.db.engine import WRITES, connect


class Store:
    """Use `rxpulse_services.startup.open_store`, which also brings the schema up to date."""

    def __init__(self, settings: Settings) -> None:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings = settings
        self.engine = connect(settings.database_url, settings.data_dir)
        self._writer = self.engine.execution_options(**{WRITES: True})

    def read(self) -> Connection:
        return self.engine.connect()

    def read_one_moment(self) -> Connection:
        """For several statements that must agree. SQLite's transactions always do."""
        if self.engine.dialect.name == "sqlite":
            return self.read()
        return self.read().execution_options(isolation_level="REPEATABLE READ")

    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that commits when its block ends."""
        return self._writer.begin()

    def model_folder(self, version: str) -> Path:
        return self.settings.data_dir / "models" / version

    @property
    def checkpoints(self) -> Path:
        return self.settings.data_dir / "checkpoints"

    @property
    def metric_files(self) -> Path:
        return self.settings.data_dir / "metrics"

    @property
    def job_files(self) -> Path:
        return self.settings.data_dir / "jobs"
