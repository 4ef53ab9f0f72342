"""aes serve"""

import click

from aes_sdk.cli import options, stores
from aes_sdk.scoring.engine import open_engine
from aes_sdk.system.extras import need_extra
from aes_sdk.system.terminal import note

_PACKAGES = ("fastapi", "prometheus_client", "python_multipart", "sqlalchemy", "uvicorn")


@click.command()
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Beyond loopback it needs an API key."
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 takes a free one.",
)
@stores.database
@options.model
@options.device
@options.threads
@click.option("--quiet", is_flag=True, help="Log only failures, and not every request.")
def serve(
    host: str,
    port: int,
    database: str,
    model: str,
    trust_pickle: bool,
    device: str,
    threads: int | None,
    quiet: bool,
) -> None:
    """Score essays and keep prompts over HTTP. /openapi.json describes the routes."""
    need_extra("serve", "aes serve", *_PACKAGES)
    from aes_sdk.serve import running
    from aes_sdk.serve.app import create_app
    from aes_sdk.serve.service import Service
    from aes_sdk.sql.keys import has_had_keys

    engine = open_engine(model, device=device, threads=threads, trust_pickle=trust_pickle)
    opened = stores.open_database(database)
    listener, is_public = running.listen(host, port, opened)
    with listener:
        needs_keys = is_public or has_had_keys(opened)
        app = create_app(Service(engine, opened), needs_keys)
        access = "with API keys" if needs_keys else "without keys, for this machine alone"
        place = f"on {running.url_of(listener)} {access}, from {opened}"
        running.run(app, listener, quiet, lambda: note(f"Serving {engine.bundle.model_id} {place}"))
