"""The one training loop: seeded, resumable, with progress and mixed precision."""

import pickle
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import torch
from torch import Tensor, nn
from tqdm import tqdm

from aes_sdk.errors import DeviceError, TrainingError
from aes_sdk.files import atomic_path

_SECONDS_BETWEEN_SAVES = 45
_WARM_UP_SHARE = 0.06
# What loading a damaged file of weights or arrays raises.
UNREADABLE = (OSError, ValueError, KeyError, EOFError, RuntimeError, BadZipFile, pickle.PickleError)


def pick_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise DeviceError(
            "--device cuda was asked for, but PyTorch finds no CUDA GPU. Install a CUDA build of "
            "torch on a machine with one, or use --device cpu."
        )
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    on_gpu = device.type == "cuda"
    return torch.autocast(device.type, torch.float16 if on_gpu else None, enabled=on_gpu)


def progress(total: int, label: str, unit: str, done: int = 0) -> "tqdm[Any]":
    """A bar with the time left. In a log it prints a line now and then instead of redrawing."""
    bar = tqdm(total=total, initial=done, desc=label, unit=unit, smoothing=0.05)
    if not bar.fp.isatty():
        bar.mininterval = bar.maxinterval = 30
    return bar


@dataclass(frozen=True)
class Stage:
    """One run of the optimiser over `module`."""

    label: str
    module: nn.Module
    rates: Sequence[tuple[list[nn.Parameter], float]]
    steps: int
    # Gets the step and a generator of its own, so a resumed run draws what an unbroken one would.
    loss: Callable[[int, random.Random], Tensor]
    # Run after each epoch. Higher is better, and the best epoch's weights are kept.
    validate: Callable[[], float] | None = None
    epochs: int = 1


def run_stage(stage: Stage, state_file: Path, seed: int, device: torch.device) -> list[float]:
    """Train from where `state_file` left off, and return each epoch's validation figure."""
    groups = [{"params": parameters, "lr": rate} for parameters, rate in stage.rates]
    optimiser = torch.optim.AdamW(groups, fused=True)
    scaler = torch.amp.GradScaler(device.type, enabled=device.type == "cuda")
    state: dict[str, Any] = {"step": 0, "history": [], "best": None}
    if state_file.exists():
        state = _load(state_file, device)
        stage.module.load_state_dict(state["weights"])
        if state["step"] == stage.steps:
            return list(state["history"])
        optimiser.load_state_dict(state["optimiser"])
        if scaler.is_enabled() and state["scaler"]:
            scaler.load_state_dict(state["scaler"])

    last_save = time.monotonic()
    with progress(stage.steps, stage.label, "step", state["step"]) as bar:
        for step in range(state["step"], stage.steps):
            for group, (_, rate) in zip(optimiser.param_groups, stage.rates, strict=True):
                group["lr"] = rate * _rate_factor(step, stage.steps)
            rng = random.Random(f"{seed}/{stage.label}/{step}")
            torch.manual_seed(rng.getrandbits(63))
            with mixed_precision(device):
                loss = stage.loss(step, rng)
            _descend(loss, stage.module, optimiser, scaler)
            state["step"] = step + 1
            if stage.validate and state["step"] % (stage.steps // stage.epochs) == 0:
                figure = stage.validate()
                if all(figure > earlier for earlier in state["history"]):
                    state["best"] = {k: v.clone() for k, v in stage.module.state_dict().items()}
                state["history"].append(figure)
                bar.set_postfix_str(f"validation QWK {figure:.3f}", refresh=False)
            bar.update()
            if time.monotonic() - last_save > _SECONDS_BETWEEN_SAVES and step + 1 < stage.steps:
                running = {"optimiser": optimiser.state_dict(), "scaler": scaler.state_dict()}
                _save(state | running, stage.module, state_file)
                last_save = time.monotonic()
    if state["best"] is not None:
        stage.module.load_state_dict(state["best"])
    _save({"step": stage.steps, "history": state["history"]}, stage.module, state_file)
    return list(state["history"])


def _rate_factor(step: int, steps: int) -> float:
    warm_up = _WARM_UP_SHARE * steps
    return min(1.0, (step + 1) / warm_up, (steps - step) / (steps - warm_up))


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


def _load(path: Path, device: torch.device) -> dict[str, Any]:
    try:
        return dict(torch.load(path, map_location=device, weights_only=True))
    except UNREADABLE as error:
        raise TrainingError(f"{path} is damaged. Delete it and run the command again.") from error


def _save(state: dict[str, Any], module: nn.Module, path: Path) -> None:
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        torch.save(state | {"weights": module.state_dict()}, file)
