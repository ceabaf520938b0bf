"""Which versions of the readers a store holds findings of, and which of them answer.

A new version fills rows of its own, and answers move to it only once it has read every review.
"""

from typing import NamedTuple

from sqlalchemy import Connection, select

from rxpulse_services.db.blocks import next_revision
from rxpulse_services.db.tables.analysis import findings, packed_blocks, reader_versions
from rxpulse_services.readers.catalog import READERS


class ReaderVersion(NamedTuple):
    id: int
    name: str
    version: int
    kinds: tuple[str, ...]


Versions = tuple[ReaderVersion, ...]


class Rollout(NamedTuple):
    in_use: Versions
    installed: Versions  # those of this install that the store has met
    superseded: bool  # whether a newer install works on the store

    @property
    def pending(self) -> bool:
        return self.in_use != self.installed or len(self.installed) < len(READERS)


def label_of(versions: Versions | None = None) -> str:
    """Such as `story-1`. By default, of this install's readers."""
    named = READERS if versions is None else versions
    return " ".join(sorted(f"{reader.name}-{reader.version}" for reader in named))


def read_rollout(connection: Connection) -> Rollout:
    rows = connection.execute(select(reader_versions).order_by(reader_versions.c.name)).all()
    stored = [(ReaderVersion(r.id, r.name, r.version, tuple(r.kinds.split())), r.in_use) for r in rows]
    ours = {reader.name: reader.version for reader in READERS}
    return Rollout(
        tuple(found for found, in_use in stored if in_use),
        tuple(found for found, _ in stored if found.version == ours.get(found.name)),
        any(found.version > ours.get(found.name, -1) for found, _ in stored),
    )


def register_readers(connection: Connection) -> None:
    """A reader's first version answers at once, since there is nothing to keep. Needs the corpus lock."""
    rollout = read_rollout(connection)
    for reader in READERS:
        if not rollout.superseded and reader.name not in (found.name for found in rollout.installed):
            connection.execute(
                reader_versions.insert().values(
                    name=reader.name,
                    version=reader.version,
                    kinds=" ".join(kind.name for kind in reader.kinds),
                    in_use=reader.name not in (found.name for found in rollout.in_use),
                )
            )
            next_revision(connection)


def switch_readers(connection: Connection, versions: Versions) -> None:
    """Answer from these, and drop what older versions found. Needs the corpus lock."""
    older = reader_versions.c.id.not_in([version.id for version in versions])
    connection.execute(
        findings.delete().where(findings.c.reader_id.in_(select(reader_versions.c.id).where(older)))
    )
    connection.execute(packed_blocks.delete().where(packed_blocks.c.readers != label_of(versions)))
    connection.execute(reader_versions.delete().where(older))
    connection.execute(reader_versions.update().values(in_use=True))
