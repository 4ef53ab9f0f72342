"""One pool of connections for each database, which all its tenants share."""

import os
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Executable, QueuePool, Row, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from aes_sdk.core.errors import AesError, InputError, StoreError
from aes_sdk.core.system.files import create_private
from aes_sdk.core.system.threads import no_fork
from aes_sdk.sql import schema, sqlite_files

_FORMS = "Give sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME."
_CONNECTIONS, _MORE_CONNECTIONS, _WAIT_SECONDS = 8, 8, 30
_LOCK_SECONDS = 5  # In PostgreSQL. SQLite has one lock for everything, and waits the longer time.
# Without these, a server that has vanished would hold a thread for minutes.
_POSTGRESQL = {"connect_timeout": "5", "tcp_user_timeout": "15000", "keepalives_idle": "10"}
_POSTGRESQL["client_encoding"] = "utf8"  # Otherwise a SQL_ASCII database answers with bytes.
# By PostgreSQL's SQLSTATE or SQLite's name. SQLite tells of a used-up quota as a failed write.
_FULL = ("53100", "SQLITE_FULL", "SQLITE_IOERR_WRITE")
_LOCKED = ("55P03", "SQLITE_BUSY")
_UNTRANSLATABLE = "22P05"
_OPEN: weakref.WeakValueDictionary[URL, "Database"] = weakref.WeakValueDictionary()


class Database:
    """It survives a fork, and a server that goes away and comes back."""

    def __init__(self, url: URL) -> None:
        self.url, self._process = url, os.getpid()
        self._is_sqlite = url.get_backend_name() == "sqlite"
        self._file: Path | None = None
        is_alone = _is_in_memory(url)  # Such a database is its one connection.
        options = {
            "pysqlite": {"timeout": _WAIT_SECONDS, "check_same_thread": False},
            # Behind PgBouncer, the next statement may not reach the connection that prepared it.
            "psycopg": {"prepare_threshold": None},
        }
        try:
            self._engine = create_engine(
                url if self._is_sqlite else url.set(query={**_POSTGRESQL, **url.query}),
                isolation_level="AUTOCOMMIT",  # A read is then one round trip.
                poolclass=QueuePool,
                pool_size=1 if is_alone else _CONNECTIONS,
                max_overflow=0 if is_alone else _MORE_CONNECTIONS,
                pool_timeout=_WAIT_SECONDS,
                hide_parameters=True,  # They are essays.
                connect_args=options.get(url.get_driver_name(), {}),
            )
        except (ImportError, ArgumentError) as error:
            raise StoreError(
                f"The driver of {self} cannot be used ({error}). Install the extra aes-sdk[sql]. "
                f"{_FORMS}"
            ) from error
        if self._is_sqlite:
            event.listen(self._engine, "connect", _overwrite_what_is_deleted)
        weakref.finalize(self, _close, self._engine, self._process)

    def __str__(self) -> str:
        return self.url.set(query={}).render_as_string(hide_password=True)

    def rows(
        self, query: Executable, values: Mapping[str, Any] | None = None
    ) -> Sequence[Row[Any]]:
        """Read. A connection that has died in the pool is replaced."""
        with self._connection() as connection:
            try:
                return connection.execute(query, values).all()
            except DBAPIError as error:
                if not error.connection_invalidated:
                    raise
                connection.rollback()
                return connection.execute(query, values).all()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """It is on disk when the block ends."""
        # A setting of the transaction, since a pooler shares a session among its clients.
        begin = f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{_LOCK_SECONDS}s'"
        begin = "BEGIN IMMEDIATE" if self._is_sqlite else begin
        with self._connection() as connection:
            try:
                connection.exec_driver_sql(begin)
            except DBAPIError as error:
                if not error.connection_invalidated:
                    raise
                connection.rollback()
                connection.exec_driver_sql(begin)
            try:
                yield connection
                file = self._file
                with sqlite_files.erasing_old_pages(connection, file) if file else nullcontext():
                    connection.exec_driver_sql("COMMIT")
            except BaseException:
                with suppress(SQLAlchemyError):
                    connection.exec_driver_sql("ROLLBACK")
                raise

    def erase_deleted(self) -> None:
        """Rebuild SQLite's file. It overwrites a deleted row, but not copies left as rows moved."""
        if not self._file:
            return
        try:
            with self._connection() as connection:
                connection.exec_driver_sql("VACUUM")
                sqlite_files.empty_the_log(connection, self._file)
        except StoreError as error:
            raise StoreError.coded(
                "not_erased",
                "It is deleted, but the database's file could not be rebuilt, and may hold traces "
                "of it until the next deletion.",
                "That needs as much free space as the file takes, and no other program using it.",
            ) from error

    def make_private(self) -> None:
        """Let only their owner read SQLite's files, also those that others could read so far."""
        if self._is_sqlite:
            with self._connection() as connection:
                self._file = sqlite_files.file_of(connection)
        if self._file:
            sqlite_files.make_all_private(self._file)

    def migrate(self) -> None:
        """Make the tables, or bring them up to date. Current ones need no right to write."""
        # After a failure the transaction tries again, and tells why not.
        with self._connection() as connection, suppress(DBAPIError):
            if schema.is_current(connection):
                return
        with self.transaction() as connection:
            schema.migrate(connection)

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        with no_fork:
            if self._process != os.getpid() and not _is_in_memory(self.url):
                self._engine.dispose(close=False)  # They are the parent's.
                self._process = os.getpid()
            try:
                with self._engine.connect() as connection:
                    yield connection
            except SQLAlchemyError as error:
                raise self._failure(getattr(error, "orig", error)) from error

    def _failure(self, error: Exception) -> AesError:
        kind = getattr(error, "sqlstate", None) or getattr(error, "sqlite_errorname", None)
        if kind in _FULL:
            cause = f"The disk of the database {self} is full, so nothing was changed."
            return StoreError.coded("disk_full", cause, "Free some space, and try again.")
        if kind in _LOCKED:
            cause = f"Another change has locked the database {self}, so nothing was changed."
            return StoreError.coded("locked", cause, "Try again.")
        if kind == _UNTRANSLATABLE:
            return InputError(
                "A name has a character that the database's encoding lacks. Choose another name, "
                "or use a database in UTF8."
            )
        cause = str(error).partition("\n")[0].rstrip(".")  # Later lines may quote a row.
        return StoreError(
            f"The database {self} failed: {cause}. Check that it is there and may be written, and "
            "try again."
        )


