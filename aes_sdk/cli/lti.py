"""aes lti, which registers the learning platforms that may launch `aes serve`."""

import re
from urllib.parse import urlsplit

import click

from aes_sdk.cli import options
from aes_sdk.cli.terminal import note, print_json, print_table
from aes_sdk.core.errors import InputError
from aes_sdk.core.system.extras import need_extra
from aes_sdk.lms.lti import CANVAS, KINDS, MOODLE

_ADDRESSES = ("issuer", "login_url", "token_url", "keys_url")
_PATHS = {
    CANVAS: ("/api/lti/authorize_redirect", "/login/oauth2/token", "/api/lti/security/jwks"),
    MOODLE: ("/mod/lti/auth.php", "/mod/lti/token.php", "/mod/lti/certs.php"),
}
_URL = re.compile(r"https?://([a-z0-9.-]+|\[::1\])(:\d{1,5})?(/[!-~]*)?", re.IGNORECASE)


@click.group()
def lti() -> None:
    """Manage the platforms, such as Canvas and Moodle, that launch `aes serve` by LTI 1.3."""


@lti.command()
@click.argument("tenant")
@click.option("--kind", type=click.Choice(KINDS), required=True, help="Which platform it is.")
@click.option(
    "--url",
    "urls",
    multiple=True,
    required=True,
    help="The platform's address. Repeat it for each further name that the platform has.",
)
@click.option("--client-id", required=True, help="The id that the platform gave the tool.")
@click.option(
    "--deployment", "deployments", multiple=True, required=True, help="Its id. May be repeated."
)
@click.option("--tool-url", required=True, help="The address at which browsers reach this service.")
@click.option("--issuer", help="This and the next three follow from --url for Canvas and Moodle.")
@click.option("--login-url", help="The platform's address for authentication requests.")
@click.option("--token-url", help="Its address for access tokens.")
@click.option("--keys-url", help="Its address for public keys.")
@options.database()
def add(
    tenant: str,
    kind: str,
    urls: tuple[str, ...],
    client_id: str,
    deployments: tuple[str, ...],
    tool_url: str,
    database: str,
    **given: str | None,
) -> None:
    """Register a platform for TENANT, and print its id. Run it again to replace the registration.

    From then on, every request to the service needs an API key or a launch.
    """
    need_extra("lti", "This", "pylti1p3", "fastapi", "sqlalchemy")
    from jwcrypto.jwk import JWK

    from aes_sdk.sql.platforms import Platform, add_platform
    from aes_sdk.sql.store import as_tenant

    sites = [_checked("--url", url).rstrip("/") for url in urls]
    addresses = _usual(kind, sites[0]) | {name: value for name, value in given.items() if value}
    if lacking := [_option(name) for name in _ADDRESSES if name not in addresses]:
        raise InputError(f"With --kind {kind}, also give {', '.join(lacking)}.")
    issuer = addresses.pop("issuer")
    if not all(each.strip() and each.isprintable() for each in (issuer, client_id, *deployments)):
        raise InputError("--issuer, --client-id or --deployment is empty. Copy the platform's.")
    key = JWK.generate(kty="RSA", size=2048)
    platform = Platform(
        as_tenant(tenant),
        kind,
        issuer,
        client_id.strip(),
        [deployment.strip() for deployment in deployments],
        list(dict.fromkeys(map(_origin, sites))),
        **{name: _checked(_option(name), url) for name, url in addresses.items()},
        tool_url=_checked("--tool-url", tool_url).rstrip("/"),
        public_key=key.export_to_pem().decode(),
        private_key=key.export_to_pem(private_key=True, password=None).decode(),
    )
    add_platform(options.open_database(database), platform)
    click.echo(platform.id)
    tool = f"{platform.tool_url}/lti"
    note(f"Registered {issuer}, for the deployments {', '.join(platform.deployments)}.")
    note("The platform needs these addresses of the tool:")
    note(f"  login        {tool}/login\n  launch       {tool}/launch\n  public keys  {tool}/keys")


@lti.command("list")
@options.database()
@options.as_json
def show(database: str, as_json: bool) -> None:
    """List the platforms."""
    opened = options.open_database(database)
    from aes_sdk.sql.platforms import list_platforms

    rows = [
        {"id": each.id} | {name: v for name, v in vars(each).items() if not name.endswith("_key")}
        for each in list_platforms(opened)
    ]
    if as_json:
        print_json(rows)
        return
    names, lists = ["id", "tenant", "kind", "client_id"], ["deployments", "origins"]
    cells = ([*(row[n] for n in names), *(" ".join(row[n]) for n in lists)] for row in rows)
    print_table([names + lists, *cells])


@lti.command()
@click.argument("platform_id", metavar="ID")
@options.database()
def remove(platform_id: str, database: str) -> None:
    """Refuse this platform's launches and sessions from now on. Its classes stay."""
    opened = options.open_database(database)
    from aes_sdk.sql.platforms import remove_platform

    remove_platform(opened, platform_id)
    note(f"Removed {platform_id}.")


def _usual(kind: str, site: str) -> dict[str, str]:
    """Canvas's cloud has one issuer and one host for all schools, and others for trying things."""
    if kind not in _PATHS:
        return {}
    issuer, host = site, site
    if kind == CANVAS:
        cloud = re.search(r"(\.beta|\.test)?\.instructure\.com$", _origin(site))
        stage = cloud[1] or "" if cloud else ""
        issuer = f"https://canvas{stage}.instructure.com"
        host = f"https://sso{stage}.canvaslms.com" if cloud else site
    return dict(zip(_ADDRESSES, [issuer, *(host + path for path in _PATHS[kind])], strict=True))


def _checked(option: str, url: str) -> str:
    from aes_sdk.serve.gate import is_loopback

    if not (found := _URL.fullmatch(url)):
        raise InputError(f"{option} {url!r} is not an address. Give one like https://lms.example.")
    if not (url.lower().startswith("https:") or is_loopback(found[1].strip("[]"))):
        raise InputError(f"{option} {url!r} would send students' work in the clear. Use https.")
    return url


def _origin(url: str) -> str:
    scheme, host, *_ = urlsplit(url.lower())
    return f"{scheme}://{host.removesuffix(':443' if scheme == 'https' else ':80')}"


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"
