"""The one training loop: seeded, resumable, with progress and mixed precision.

Its curricula are ours, and those of Mayfield and Black (2020), section 3.3.
"""

import pickle
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import torch
from torch import Tensor, nn

from aes_sdk.cli.progress import progress
from aes_sdk.core.errors import DeviceError, TrainingError
from aes_sdk.core.system.files import atomic_path
from aes_trainer.feature_cache import FeatureCache

_SECONDS_BETWEEN_SAVES = 45
_WORK_PER_SAVE = 30  # A large model is saved less often, so that saving takes little of the time.
_WARM_UP_SHARE = 0.06
_LOWEST = 0.04  # Of the highest rate, at both ends of a cycle.
_TOLERATED_DROP = 0.01
_SECOND_RATE = 0.1
# How many drops in validation QWK end the training.
_DROPS_TO_HALT = {"cyclical": 1, "two-rate": 2}
# What loading a damaged file of weights or arrays raises.
UNREADABLE = (OSError, ValueError, KeyError, EOFError, RuntimeError, BadZipFile, pickle.PickleError)

State = dict[str, Any]


def pick_device(name: str) -> torch.device:
    """From --device."""
    if name == "cuda" and not torch.cuda.is_available():
        raise DeviceError(
            "--device cuda was asked for, but PyTorch finds no CUDA GPU. Install a CUDA build of "
            "torch on a machine with one, or use --device cpu."
        )
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    """16 bits on a GPU, and no change on a CPU."""
    on_gpu = device.type == "cuda"
    return torch.autocast(device.type, torch.float16 if on_gpu else None, enabled=on_gpu)


@dataclass(frozen=True)
class Stage:
    """One run of the optimiser over `module`."""

    label: str
    module: nn.Module
    rates: Sequence[tuple[list[nn.Parameter], float]]
    steps: int
    # Gets the step and a generator seeded by it, so a resumed run draws what an unbroken one would.
    loss: Callable[[int, random.Random], Tensor]
    # Run after each epoch. Higher is better, and the best epoch's weights are kept.
    validate: Callable[[], float] | None = None
    epochs: int = 1
    schedule: str = "linear"


class History(NamedTuple):
    """How a stage went."""

    figures: list[float]  # From validation, after each epoch.
    seconds: list[float]  # Of work until the end of each epoch, over all resumed runs.
    elapsed: float


