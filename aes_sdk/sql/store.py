"""A PromptStore in a database that many tenants and many processes share."""

import hashlib
from collections.abc import Mapping
from typing import Any

from sqlalchemy import URL, ColumnElement, Connection, Table, bindparam, select
from sqlalchemy.dialects import postgresql, sqlite

from aes_sdk.core.errors import InputError
from aes_sdk.sql.database import Database, open_database
from aes_sdk.sql.schema import CACHES, PROMPTS

DEFAULT_TENANT = "default"
_LONGEST_TENANT = 200


def _is_the_prompt(table: Table) -> ColumnElement[bool]:
    return (table.c.tenant == bindparam("owner")) & (table.c.name_hash == bindparam("prompt"))


_STAMP = select(PROMPTS.c.content_hash).where(_is_the_prompt(PROMPTS))
_CONTENT = select(PROMPTS.c.content).where(_is_the_prompt(PROMPTS))
_CACHE = select(CACHES.c.cache).where(_is_the_prompt(CACHES), CACHES.c.learner == bindparam("key"))
_DELETE_CACHES = CACHES.delete().where(_is_the_prompt(CACHES))


class SqlStore:
    """One tenant's prompts in SQLite or PostgreSQL. It makes its tables, named aes_*, or migrates.

    Args:
        url: sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME. A pickle holds it.
        tenant: Whose prompts these are: text, or a whole number. It sees no other tenant's.
    """

    def __init__(self, url: str | URL, tenant: str | int = DEFAULT_TENANT) -> None:
        self._tenant = as_tenant(tenant)
        self._database = open_database(url)

    def __reduce__(self) -> tuple[type, tuple[URL, str]]:
        return type(self), (self._database.url, self._tenant)

    def __str__(self) -> str:
        return f"{self._database}, tenant {self._tenant}"

    def names(self) -> list[str]:
        """Of this tenant's prompts."""
        query = select(PROMPTS.c.name).where(PROMPTS.c.tenant == self._tenant)
        return [name for (name,) in self._database.rows(query)]

    def stamp(self, name: str) -> str | None:
        """The content's hash."""
        return next((row[0] for row in self._database.rows(_STAMP, self._which(name))), None)

    def read(self, name: str) -> bytes | None:
        """The content, or None."""
        return next((row[0] for row in self._database.rows(_CONTENT, self._which(name))), None)

    def write(
        self, name: str, content: bytes, previous: bytes | None, caches: Mapping[str, bytes]
    ) -> bool:
        """In one transaction, and only if the content is still `previous`."""
        values = {"content": content, "content_hash": _hash(content)}
        with self._database.transaction() as connection:
            if previous is None:
                row = _insert(connection, PROMPTS).values(**self._keys(name), name=name, **values)
                changed = connection.execute(row.returning(PROMPTS.c.tenant)).all()
            else:
                update = PROMPTS.update().where(
                    _is_the_prompt(PROMPTS), PROMPTS.c.content == previous
                )
                changed = connection.execute(
                    update.values(values).returning(PROMPTS.c.tenant), self._which(name)
                ).all()
            if changed:
                connection.execute(_DELETE_CACHES, self._which(name))
                for key, cache in caches.items():
                    self._add_cache(connection, name, key, cache)
        return bool(changed)

    def delete(self, name: str) -> None:
        """Delete the prompt and every model's cache."""
        with self._database.transaction() as connection:
            connection.execute(PROMPTS.delete().where(_is_the_prompt(PROMPTS)), self._which(name))
            connection.execute(_DELETE_CACHES, self._which(name))

    def erase_deleted(self) -> None:
        """Leave no trace of deleted essays in SQLite's file. It takes time with the file's size."""
        self._database.erase_deleted()

    def read_cache(self, name: str, key: str) -> bytes | None:
        """The cache, or None."""
        found = self._database.rows(_CACHE, self._which(name) | {"key": key})
        return next((cache for (cache,) in found), None)

    def write_cache(self, name: str, content: bytes, key: str, cache: bytes) -> None:
        """The prompt's row is locked meanwhile, so that no cache outlives its essays."""
        which = self._which(name)
        with self._database.transaction() as connection:
            if connection.execute(_STAMP.with_for_update(), which).scalar() == _hash(content):
                connection.execute(_DELETE_CACHES.where(CACHES.c.learner == key), which)
                self._add_cache(connection, name, key, cache)

    def _add_cache(self, connection: Connection, name: str, key: str, cache: bytes) -> None:
        connection.execute(CACHES.insert(), self._keys(name) | {"learner": key, "cache": cache})

    def _keys(self, name: str) -> dict[str, Any]:
        return {"tenant": self._tenant, "name_hash": _hash(name.encode(errors="surrogatepass"))}

    def _which(self, name: str) -> dict[str, Any]:
        """Under other names than the columns', which an UPDATE would take for values to set."""
        return dict(zip(("owner", "prompt"), self._keys(name).values(), strict=True))


def store_in(database: Database, tenant: str) -> SqlStore:
    """A store in a database that is open already."""
    store = object.__new__(SqlStore)
    store._database, store._tenant = database, as_tenant(tenant)
    return store


def tenants_of(database: Database) -> list[str]:
    """Those that have any prompt."""
    return sorted(tenant for (tenant,) in database.rows(select(PROMPTS.c.tenant).distinct()))


def as_tenant(given: object) -> str:
    """None is refused: a school whose id is missing must not share the default's prompts."""
    tenant = str(given) if type(given) is int else given
    if not (
        isinstance(tenant, str) and 0 < len(tenant) <= _LONGEST_TENANT and tenant.isprintable()
    ):
        raise InputError(
            f"{given!r:.60} is not a tenant. Give a whole number, or 1 to {_LONGEST_TENANT} "
            "printable characters."
        )
    return tenant


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _insert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """One that does nothing if the row is there."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table).on_conflict_do_nothing()
    return postgresql.insert(table).on_conflict_do_nothing()
