"""Who is asking: the tenant of an API key, or without keys whoever has the start-up token.

A proxy on this machine can make anyone look local, so looking local opens nothing that is stored.
"""

import secrets
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from aes_sdk.serve.errors import Code, Refused, token_needed
from aes_sdk.serve.service import Service
from aes_sdk.sql import keys
from aes_sdk.sql.store import DEFAULT_TENANT


def is_loopback(host: str) -> bool:
    """Only by its spelling: a stranger's name can be made to resolve to this machine."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


class Access:
    """Keys are looked up for every request, so that adding or revoking one holds at once."""

    def __init__(self, service: Service, needs_keys: bool) -> None:
        self._service, self._needs_keys = service, needs_keys

    async def tenant(self, headers: Headers) -> str | None:
        """None for a local request without credentials. Raise Refused for any other stranger."""
        if "authorization" in headers:
            return await self._tenant_of(headers["authorization"])
        if await self._has_keys():
            raise Refused(Code.UNAUTHORIZED, "Send an API key, as `Authorization: Bearer KEY`.")
        if not _is_local(headers):
            raise _foreign()
        return None

    async def check_open_page(self, headers: Headers) -> None:
        """For what needs no key. With keys in use it must answer while the database is away."""
        is_visit = headers.get("sec-fetch-dest") == "document" and _names_us(headers)
        if not (is_visit or _is_local(headers) or await self._has_keys()):
            raise _foreign()

    async def _tenant_of(self, authorization: str) -> str:
        service, (scheme, _, key) = self._service, authorization.partition(" ")
        key = key.strip() if scheme.lower() == "bearer" else ""
        tenant = await service.lookups.run(lambda: keys.tenant_of(service.database, key))
        if tenant is None:
            if not await self._has_keys():
                if secrets.compare_digest(key.encode(), service.token.encode()):
                    return DEFAULT_TENANT
                raise token_needed()
            raise Refused(
                Code.UNAUTHORIZED,
                "The API key is unknown or revoked. Send one as `Authorization: Bearer KEY`.",
            )
        self._needs_keys = True
        return tenant

    async def _has_keys(self) -> bool:
        service = self._service
        if not self._needs_keys and await service.lookups.run(
            lambda: keys.has_had_keys(service.database)
        ):
            self._needs_keys = True
        return self._needs_keys


def _names_us(headers: Headers) -> bool:
    try:
        return is_loopback(urlsplit(f"//{headers.get('host', '')}").hostname or "")
    except ValueError:
        return False


def _is_local(headers: Headers) -> bool:
    """Not from another site's page in a browser here, nor passed on by a proxy."""
    own = f"http://{headers.get('host')}"
    return (
        _names_us(headers)
        and headers.get("origin", own) == own
        and headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        and not ("forwarded" in headers or "x-forwarded-for" in headers)
    )


def _foreign() -> Refused:
    return Refused(
        Code.FORBIDDEN_ORIGIN,
        "Without a key or token, only programs on this machine are served, at localhost or "
        "127.0.0.1. Ask the operator for a key.",
    )
