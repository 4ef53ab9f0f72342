"""The options that say where prompts are kept: in a folder, or in a database."""

from functools import wraps
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from aes_sdk.cli import options
from aes_sdk.cli.options import Command
from aes_sdk.core.errors import InputError, UnknownPromptError
from aes_sdk.core.prompts.library import nearest
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.prompts.stores.folder import FolderStore
from aes_sdk.core.system.extras import need_extra
from aes_sdk.core.system.files import make_private

if TYPE_CHECKING:
    from aes_sdk.sql.database import Database

EMBEDDED = "embedded"
_MOST_TO_SEARCH = 300
_FORMS = f"sqlite:///PATH, postgresql://USER:PASSWORD@HOST/NAME, or {EMBEDDED}: the file in your "
_FORMS += "user's application folder."

database = click.option(
    "--database",
    metavar="URL",
    envvar="AES_DATABASE",
    show_envvar=True,
    default=EMBEDDED,
    show_default=True,
    help=_FORMS,
)
_instead = click.option(
    "--database",
    metavar="URL",
    envvar="AES_DATABASE",
    show_envvar=True,
    help=f"In place of a folder, the database of `aes serve`: {_FORMS}",
)
_tenant = click.option("--tenant", metavar="NAME", help="Whose prompts in the database.")


def open_database(url: str) -> "Database":
    """From --database."""
    need_extra("sql", "A database", "sqlalchemy")
    from aes_sdk.sql import database

    if url != EMBEDDED:
        return database.open_database(url)
    file = _embedded_file()
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    make_private(file.parent)
    return database.open_database(database.sqlite_url(file))


def _embedded_file() -> Path:
    return Path(click.get_app_dir("aes-sdk")) / "aes.sqlite"


def store(command: Command) -> Command:
    """Add --prompts-dir, --database and --tenant, as one `store` argument."""

    @wraps(command)
    def with_store(**given: Any) -> Any:
        (opened,) = _open(given, every_tenant=False).values()
        try:
            return command(store=opened, **given)
        except UnknownPromptError as error:
            # Whoever runs the command may list these names anyway.
            known = list(islice(opened.names(), _MOST_TO_SEARCH)) if error.name else []
            hint = nearest(error.name or "", known, "Of your own, the nearest are")
            raise UnknownPromptError(f"{error}{hint}") from error

    return options.prompts_dir(_instead(_tenant(with_store)))


def every_store(command: Command) -> Command:
    """As `store`, but a `stores` argument by tenant: without --tenant, all of a database's."""

    @wraps(command)
    def with_stores(**given: Any) -> Any:
        stores = _open(given, every_tenant=True)
        return command(stores=stores, **given)

    return options.prompts_dir(_instead(_tenant(with_stores)))


def everything(command: Command) -> Command:
    """As `store`, but all that one tenant has: a list of stores as `kept`, and any `classes`.

    With no place named, that is the prompts folder and the desk's database.
    """

    @wraps(command)
    def with_everything(**given: Any) -> Any:
        url, (found,) = given["database"], _open(given, every_tenant=False).items()
        tenant, own = found
        if tenant is None and (_is_typed("prompts_dir") or not _embedded_file().exists()):
            return command(kept=[own], classes=None, **given)
        opened = open_database(url or EMBEDDED)
        from aes_sdk.classes.storage import Classes
        from aes_sdk.sql.store import DEFAULT_TENANT, store_in

        kept = [own] if tenant else [own, store_in(opened, DEFAULT_TENANT)]
        return command(kept=kept, classes=Classes(opened, tenant or DEFAULT_TENANT), **given)

    return options.prompts_dir(_instead(_tenant(with_everything)))


def _open(given: dict[str, Any], every_tenant: bool) -> dict[str | None, PromptStore]:
    """It takes its options out of `given`."""
    folder, url, tenant = (given.pop(name) for name in ("prompts_dir", "database", "tenant"))
    if _is_typed("prompts_dir") and _is_typed("database"):
        raise InputError("Prompts are kept in one place. Give --prompts-dir or --database.")
    if url is None or _is_typed("prompts_dir"):
        if tenant is not None:
            raise InputError("A folder has no tenants. Give --database, or leave out --tenant.")
        return {None: FolderStore(folder)}
    opened = open_database(url)
    from aes_sdk.sql.store import DEFAULT_TENANT, store_in, tenants_of

    unnamed = tenants_of(opened) if every_tenant else [DEFAULT_TENANT]
    return {own: store_in(opened, own) for own in (unnamed if tenant is None else [tenant])}


def _is_typed(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is ParameterSource.COMMANDLINE
