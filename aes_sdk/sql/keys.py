"""API keys, each for one tenant. Only their hashes are stored."""

import hashlib
import secrets
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import bindparam, select

from aes_sdk.core.errors import InputError
from aes_sdk.sql.database import Database
from aes_sdk.sql.schema import KEYS
from aes_sdk.sql.store import as_tenant

_TENANT = select(KEYS.c.tenant).where(
    KEYS.c.key_hash == bindparam("hash"), KEYS.c.revoked.is_(None)
)
_ANY = select(KEYS.c.id).limit(1)


class Key(NamedTuple):
    """What may be shown of a key. The key itself starts with aes_ID_."""

    id: str
    tenant: str
    created: str
    revoked: str | None


def add_key(database: Database, tenant: str) -> str:
    """The key itself, which cannot be had again."""
    key_id = secrets.token_hex(6)
    key = f"aes_{key_id}_{secrets.token_hex(32)}"
    row = {"key_hash": _hash(key), "id": key_id, "tenant": as_tenant(tenant), "created": _now()}
    with database.transaction() as connection:
        connection.execute(KEYS.insert(), row)
    return key


def list_keys(database: Database) -> list[Key]:
    """The oldest first."""
    query = select(*(KEYS.c[name] for name in Key._fields)).order_by(KEYS.c.created, KEYS.c.id)
    return [Key._make(row) for row in database.rows(query)]


def revoke_key(database: Database, key_id: str) -> None:
    """Its row stays, so that revoking the last key does not open the service to everyone."""
    if key_id not in [key.id for key in list_keys(database)]:
        raise InputError.coded("unknown_key", "No key has this id.", "{list_keys} shows the ids.")
    update = KEYS.update().where(KEYS.c.id == key_id, KEYS.c.revoked.is_(None))
    with database.transaction() as connection:
        connection.execute(update.values(revoked=_now()))


def tenant_of(database: Database, key: str) -> str | None:
    """None if the key is unknown or revoked."""
    return next((tenant for (tenant,) in database.rows(_TENANT, {"hash": _hash(key)})), None)


def has_had_keys(database: Database) -> bool:
    """Revoked ones count."""
    return bool(database.rows(_ANY))


def _hash(key: str) -> str:
    """A key is 256 random bits, so it needs no salt and no slow hash."""
    return hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
