"""aes serve, and aes desk, which is the same with a browser."""

import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

import click

from aes_sdk.cli import options, stores
from aes_sdk.cli.options import Command
from aes_sdk.scoring.engine import open_engine
from aes_sdk.system.extras import need_extra
from aes_sdk.system.terminal import note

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
    """Score essays and keep prompts over HTTP. /openapi.json describes the routes."""
    _run(**given, started=lambda _: None)


@click.command()
@_port(8765)
@stores.database
@options.model
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def desk(no_browser: bool, **given: Any) -> None:
    """Grade a class in your browser. Nothing leaves this computer."""

    def started(url: str) -> None:
        note(f"\nThe desk is at {url}\nLeave this window open while you work. Ctrl-C closes it.")
        if not no_browser:  # Some browsers keep the caller waiting.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    with suppress(KeyboardInterrupt):
        _run(_LOOPBACK, **given, device="auto", threads=None, quiet=True, started=started)
    note("The desk is closed. Your work is saved.")


def _run(
    host: str,
    port: int,
    database: str,
    model: str,
    trust_pickle: bool,
    device: str,
    threads: int | None,
    quiet: bool,
    started: Callable[[str], None],
) -> None:
    need_extra("serve", "This", *_PACKAGES)
    from aes_sdk.serve import running
    from aes_sdk.serve.app import create_app
    from aes_sdk.serve.service import Service
    from aes_sdk.sql.keys import has_had_keys

    engine = open_engine(model, device=device, threads=threads, trust_pickle=trust_pickle)
    opened = stores.open_database(database)
    listener, is_public = running.listen(host, port, opened)
    needs_keys, service = is_public or has_had_keys(opened), Service(engine, opened)
    url = running.url_of(listener)

    def announce() -> None:
        access = "with API keys" if needs_keys else "without keys, for this machine alone"
        note(f"Serving {engine.bundle.model_id} on {url} {access}, from {opened}")
        started(url)

    with listener, closing(service.drafter):
        running.run(create_app(service, needs_keys), listener, quiet, announce)