def run_stage(stage: Stage, state_file: Path, seed: int, cache: FeatureCache) -> History:
    """Train from where `state_file` left off."""
    device = cache.device
    groups = [{"params": parameters, "lr": rate} for parameters, rate in stage.rates]
    optimiser = torch.optim.AdamW(groups, fused=True)
    scaler = torch.amp.GradScaler(device.type, enabled=device.type == "cuda")
    state: State = {"step": 0, "history": [], "seconds": [], "elapsed": 0.0, "drops": 0}
    if state_file.exists():
        state |= _load(state_file, device)
        stage.module.load_state_dict(state.pop("weights"))
        if state["step"] == stage.steps:
            return History(state["history"], state["seconds"], state["elapsed"])
        optimiser.load_state_dict(state.pop("optimiser"))
        if scaler.is_enabled() and state["scaler"]:
            scaler.load_state_dict(state["scaler"])

    next_save = time.monotonic() + _pause_after(0)
    with progress(stage.steps, stage.label, "step", state["step"], cache.quiet) as bar:
        for step in range(state["step"], stage.steps):
            began = cache.clock()
            factor = rate_factor(stage.schedule, step, stage.steps, stage.epochs)
            for group, (_, rate) in zip(optimiser.param_groups, stage.rates, strict=True):
                group["lr"] = rate * factor * _SECOND_RATE ** state["drops"]
            rng = random.Random(f"{seed}/{stage.label}/{step}")
            _seed(rng.getrandbits(63), device)
            with mixed_precision(device):
                loss = stage.loss(step, rng)
            _descend(loss, stage.module, optimiser, scaler)
            state["step"] = step + 1
            if stage.validate and state["step"] % (stage.steps // stage.epochs) == 0:
                _end_epoch(stage, stage.validate(), state, optimiser)
                state["seconds"].append(state["elapsed"] + cache.clock() - began)
                bar.set_postfix_str(f"validation QWK {state['history'][-1]:.3f}", refresh=False)
            state["elapsed"] += cache.clock() - began
            bar.update()
            if state["drops"] == _DROPS_TO_HALT.get(stage.schedule):
                break
            if (now := time.monotonic()) > next_save and step + 1 < stage.steps:
                running = {"optimiser": optimiser.state_dict(), "scaler": scaler.state_dict()}
                _save(state | running, stage.module, state_file)
                next_save = now + _pause_after(time.monotonic() - now)
    if state.get("best") is not None:
        stage.module.load_state_dict(state["best"])
    finished = {key: state[key] for key in ("history", "seconds", "elapsed")} | {
        "step": stage.steps
    }
    _save(finished, stage.module, state_file)
    return History(state["history"], state["seconds"], state["elapsed"])


def rate_factor(schedule: str, step: int, steps: int, epochs: int) -> float:
    """The share of the full learning rate at this step."""
    if schedule == "constant":
        return 1.0
    if schedule == "linear":
        warm_up = _WARM_UP_SHARE * steps
        return min(1.0, (step + 1) / warm_up, (steps - step) / (steps - warm_up))
    cycle = steps if schedule == "1-cycle" else steps // epochs
    height = 1 - abs(2 * (step % cycle) / (cycle - 1) - 1) if cycle > 2 else 1.0
    return _LOWEST + (1 - _LOWEST) * height


def _is_drop(schedule: str, before: float | None, after: float) -> bool:
    return schedule in _DROPS_TO_HALT and before is not None and before - after > _TOLERATED_DROP


def _pause_after(saving: float) -> float:
    return max(_SECONDS_BETWEEN_SAVES, _WORK_PER_SAVE * saving)


def _seed(seed: int, device: torch.device) -> None:
    """torch.manual_seed also prepares every absent device, which takes longer than a small step."""
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        torch.cuda.manual_seed_all(seed)


def _end_epoch(stage: Stage, figure: float, state: State, optimiser: torch.optim.Optimizer) -> None:
    def weights() -> dict[str, Tensor]:
        return {name: value.clone() for name, value in stage.module.state_dict().items()}

    best = all(figure > earlier for earlier in state["history"])
    if best:
        state["best"] = weights()
    state["history"].append(figure)
    if not _is_drop(stage.schedule, state.get("last_figure"), figure):
        state["last_figure"] = figure
        if stage.schedule == "two-rate":
            state["last"] = state["best"] if best else weights()
        return
    state["drops"] += 1
    if stage.schedule == "two-rate":  # Go back one epoch, and restart at the lower rate.
        stage.module.load_state_dict(state["last"])
        optimiser.state.clear()


def _descend(
    loss: Tensor, module: nn.Module, optimiser: torch.optim.Optimizer, scaler: torch.amp.GradScaler
) -> None:
    if not loss.isfinite():
        raise TrainingError("Training diverged: the loss is not finite. Lower --learning-rate.")
    torch.autograd.backward(scaler.scale(loss))
    scaler.unscale_(optimiser)
    nn.utils.clip_grad_norm_(module.parameters(), 1.0)
    scaler.step(optimiser)
    scaler.update()
    optimiser.zero_grad()


def _load(path: Path, device: torch.device) -> State:
    try:
        return dict(torch.load(path, map_location=device, weights_only=True))
    except UNREADABLE as error:
        raise TrainingError(f"{path} is damaged. Delete it and run the command again.") from error


def _save(state: State, module: nn.Module, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        torch.save(state | {"weights": module.state_dict()}, file)
