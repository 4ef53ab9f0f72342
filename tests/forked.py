"""Runs `aes` in a process of its own, forked from one that has done the slow start already."""

import gc
import multiprocessing.forkserver
import os
import sys
from unittest.mock import patch

import pytest  # noqa: F401  (Each child runs the imports of pytest's __main__ again.)

import aes_sdk.cli.serve
import aes_sdk.serve.app
import aes_sdk.serve.running  # noqa: F401
from aes_sdk.cli import main
from aes_sdk.core.text import spelling

_CONTEXT = multiprocessing.get_context("forkserver")
_IS_PARENT = "AES_TESTS_FORK_SERVER"

if _IS_PARENT in os.environ:
    gc.set_threshold(100_000, 50, 100)
    spelling.correction("recieve")  # Loads the word lists.
    gc.freeze()


class Forked(_CONTEXT.Process):
    """Has the methods of a `subprocess.Popen` that the tests use."""

    def __init__(self, arguments, stdout, stderr):
        super().__init__(target=_run, args=(arguments, stdout, stderr, dict(os.environ)))
        _CONTEXT.set_forkserver_preload([__name__])
        # The fork server is not given this process's sys.path.
        with patch.dict(os.environ, {"PYTHONPATH": os.pathsep.join(sys.path), _IS_PARENT: "1"}):
            multiprocessing.forkserver.ensure_running()
        self.start()

    def poll(self):
        return self.exitcode

    def wait(self, timeout=None):
        self.join(timeout)
        return self.exitcode


def _run(arguments, stdout, stderr, environment):
    os.environ.clear()
    os.environ.update(environment)
    for stream, path in ((sys.stdout, stdout), (sys.stderr, stderr)):
        os.dup2(os.open(path, os.O_WRONLY), stream.fileno())
    main(arguments, prog_name="aes")
