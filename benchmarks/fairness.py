"""Subgroup differences among ELLIPSE's English learners, from `aes evaluate`."""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from aes_sdk.cli.terminal import warn
from aes_sdk.formats.sources import open_table
from benchmarks import common

_GROUPS = ("gender", "grade", "race_ethnicity", "ses")
_REFERENCES = 100


@click.command(help=__doc__)
@click.option("--report", help="Write the HTML report here too. It quotes corpus essays.")
def main(report: str | None) -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    scorer = common.remembering_scorer()
    references, rest = common.draw(
        common.everyone(common.load("ellipse", "sample")), _REFERENCES, 0
    )
    common.teach(scorer, "ellipse", references, common.ELLIPSE_SCALE)
    raws = common.raws(scorer.score_batch(common.texts(rest), "ellipse"))
    with open_table(str(common.DATA / "ellipse" / "sample.csv.gz"), warn) as table:
        cells = {record.where: record.cells for record in table.records}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "ellipse.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            columns = ["id", "text", "score", "predicted", *_GROUPS]
            writer = csv.DictWriter(file, columns, extrasaction="ignore")
            writer.writeheader()
            for essay, raw in zip(rest, raws, strict=True):
                writer.writerow({**cells[essay.where], "predicted": raw})
        command = [sys.executable, "-m", "aes_sdk", "evaluate", str(path), "--json"]
        command += ["--predicted-column=predicted", f"--scale={common.ELLIPSE_SCALE}"]
        command += [f"--group-by={g}" for g in _GROUPS] + ([f"--report={report}"] if report else [])
        evaluation = json.loads(subprocess.check_output(command))
    overall = evaluation["overall"]
    print(
        f"{evaluation['verdict']['outcome']}: QWK {overall['qwk']:.3f}, SMD {overall['smd']:.3f}\n"
    )
    common.print_table(
        ["Column", "Group", "Essays", "QWK", "DSM", "95% interval"],
        [
            [column, name, g["n"], "undefined" if g["qwk"] is None else g["qwk"],
             f"{g['dsm']:+z.2f}",
             "undefined" if g["n"] < 2 else "{:+z.2f} to {:+z.2f}".format(*g["dsm_interval"])]
            for column, groups in evaluation["groups"].items()
            for name, g in groups.items()
        ],
    )  # fmt: skip


if __name__ == "__main__":
    main()
