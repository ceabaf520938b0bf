"""Alembic migrations: the only way a schema is made or changed. Revisions are numbered in order."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

# Known without Alembic, which is slow to import.
HEAD = max(path.name[:4] for path in (Path(__file__).parent / "versions").glob("[0-9]*.py"))

_ADVISORY_LOCK = 0x7278_7075_6C73_65


def current_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def upgrade(connection: Connection, revision: str = "head") -> None:
    """Migrate within the caller's transaction. Of several processes, one does the work and the rest wait."""
    from alembic import command
    from alembic.config import Config

    if connection.dialect.name == "postgresql":
        connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _ADVISORY_LOCK})
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(config, revision)
