"""The tables, and the migrations that lead to them. docs/contributors/formats.md describes both."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    inspect,
    select,
    text,
)

from aes_sdk.core.errors import StoreError

_LOCK = 0x6165735F73646B  # "aes_sdk": any number would do, if every release takes the same.
_TABLES = MetaData()

VERSION = Table("aes_version", _TABLES, Column("version", Integer, nullable=False))
# A name may be too long for PostgreSQL's index, so its hash is the key.
PROMPTS = Table(
    "aes_prompts",
    _TABLES,
    Column("tenant", Text, primary_key=True),
    Column("name_hash", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("content_hash", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)
CACHES = Table(
    "aes_caches",
    _TABLES,
    Column("tenant", Text, primary_key=True),
    Column("name_hash", Text, primary_key=True),
    Column("learner", Text, primary_key=True),
    Column("cache", LargeBinary, nullable=False),
)
KEYS = Table(
    "aes_keys",
    _TABLES,
    Column("key_hash", Text, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("tenant", Text, nullable=False),
    Column("created", Text, nullable=False),
    Column("revoked", Text),
    Column("scopes", Text),  # With spaces between them. NULL stands for all.
)
# A class's id is random, and its other rows are reached by it. Its stamp changes with every write.
CLASSROOMS = Table(
    "aes_classrooms",
    _TABLES,
    Column("id", Text, primary_key=True),
    Column("tenant", Text, nullable=False, index=True),
    Column("created", Text, nullable=False),
    Column("stamp", Text, nullable=False),
)
RECORDS = Table(
    "aes_classroom_records",
    _TABLES,
    Column("class_id", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("fields", Text, nullable=False),
    Column("content", LargeBinary),
)
DRAFTS = Table(
    "aes_classroom_drafts",
    _TABLES,
    Column("class_id", Text, primary_key=True),
    Column("drafts", Text, nullable=False),
)
# For LTI. Times are seconds since 1970, and what a person or a platform wrote is kept as JSON.
LTI_PLATFORMS = Table(
    "aes_lti_platforms",
    _TABLES,
    Column("id", Text, primary_key=True),
    Column("tenant", Text, nullable=False),
    Column("issuer", Text, nullable=False, index=True),
    Column("fields", Text, nullable=False),
)
LTI_LOGINS = Table(
    "aes_lti_logins",
    _TABLES,
    Column("state", Text, primary_key=True),
    Column("nonce", Text, nullable=False),
    Column("platform", Text, nullable=False),
    Column("expires", BigInteger, nullable=False, index=True),
)
LTI_LINKS = Table(
    "aes_lti_links",
    _TABLES,
    Column("class_id", Text, primary_key=True),
    Column("platform", Text, nullable=False),
    Column("link_hash", Text, nullable=False, unique=True),
    Column("endpoint", Text, nullable=False),
    Column("drafts", Integer, nullable=False),
    Column("is_open", Boolean, nullable=False),
    Column("shows_marks", Boolean, nullable=False),
    Column("busy_until", BigInteger, nullable=False),
)
LTI_SESSIONS = Table(
    "aes_lti_sessions",
    _TABLES,
    Column("token_hash", Text, primary_key=True),
    Column("class_id", Text, nullable=False, index=True),
    Column("user_id", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("is_teacher", Boolean, nullable=False),
    Column("expires", BigInteger, nullable=False, index=True),
)
LTI_STUDENTS = Table(
    "aes_lti_students",
    _TABLES,
    Column("class_id", Text, primary_key=True),
    Column("user_id", Text, primary_key=True),
    Column("typed", Text, nullable=False),
    Column("posted", Text, nullable=False),
)
LTI_PAGES = Table(
    "aes_lti_pages",
    _TABLES,
    Column("class_id", Text, primary_key=True),
    Column("essay", BigInteger, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("content", Text, nullable=False),
)
LTI_OF_A_CLASS = (LTI_LINKS, LTI_SESSIONS, LTI_STUDENTS, LTI_PAGES)


def _to_version_1(connection: Connection) -> None:
    _TABLES.create_all(connection, [VERSION, PROMPTS, CACHES], checkfirst=False)
    connection.exec_driver_sql(
        "CREATE TABLE aes_keys (key_hash TEXT NOT NULL PRIMARY KEY, id TEXT NOT NULL UNIQUE, "
        "tenant TEXT NOT NULL, created TEXT NOT NULL, revoked TEXT)"
    )
    connection.execute(VERSION.insert().values(version=0))


def _to_version_2(connection: Connection) -> None:
    """Its tables for classes are replaced in version 3, so a new database never has them."""


def _to_version_3(connection: Connection) -> None:
    from aes_sdk.sql.version_2 import migrate_classes  # It imports these tables.

    _TABLES.create_all(connection, [CLASSROOMS, RECORDS, DRAFTS], checkfirst=False)
    migrate_classes(connection)


def _to_version_4(connection: Connection) -> None:
    connection.exec_driver_sql("ALTER TABLE aes_keys ADD COLUMN scopes TEXT")
    _TABLES.create_all(connection, [LTI_PLATFORMS, LTI_LOGINS, *LTI_OF_A_CLASS], checkfirst=False)


# Only ever add to these. Before a table above changes, copy its old form into its migration.
MIGRATIONS = [
    _to_version_1,
    _to_version_2,
    _to_version_3,
    _to_version_4,
]


def is_current(connection: Connection) -> bool:
    """Raise StoreError if the database is newer than this release."""
    return _version(connection) == len(MIGRATIONS)


def migrate(connection: Connection) -> None:
    """Within one transaction, which any other instance that starts now waits for."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
        connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _LOCK})
    for migration in MIGRATIONS[_version(connection) :]:
        migration(connection)
    connection.execute(VERSION.update().values(version=len(MIGRATIONS)))


def _version(connection: Connection) -> int:
    if not inspect(connection).has_table(VERSION.name):
        return 0
    version: int = connection.execute(select(VERSION.c.version)).scalar_one()
    if version > len(MIGRATIONS):
        raise StoreError(
            f"The database has schema version {version}, newer than the version "
            f"{len(MIGRATIONS)} that this aes-sdk reads. Upgrade aes-sdk."
        )
    return version
