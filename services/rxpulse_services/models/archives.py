"""Moving a model version between installations as one zip file."""

import shutil
import zlib
from pathlib import Path
from typing import IO, BinaryIO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from rxpulse_ml.errors import DamagedModelError, InvalidInputError
from rxpulse_ml.manifest import MANIFEST_FILE, read_manifest, verify_files
from rxpulse_ml.model import load_model
from rxpulse_services.db.store import Store
from rxpulse_services.models import registry
from rxpulse_services.models.copies import local_folder
from rxpulse_services.models.staging import staging_folder

MAX_MODEL_BYTES = 2 * 2**30
_MAX_MANIFEST_BYTES = 2**20


def export_model(store: Store, name: str, target: IO[bytes]) -> str:
    """Returns the version."""
    model = registry.get_model(store, name)
    folder = local_folder(store, model.version)
    verify_files(folder, model.manifest)
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for file in (MANIFEST_FILE, *model.manifest.files):
            archive.write(folder / file, file)
    return model.version


def import_model(store: Store, source: BinaryIO) -> registry.ModelVersion:
    """Register an exported version under its own name. If it is known already, its files are restored."""
    with staging_folder(store) as folder:
        folder.mkdir()
        try:
            _unpack(source, folder)
            load_model(folder).classifier.probabilities(["A trial, to see that it answers."])
        except DamagedModelError as error:
            raise InvalidInputError(f"The archive was refused: {error.cause}. Export it again.") from None
        except (BadZipFile, KeyError, EOFError, zlib.error, RuntimeError, NotImplementedError):
            raise InvalidInputError("This is not a whole RxPulse model archive. Export it again.") from None
        return registry.get_model(store, registry.register(store, folder))


def _unpack(source: BinaryIO, folder: Path) -> None:
    """Only the files that the manifest lists, whose names cannot leave the folder."""
    with ZipFile(source) as archive:
        if (
            sum(entry.file_size for entry in archive.infolist()) > MAX_MODEL_BYTES
            or archive.getinfo(MANIFEST_FILE).file_size > _MAX_MANIFEST_BYTES
        ):
            raise InvalidInputError(f"The model is over the limit of {MAX_MODEL_BYTES >> 30} GB.")
        (folder / MANIFEST_FILE).write_bytes(archive.read(MANIFEST_FILE))
        for name in read_manifest(folder)[1].files:
            with archive.open(name) as packed, (folder / name).open("wb") as file:
                shutil.copyfileobj(packed, file)
