"""With a bucket, that holds the models, and each machine's data folder keeps copies of those it has used."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from rxpulse_ml.errors import DamagedModelError
from rxpulse_ml.manifest import MANIFEST_FILE, Manifest, read_manifest, verify_files
from rxpulse_services.db.store import Store
from rxpulse_services.models.staging import place, staging_folder


def local_folder(store: Store, version: str) -> Path:
    """The version's folder on this machine. A missing or damaged copy is fetched again."""
    folder = store.model_folder(version)
    if store.model_bucket:
        try:
            _verify(folder, version)
        except DamagedModelError:
            _fetch(store, version)
    return folder


def _fetch(store: Store, version: str) -> None:
    assert store.model_bucket
    with staging_folder(store) as staged:
        staged.mkdir()
        try:
            with suppress(FileNotFoundError):  # the check names it
                store.model_bucket.download(f"{version}/{MANIFEST_FILE}", staged / MANIFEST_FILE)
                for name in read_manifest(staged)[1].files:
                    store.model_bucket.download(f"{version}/{name}", staged / name)
            _verify(staged, version)
        except DamagedModelError as error:
            raise DamagedModelError(version, f"in the bucket, {error.cause}") from None
        place(store, staged, version)


def upload(store: Store, folder: Path, version: str) -> None:
    if store.model_bucket:
        # The manifest goes last, and so marks a whole upload.
        for name in (*_verify(folder, version).files, MANIFEST_FILE):
            store.model_bucket.upload(f"{version}/{name}", folder / name)


def upload_lacking(store: Store, versions: Collection[str]) -> None:
    """Those that were stored in this data folder before the store had a bucket."""
    if store.model_bucket:
        present = store.model_bucket.ages()
        for version in versions:
            if f"{version}/{MANIFEST_FILE}" not in present:
                with suppress(DamagedModelError):  # another machine may have it
                    upload(store, store.model_folder(version), version)


def delete_uploaded(store: Store, manifest: Manifest, version: str) -> None:
    if store.model_bucket:
        for name in (MANIFEST_FILE, *manifest.files):
            store.model_bucket.delete(f"{version}/{name}")


def _verify(folder: Path, version: str) -> Manifest:
    found, manifest = read_manifest(folder)
    if found != version:
        raise DamagedModelError(version, "its manifest was changed")
    verify_files(folder, manifest)
    return manifest
