"""What `aes experiment` does: runs the cells that are missing, then writes the page and plot."""

import time
from fnmatch import fnmatchcase
from pathlib import Path

import click
import torch

from aes_sdk.cli.terminal import note, warn
from aes_sdk.core.errors import AesError, InputError
from aes_sdk.core.system.files import atomic_path
from aes_trainer.experiments.cells import Cell, Results
from aes_trainer.experiments.embedding_space import EmbeddingSpace
from aes_trainer.experiments.folds import FiveFold
from aes_trainer.experiments.leave_one_out import LeaveOneOut
from aes_trainer.experiments.mayfield import Mayfield
from aes_trainer.experiments.mixed_prompts import MixedPrompts
from aes_trainer.experiments.plan import Experiment, Plan
from aes_trainer.experiments.single_prompt import SinglePrompt
from aes_trainer.experiments.tables import settings_table
from aes_trainer.feature_cache import FeatureCache
from aes_trainer.neural.loop import pick_device
from aes_trainer.settings import Settings

EXPERIMENTS: dict[str, type[Experiment]] = {
    "single-prompt": SinglePrompt,
    "mixed-prompts": MixedPrompts,
    "embedding-space": EmbeddingSpace,
    "leave-one-out": LeaveOneOut,
    "five-fold": FiveFold,
    "mayfield": Mayfield,
}


def run_experiment(
    name: str, plan: Plan, folder: Path, only: tuple[str, ...], train: bool, device_name: str
) -> bool:
    """Return whether every cell that was tried has run."""
    experiment, results = EXPERIMENTS[name](plan), Results(folder / "cells")
    cells = list({cell.name: cell for cell in experiment.cells()}.values())
    for pattern in only:
        if not any(fnmatchcase(cell.name, pattern) for cell in cells):
            raise InputError(
                f"--only {pattern!r} matches no cell of {name}. Cells are named like "
                f"{cells[0].name!r} and {cells[-1].name!r}, and * stands for anything."
            )
    wanted = [c for c in cells if not only or any(fnmatchcase(c.name, p) for p in only)]
    folder.mkdir(parents=True, exist_ok=True)
    all_ran = not train or _run_cells(wanted, results, folder, pick_device(device_name))

    systems: dict[str, list[Settings]] = {}
    for cell in cells:
        systems.setdefault(cell.system, []).append(cell.settings)
    done = sum(results.get(cell) is not None for cell in cells)
    blocks = list(experiment.report(results, folder / f"{name}.png"))
    size = "The papers' full size" if plan.full else "Scaled down: --full runs the papers' size"
    blocks += [f"![The figures above as a plot]({name}.png)", "## What was run"]
    blocks += [f"{size}. {done:,} of {len(cells):,} cells have run.", settings_table(systems)]
    with atomic_path(page := folder / f"{name}.md") as scratch:
        scratch.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
    click.echo(page.read_text(encoding="utf-8"))
    note(f"Wrote {page} and {page.with_suffix('.png')}.")
    return all_ran


def _run_cells(cells: list[Cell], results: Results, folder: Path, device: torch.device) -> bool:
    # Processor time says what a method costs even while other cells run beside it.
    clock = time.process_time if device.type == "cpu" else time.perf_counter
    cache = FeatureCache(folder / "work", device, clock, quiet=True)
    failed: set[str] = set()
    for number, cell in enumerate(cells, 1):
        if cell.system in failed or results.get(cell):
            continue
        note(f"Cell {number} of {len(cells)}: {cell.name}")
        cell.task()  # A fault in the data ends the run. One system's failure does not.
        try:
            results.run(cell, cache)
        except AesError as error:
            warn(f"{cell.system} is not run: {error}")
            failed.add(cell.system)
    return not failed
