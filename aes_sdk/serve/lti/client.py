"""Sets pylti1p3 up for one platform, with calls that reach no other address and cannot hang."""

import time
from typing import Any

import requests
from pylti1p3.exception import LtiServiceException
from pylti1p3.service_connector import ServiceConnector, TServiceConnectorResponse
from pylti1p3.tool_config.dict import ToolConfDict

from aes_sdk.sql.platforms import Platform

TIMEOUTS = 5, 20  # Seconds to connect, and to wait for an answer.
_SECONDS_IN_ALL = 120  # A platform's pages of results might never end.


class ForeignAddress(requests.RequestException):
    """The platform has named an address that is not registered for it."""


def configuration(platform: Platform) -> ToolConfDict:
    """It knows no other platform, so none can answer a login that went to this one."""
    settings: Any = {
        "client_id": platform.client_id,
        "deployment_ids": platform.deployments,
        "auth_login_url": platform.login_url,
        "auth_token_url": platform.token_url,
        "key_set_url": platform.keys_url,
    }
    known = ToolConfDict({platform.issuer: settings})
    known.set_private_key(platform.issuer, platform.private_key)
    known.set_public_key(platform.issuer, platform.public_key)
    return known


class PlatformSession(requests.Session):
    """It calls only the platform's sites, and its addresses for tokens and keys."""

    def __init__(self, platform: Platform) -> None:
        super().__init__()
        self._sites = tuple(f"{origin}/" for origin in platform.origins)
        exact = platform.token_url, platform.keys_url
        self._exact = {requests.Request("GET", url).prepare().url for url in exact}
        self._deadline = time.monotonic() + _SECONDS_IN_ALL

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        """Follow no redirect, since it could lead anywhere."""
        if not (request.url in self._exact or str(request.url).startswith(self._sites)):
            raise ForeignAddress(request=request)
        if time.monotonic() > self._deadline:
            raise requests.Timeout(request=request)
        response = super().send(
            request, **options | {"timeout": TIMEOUTS, "allow_redirects": False}
        )
        if 300 <= response.status_code < 400:  # pylti1p3 would take it for a success.
            raise LtiServiceException("The platform redirected.", response)
        return response


class Connector(ServiceConnector):
    """It lasts for one request of a teacher's, and keeps its access token for that long."""

    _token: str | None = None

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        return self._token

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._token = access_token

    def make_service_request(self, *arguments: Any, **options: Any) -> TServiceConnectorResponse:
        """pylti1p3 finds the next page only if its `rel` is quoted. A missed page hides grades."""
        response = super().make_service_request(
            *arguments, case_insensitive_headers=True, **options
        )
        links = requests.utils.parse_header_links(response["headers"].get("link", ""))
        response["next_page_url"] = {link.get("rel"): link["url"] for link in links}.get("next")
        return response
