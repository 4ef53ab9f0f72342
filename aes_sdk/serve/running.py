"""Listens, logs, and stops when asked."""

import logging
import signal
import socket
import sys
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI

from aes_sdk.core.errors import InputError
from aes_sdk.serve.gate import is_loopback
from aes_sdk.sql.database import Database
from aes_sdk.sql.keys import list_keys
from aes_sdk.sql.platforms import list_platforms

# Seconds for which one thread's Python may hold up another. A request waits dozens of times,
# but much shorter intervals cost throughput.
_SWITCH_INTERVAL = 0.002
_KEEP_ALIVE = 75  # Seconds. Longer than a load balancer's usual 60, so that it closes first.
_BACKLOG = 2048


def listen(host: str, port: int, database: Database) -> tuple[socket.socket, bool]:
    """The socket, and whether other machines can reach it, which takes an API key."""
    try:
        found = socket.getaddrinfo(
            host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
        )
        family, *_, address = min(found, key=lambda info: info[0] != socket.AF_INET)
        is_public = not is_loopback(str(address[0]))
        has_key = any(not key.revoked for key in list_keys(database))
        if is_public and not (has_key or list_platforms(database)):
            raise InputError(
                f"On {address[0]} anyone who reaches this machine could read students' essays, and "
                f"{database} has no API key. Make one with `aes key add TENANT`, or leave out "
                "--host."
            )
        listener = socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {getattr(error, 'strerror', None) or error}. "
            "If it is running already, open the address that it printed. Else give another --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, is_public


def url_of(listener: socket.socket) -> str:
    """Where it can be reached."""
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: FastAPI, listener: socket.socket, quiet: bool, started: Callable[[], None]) -> None:
    """Until SIGTERM or Ctrl-C, after which the requests that were let in are still answered."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    levels = {"aes_sdk.serve": logging.WARNING if quiet else logging.INFO, "uvicorn": logging.ERROR}
    for name, level in levels.items():
        logging.getLogger(name).addHandler(handler)
        logging.getLogger(name).setLevel(level)
    config = uvicorn.Config(
        app,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE,
    )
    server = uvicorn.Server(config)
    sys.setswitchinterval(_SWITCH_INTERVAL)
    # uvicorn raises the signal again when it is done, which would end the process as a failure.
    signal.signal(signal.SIGTERM, server.handle_exit)
    started()
    server.run([listener])
