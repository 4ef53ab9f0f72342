"""The LTI platforms that an administrator has registered."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, select

from aes_sdk.core.errors import InputError
from aes_sdk.core.prompts.analysis import digest_of
from aes_sdk.sql.database import Database
from aes_sdk.sql.schema import LTI_LINKS, LTI_PLATFORMS


@dataclass(frozen=True)
class Platform:
    """One client id of one LMS, for one tenant."""

    tenant: str
    kind: str  # "canvas", "moodle" or "other".
    issuer: str
    client_id: str
    deployments: list[str]
    origins: list[str]  # Its sites. Only they may frame the tool, and hold line items.
    login_url: str
    token_url: str
    keys_url: str
    tool_url: str  # Where browsers reach this service.
    public_key: str = field(repr=False)
    private_key: str = field(repr=False)  # The tool's, to ask this platform for access tokens.

    @property
    def id(self) -> str:
        """The same if it is removed and registered again, so that it finds its classes."""
        return digest_of([self.tenant, self.issuer, self.client_id])[:12]


def add_platform(database: Database, platform: Platform) -> None:
    """Register it, or change its registration. It then keeps its key, which platforms cache."""
    fields = dict(vars(platform))
    for old in platforms_from(database, platform.issuer):
        if old.id == platform.id:
            fields |= {"public_key": old.public_key, "private_key": old.private_key}
        elif old.client_id == platform.client_id:
            raise InputError(
                f"This client id is registered for the tenant {old.tenant!r}, as {old.id}. Remove "
                "that first, or make another client id on the platform."
            )
    row = {"id": platform.id, "tenant": platform.tenant, "issuer": platform.issuer}
    with database.transaction() as connection:
        connection.execute(LTI_PLATFORMS.delete().where(LTI_PLATFORMS.c.id == platform.id))
        connection.execute(LTI_PLATFORMS.insert(), row | {"fields": json.dumps(fields)})


def remove_platform(database: Database, platform_id: str) -> None:
    """Refuse its launches and sessions from now on. Its classes stay."""
    if platform_id not in [platform.id for platform in list_platforms(database)]:
        cause = "No platform has this id."
        raise InputError.coded("unknown_platform", cause, "{list_platforms} shows the ids.")
    with database.transaction() as connection:
        connection.execute(LTI_PLATFORMS.delete().where(LTI_PLATFORMS.c.id == platform_id))


def list_platforms(database: Database, *conditions: ColumnElement[Any]) -> list[Platform]:
    """By tenant."""
    query = select(LTI_PLATFORMS.c.fields).where(*conditions)
    rows = database.rows(query.order_by(LTI_PLATFORMS.c.tenant, LTI_PLATFORMS.c.id))
    return [Platform(**json.loads(fields)) for (fields,) in rows]


def platforms_from(database: Database, issuer: str) -> list[Platform]:
    """All schools on Canvas's cloud have the same issuer."""
    if not issuer.isprintable():  # PostgreSQL takes no NUL.
        return []
    return list_platforms(database, LTI_PLATFORMS.c.issuer == issuer)


def platform_of(database: Database, class_id: str) -> Platform | None:
    """The platform whose launch made this class, if it is still registered."""
    if not re.fullmatch("[0-9a-f]+", class_id):
        return None
    linked = LTI_LINKS.c.class_id == class_id, LTI_LINKS.c.platform == LTI_PLATFORMS.c.id
    return next(iter(list_platforms(database, *linked)), None)
