"""API keys, each for one tenant and some scopes. Only their hashes are stored."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import bindparam, select

from aes_sdk.core.errors import InputError
from aes_sdk.sql.database import Database
from aes_sdk.sql.schema import KEYS, LTI_PLATFORMS
from aes_sdk.sql.store import as_tenant

SCOPES = ("scoring", "prompts", "classes")

_ACCESS = select(KEYS.c.tenant, KEYS.c.scopes).where(
    KEYS.c.key_hash == bindparam("hash"), KEYS.c.revoked.is_(None)
)
_ANY = select(KEYS.c.id).union_all(select(LTI_PLATFORMS.c.id)).limit(1)


class Access(NamedTuple):
    """What a key opens."""

    tenant: str
    scopes: tuple[str, ...] = SCOPES


class Key(NamedTuple):
    """What may be shown of a key. The key itself starts with aes_ID_."""

    id: str
    tenant: str
    created: str
    revoked: str | None
    scopes: tuple[str, ...]


def add_key(database: Database, tenant: str, scopes: Collection[str] = SCOPES) -> str:
    """The key itself, which cannot be had again."""
    if not (scopes and set(SCOPES).issuperset(scopes)):
        raise InputError(f"{scopes!r:.60} are no scopes. Give some of {', '.join(SCOPES)}.")
    key_id = secrets.token_hex(6)
    key = f"aes_{key_id}_{secrets.token_hex(32)}"
    row = {"key_hash": hash_of(key), "id": key_id, "tenant": as_tenant(tenant), "created": _now()}
    row["scopes"] = " ".join(scope for scope in SCOPES if scope in scopes)
    with database.transaction() as connection:
        connection.execute(KEYS.insert(), row)
    return key


def list_keys(database: Database) -> list[Key]:
    """The oldest first."""
    rows = database.rows(select(KEYS).order_by(KEYS.c.created, KEYS.c.id))
    return [Key(k.id, k.tenant, k.created, k.revoked, _scopes(k.scopes)) for k in rows]


def revoke_key(database: Database, key_id: str) -> None:
    """Its row stays, so that revoking the last key does not open the service to everyone."""
    if key_id not in [key.id for key in list_keys(database)]:
        raise InputError.coded("unknown_key", "No key has this id.", "{list_keys} shows the ids.")
    update = KEYS.update().where(KEYS.c.id == key_id, KEYS.c.revoked.is_(None))
    with database.transaction() as connection:
        connection.execute(update.values(revoked=_now()))


def access_of(database: Database, key: str) -> Access | None:
    """None if the key is unknown or revoked."""
    rows = database.rows(_ACCESS, {"hash": hash_of(key)})
    return next((Access(row.tenant, _scopes(row.scopes)) for row in rows), None)


def has_had_keys(database: Database) -> bool:
    """Revoked ones count, and so does an LTI platform, whose launches come from outside."""
    return bool(database.rows(_ANY))


def _scopes(stored: str | None) -> tuple[str, ...]:
    """A key from before there were scopes has them all."""
    return SCOPES if stored is None else tuple(stored.split())


def hash_of(key: str) -> str:
    """A key is 256 random bits, so it needs no salt and no slow hash."""
    return hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
