"""One installation's state: its settings, database, data folder and bucket."""

from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from rxpulse_services.core.files import Files, Folder
from rxpulse_services.core.settings import Settings
from rxpulse_services.db.engine import WRITES, connect

if TYPE_CHECKING:
    from rxpulse_services.core.bucket import Bucket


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

    @cached_property
    def files(self) -> Files:
        """What jobs take and give."""
        return self._bucket("jobs") or Folder(self.job_files)

    @cached_property
    def model_bucket(self) -> "Bucket | None":
        return self._bucket("models")

    def _bucket(self, folder: str) -> "Bucket | None":
        if not self.settings.s3_url:
            return None
        from rxpulse_services.core.bucket import Bucket

        return Bucket(self.settings, folder, self.scratch)

    def model_folder(self, version: str) -> Path:
        """With a bucket only a copy, which `models.copies.local_folder` fetches."""
        return self.settings.data_dir / "models" / version

    @property
    def staged_models(self) -> Path:
        return self.model_folder(".staging")

    @property
    def scratch(self) -> Path:
        return self.settings.data_dir / "scratch"

    @property
    def checkpoints(self) -> Path:
        return self.settings.data_dir / "checkpoints"

    @property
    def metric_files(self) -> Path:
        return self.settings.data_dir / "metrics"

    @property
    def job_files(self) -> Path:
        """Where `files` lie without a bucket."""
        return self.settings.data_dir / "jobs"