def open_database(given: str | URL) -> Database:
    """With its tables made, or migrated."""
    url = _checked(given)
    if _is_in_memory(url):
        database = Database(url)
    else:
        database = _OPEN.get(url) or _OPEN.setdefault(url, Database(url))
        if url.get_backend_name() == "sqlite" and "uri" not in url.query:
            with suppress(OSError):  # If it cannot be made, SQLite says so.
                create_private(Path(str(url.database)))
        database.make_private()
    database.migrate()
    return database


def sqlite_url(path: Path) -> URL:
    """Whatever characters the path has."""
    return URL.create("sqlite", database=str(path))


def _checked(given: str | URL) -> URL:
    try:
        url = make_url(given)
    except (ArgumentError, ValueError):  # Not quoted: it may hold a password.
        raise InputError(f"The database is not given as a URL. {_FORMS}") from None
    if url.drivername == "postgres":  # As many hosts write it.
        url = url.set(drivername="postgresql")
    if url.get_backend_name() not in ("sqlite", "postgresql"):
        raise InputError(f"A {url.get_backend_name()} database cannot be used. {_FORMS}")
    if url.get_backend_name() != "sqlite" or _is_in_memory(url) or "uri" in url.query:
        return url
    return url.set(database=str(Path(str(url.database)).expanduser().absolute()))


def _is_in_memory(url: URL) -> bool:
    return url.get_backend_name() == "sqlite" and url.database in (None, "", ":memory:")


def _overwrite_what_is_deleted(connection: Any, _: object) -> None:
    connection.execute("PRAGMA secure_delete = ON")


def _close(engine: Any, process: int) -> None:
    engine.dispose(close=process == os.getpid())
