"""API keys and browser sessions. Only their hashes are stored."""

import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Literal, get_args

from pydantic import BaseModel
from sqlalchemy import func, select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.sources import source_named
from rxpulse_services.db.bulk import upsert
from rxpulse_services.db.cache import outlast_readers
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.keys import api_keys, sessions

Scope = Literal["read", "push", "admin"]  # each may do all that those before it may

SESSION = timedelta(days=14)
_SESSIONS_PER_KEY = 100
_SCOPES = get_args(Scope)


class ApiKey(BaseModel):
    id: str
    name: str
    scope: Scope
    sources: list[str]  # those that a push key may write to
    created_at: datetime
    revoked_at: datetime | None

    def may(self, scope: Scope) -> bool:
        return _SCOPES.index(self.scope) >= _SCOPES.index(scope)


def new_secret() -> str:
    return "rxp_" + secrets.token_urlsafe(32)


def hash_secret(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow password hash would add only latency.
    return sha256(secret.encode(errors="replace")).hexdigest()


def create_key(store: Store, name: str, scope: Scope, sources: Sequence[str] = ()) -> tuple[ApiKey, str]:
    """The key and its secret, which cannot be shown again. A push key's source is by default its name."""
    if sources and scope != "push":
        raise InvalidInputError("Only a push key has sources. Add --scope push.")
    own = sorted({*map(source_named, sources or [name])}) if scope == "push" else []
    secret = new_secret()
    key = _add(store, name, scope, hash_secret(secret), own)
    outlast_readers()
    return key, secret


def install_first_key(store: Store) -> None:
    """Add the admin key named in the settings. One that was revoked stays revoked."""
    if store.settings.first_key_hash:
        _add(store, "first", "admin", store.settings.first_key_hash, [])


def revoke_key(store: Store, key_id: str) -> None:
    """The row stays: a store that has ever had a key never again answers without one."""
    revoked = {"revoked_at": func.coalesce(api_keys.c.revoked_at, now().replace(tzinfo=None))}
    with store.write() as connection:
        if not connection.execute(api_keys.update().where(api_keys.c.id == key_id).values(revoked)).rowcount:
            raise NotFoundError(f"There is no key {key_id!r}. `rxpulse keys list` shows their ids.")
    outlast_readers()


def keys_by_hash(store: Store) -> dict[str, ApiKey]:
    with store.read() as connection:
        rows = connection.execute(select(api_keys).order_by(api_keys.c.created_at)).mappings()
        return {row["hash"]: ApiKey.model_validate(dict(row)) for row in rows}


def credentials(store: Store) -> dict[str, ApiKey]:
    """The keys by their hashes, and by `session_name` of each open session."""
    keys = keys_by_hash(store)
    by_id = {key.id: key for key in keys.values()}
    with store.read() as connection:
        rows = connection.execute(select(sessions).where(sessions.c.expires_at > now()))
        return keys | {row.hash: by_id[row.key_id] for row in rows if row.key_id in by_id}


def session_name(token: str) -> str:
    """No key has such a hash, so a cookie cannot serve as a key, nor a key as a cookie."""
    return f"session:{hash_secret(token)}"


def open_session(store: Store, secret: str) -> str | None:
    """A token for a browser to keep in place of the key. None if the key is not valid."""
    key, token = keys_by_hash(store).get(hash_secret(secret)), secrets.token_urlsafe(32)
    if key is None or key.revoked_at:
        return None
    newest = select(sessions.c.hash).where(sessions.c.key_id == key.id).order_by(sessions.c.expires_at.desc())
    with store.write() as connection:
        connection.execute(
            sessions.insert().values(hash=session_name(token), key_id=key.id, expires_at=now() + SESSION)
        )
        surplus = (sessions.c.key_id == key.id) & sessions.c.hash.not_in(newest.limit(_SESSIONS_PER_KEY))
        connection.execute(sessions.delete().where(surplus | (sessions.c.expires_at < now())))
    outlast_readers()
    return token


def close_session(store: Store, token: str) -> None:
    with store.write() as connection:
        connection.execute(sessions.delete().where(sessions.c.hash == session_name(token)))
    outlast_readers()


def _add(store: Store, name: str, scope: Scope, hashed: str, sources: list[str]) -> ApiKey:
    key = ApiKey(
        id=secrets.token_hex(6), name=name, scope=scope, sources=sources, created_at=now(), revoked_at=None
    )
    with store.write() as connection:
        statement = upsert(connection, api_keys).values(hash=hashed, **key.model_dump())
        connection.execute(statement.on_conflict_do_nothing(index_elements=["hash"]))
    return key
