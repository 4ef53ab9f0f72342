"""Joins a Ray cluster, or starts one that talks to nothing beyond this machine."""

import logging
import os
import site
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from aes_sdk.core.errors import InputError
from aes_sdk.core.system.threads import available_cpus

_LOCAL = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On every system, this binds Ray to loopback.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_BACKEND_LOG_LEVEL": "fatal",  # Its core reports harmless things as errors.
}


@contextmanager
def ray_cluster(address: str | None) -> Iterator[None]:
    """Enter this before Ray is first imported: it reads its environment then."""
    if address and address != "local":  # Ray's own word for starting one here.
        with _connected(address):
            yield
        return
    before = os.environ.copy()
    with TemporaryDirectory(prefix="aes-ray-") as home:
        # Even with usage statistics off, Ray asks the cloud metadata addresses where it runs,
        # unless it finds this file in the home folder.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        moved = {"HOME": home, "USERPROFILE": home, "PYTHONUSERBASE": site.getuserbase()}
        os.environ.update(_LOCAL | moved)
        try:
            # One more than there are, for the reading and writing beside a full set of actors.
            with _connected("local", num_cpus=available_cpus() + 1, include_dashboard=False):
                yield
        finally:
            os.environ.clear()
            os.environ.update(before)


@contextmanager
def _connected(address: str, **options: object) -> Iterator[None]:
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
    except Exception as error:  # On a busy machine, Ray gives up with a bare Exception.
        fix = "Check --address, and that `ray status` answers."
        if address == "local":
            fix = "Try again when this machine is less busy, or use `aes score`."
        raise InputError(
            f"Cannot use the Ray cluster {address!r}: {str(error).strip()} {fix}"
        ) from error
    try:
        yield
    finally:
        ray.shutdown()
