"""Files in an S3-compatible store."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from obstore.exceptions import BaseError
from obstore.store import S3Store

from rxpulse_services.core.errors import StorageError
from rxpulse_services.core.scratch import scratch_folder
from rxpulse_services.core.settings import Settings

if TYPE_CHECKING:
    from obstore.store import S3Config, S3Credential


class Bucket:
    """One folder of the bucket. Whoever reads or writes a file works on a copy in `scratch`."""

    def __init__(self, settings: Settings, folder: str, scratch: Path) -> None:
        self._scratch = scratch
        self._objects = _connect(settings, folder)

    def ages(self) -> dict[str, float]:
        with _reaching(missing=StorageError):
            listed = self._objects.list().collect()
        return {entry["path"]: time.time() - entry["last_modified"].timestamp() for entry in listed}

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        with scratch_folder(self._scratch) as folder:
            self.download(name, folder / name)
            yield folder / name

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        with scratch_folder(self._scratch) as folder:
            yield folder / name
            self.upload(name, folder / name)

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError), _reaching():
            self._objects.delete(name)

    def download(self, name: str, target: Path) -> None:
        with _reaching(), target.open("wb") as file:
            file.writelines(self._objects.get(name))

    def upload(self, name: str, source: Path) -> None:
        with source.open("rb") as file, _reaching(missing=StorageError):
            self._objects.put(name, file, max_concurrency=4)


def _connect(settings: Settings, folder: str) -> S3Store:
    assert settings.s3_url
    bucket, _, prefix = settings.s3_url.removeprefix("s3://").partition("/")
    config: S3Config = {"region": settings.s3_region}
    if settings.s3_endpoint:
        config["aws_endpoint_url_s3"] = settings.s3_endpoint.rstrip("/")  # the one that outranks the others

    def keys() -> "S3Credential":
        assert settings.s3_access_key and settings.s3_secret_key
        return {
            "access_key_id": settings.s3_access_key,
            "secret_access_key": settings.s3_secret_key,
            "expires_at": None,
        }

    return S3Store(
        bucket,
        prefix=f"{prefix.strip('/')}/{folder}".lstrip("/"),
        config=config,
        # With a provider, the library asks neither the environment nor an instance's metadata service.
        credential_provider=keys if settings.s3_access_key else None,
        client_options={
            "allow_http": (settings.s3_endpoint or "").startswith("http://"),
            "connect_timeout": timedelta(seconds=5),
            "read_timeout": timedelta(seconds=30),
            "timeout": timedelta(hours=1),  # the default would cut off a large download
        },
        retry_config={"max_retries": 3, "retry_timeout": timedelta(minutes=1)},
    )


@contextmanager
def _reaching(missing: type[Exception] = FileNotFoundError) -> Iterator[None]:
    """`missing` is what a 404 means: where no file was asked for, it is the bucket that is not there."""
    try:
        yield
    except (BaseError, FileNotFoundError) as error:
        if isinstance(error, FileNotFoundError) and missing is FileNotFoundError:
            raise
        code = re.search(r"<Code>(\w+)</Code>", str(error))
        cause = code[1] if code else str(error).partition("\n")[0]
        raise StorageError(
            f"The S3 store is not available: {cause}. Check the RXPULSE_S3 settings."
        ) from None
