"""Runs `aes` in a process of its own, forked from one that has done the slow imports already."""

import multiprocessing
import os
import sys

_CONTEXT = multiprocessing.get_context("forkserver")
_IMPORTS = ["aes_sdk.cli", "aes_sdk.cli.serve", "aes_sdk.serve.app", "aes_sdk.serve.running"]
_CONTEXT.set_forkserver_preload(["pytest", *_IMPORTS])  # Each child imports pytest's __main__.


class Forked(_CONTEXT.Process):
    """Has the methods of a `subprocess.Popen` that the tests use."""

    def __init__(self, arguments, stdout, stderr):
        super().__init__(target=_run, args=(arguments, stdout, stderr, dict(os.environ)))
        self.start()

    def poll(self):
        return self.exitcode

    def wait(self, timeout=None):
        self.join(timeout)
        return self.exitcode


def _run(arguments, stdout, stderr, environment):
    from aes_sdk.cli import main

    os.environ.clear()
    os.environ.update(environment)
    for stream, path in ((sys.stdout, stdout), (sys.stderr, stderr)):
        os.dup2(os.open(path, os.O_WRONLY), stream.fileno())
    main(arguments, prog_name="aes")
