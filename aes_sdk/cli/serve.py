"""aes serve, and aes desk, which is the same with a browser."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import Any

import click

from aes_sdk.cli import options, stores
from aes_sdk.cli.browser import opened_in_browser
from aes_sdk.cli.options import Command
from aes_sdk.cli.terminal import note
from aes_sdk.core.scoring.engine import open_engine
from aes_sdk.core.system.extras import need_extra
from aes_sdk.core.system.scratch import remove_abandoned
from aes_sdk.lms.upload_log import UploadLog

_LOOPBACK = "127.0.0.1"
_PACKAGES = (
    "fastapi", "prometheus_client", "python_multipart", "sqlalchemy", "trame_client", "uvicorn",
)  # fmt: skip


def _port(default: int) -> Callable[[Command], Command]:
    kind = click.IntRange(0, 65535)
    return click.option(
        "--port", type=kind, default=default, show_default=True, help="0 takes a free one."
    )


@click.command()
@click.option(
    "--host", default=_LOOPBACK, show_default=True, help="Beyond loopback it needs an API key."
)
@_port(8000)
@stores.database
@options.model
@options.device
@options.threads
@click.option("--quiet", is_flag=True, help="Log only failures, and not every request.")
def serve(**given: Any) -> None:
    """Score essays and keep prompts over HTTP. /openapi.json describes the routes.

    Until there is an API key, it prints the desk's address with a new token at each start. Stored
    prompts and classes need that token. It goes to standard output, and the log to standard error.
    """

    def started(url: str, token: str | None, what: str) -> None:
        if token:
            click.echo(_desk_address(url, token))
        note(f"Serving {what}, on {url} {'without keys' if token else 'with API keys'}")

    _run(**given, started=started)


@click.command()
@_port(8765)
@stores.database
@options.prompts_dir
@options.model
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def desk(no_browser: bool, prompts_dir: object, **given: Any) -> None:
    """Grade a class in your browser. Nothing leaves this computer.

    The grades that it writes for an LMS are logged in the prompts folder, so that `aes prompt`
    does not learn them as yours.
    """
    given["uploads"] = options.upload_log()

    def started(url: str, token: str | None, what: str) -> None:
        address = _desk_address(url, token)
        note(f"Serving {what}\n\nThe desk is at {address}")
        note("Leave this window open while you work. Ctrl-C closes it.")
        if not no_browser:
            stack.enter_context(opened_in_browser(address))

    with suppress(KeyboardInterrupt), ExitStack() as stack:
        _run(_LOOPBACK, **given, device="auto", threads=None, quiet=True, started=started)
    note("The desk is closed. Your work is saved.")


def _desk_address(url: str, token: str | None) -> str:
    """A browser sends no fragment, so the token is in no request line and no Referer."""
    return f"{url}/#token={token}" if token else url


def _run(
    host: str,
    port: int,
    database: str,
    model: str,
    trust_pickle: bool,
    device: str,
    threads: int | None,
    quiet: bool,
    started: Callable[[str, str | None, str], None],
    uploads: UploadLog | None = None,
) -> None:
    need_extra("serve", "This", *_PACKAGES)
    from aes_sdk.serve import running
    from aes_sdk.serve.app import create_app
    from aes_sdk.serve.service import Service
    from aes_sdk.sql.keys import has_had_keys

    remove_abandoned()
    engine = open_engine(model, device=device, threads=threads, trust_pickle=trust_pickle)
    opened = stores.open_database(database)
    listener, is_public = running.listen(host, port, opened)
    needs_keys, service = is_public or has_had_keys(opened), Service(engine, opened, uploads)
    token = None if needs_keys else service.token

    def announce() -> None:
        started(running.url_of(listener), token, f"{engine.bundle.model_id} from {opened}")

    with listener, closing(service.drafter):
        running.run(create_app(service, needs_keys), listener, quiet, announce)
