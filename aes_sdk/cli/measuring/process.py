"""What only a new process shows: the cold start, and the memory of one Scorer."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from aes_sdk.core.errors import AesError

_STARTS = 3
_PROGRAM = """
import json, sys, time
path, options, prompt, essays = json.load(sys.stdin)
sys.path[:] = path
began = time.perf_counter()
from aes_sdk import Scorer
scorer = Scorer(**options)
scorer.score(essays[0], prompt)
seconds = time.perf_counter() - began
scorer.score_batch(essays[1:], prompt)
from aes_sdk.cli.measuring.process import peak_megabytes
print(json.dumps([seconds, peak_megabytes()]))
"""


@dataclass(frozen=True)
class NewProcess:
    """What a process costs that only loads the model and scores."""

    cold_start_seconds: float  # Import, load and first score.
    peak_megabytes: float | None  # Resident, after a batch too. Unknown on Windows.


def new_process(options: dict[str, Any], prompt: str | None, essays: Sequence[str]) -> NewProcess:
    """`options` are those of Scorer, in JSON types."""
    runs = []
    for some in [essays[:1]] * (_STARTS - 1) + [essays]:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _PROGRAM],
            input=json.dumps([sys.path, options, prompt, some]),
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            cause = (done.stderr.strip() or f"status {done.returncode}").splitlines()[-1]
            raise AesError(f"A new process could not score ({cause}). Check the free memory.")
        runs.append(json.loads(done.stdout.splitlines()[-1]))
    return NewProcess(round(median(seconds for seconds, _ in runs), 3), runs[-1][1])


def peak_megabytes() -> float | None:
    """This process's peak resident memory, or None where the system does not tell."""
    status = Path("/proc/self/status")
    if status.exists():  # On Linux, ru_maxrss would count the parent's peak too.
        return round(int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6, 1)
    if sys.platform == "darwin":
        import resource

        return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, 1)
    return None
