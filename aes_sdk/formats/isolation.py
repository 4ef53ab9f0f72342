"""Runs a reader in a separate process, so that a hang, a crash or a lack of memory costs one file.

That process is this file, run as a script. Neither it nor a reader imports the SDK, which is slow.
"""

import importlib
import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any


def run_reader(script: Path, content: bytes, *arguments: object, seconds: int, memory: int) -> Any:
    """What the script's `read(content, *arguments)` returns, in JSON types.

    A str names a failure: "missing" (a library), "damaged", or what the script gave to `sys.exit`.
    """
    command = [sys.executable, "-P", __file__, json.dumps([str(script), memory, *arguments])]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=seconds)
        return json.loads(done.stdout)
    except (subprocess.TimeoutExpired, ValueError):
        return "damaged"


def _read_here(script: str, memory: int, *arguments: object) -> object:
    with suppress(ImportError, ValueError, OSError):  # Only Linux enforces it.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    sys.path.append(str(Path(script).parent))
    try:
        return importlib.import_module(Path(script).stem).read(sys.stdin.buffer.read(), *arguments)
    except ImportError:
        return "missing"
    except SystemExit as refusal:
        return refusal.code


if __name__ == "__main__":
    sys.stdout.write(json.dumps(_read_here(*json.loads(sys.argv[1]))))
