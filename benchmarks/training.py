"""`aes train` with no options on a teacher's CSV of 500 essays. Needs a quiet machine."""

import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import common


def main() -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    essays = common.load("persuade", "train")["persuade-3"][:500]
    with tempfile.TemporaryDirectory() as folder:
        with (Path(folder) / "graded.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("text", "score"), *((e.text, e.score) for e in essays)])
        start = time.perf_counter()
        command = [sys.executable, "-m", "aes_sdk", "train", f"{folder}/graded.csv"]
        subprocess.run([*command, "-o", f"{folder}/model"], check=True)
        print(f"{time.perf_counter() - start:.0f} seconds\n")


if __name__ == "__main__":
    main()
