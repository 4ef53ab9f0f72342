"""Learning-rate curricula: ours, and those of Mayfield and Black (2020), section 3.3."""

_WARM_UP_SHARE = 0.06
_LOWEST = 0.04  # Of the highest rate, at both ends of a cycle.
_TOLERATED_DROP = 0.01
SECOND_RATE = 0.1
# How many drops in validation QWK end the training.
_DROPS_TO_HALT = {"cyclical": 1, "two-rate": 2}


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


def is_drop(schedule: str, before: float | None, after: float) -> bool:
    return schedule in _DROPS_TO_HALT and before is not None and before - after > _TOLERATED_DROP


def halts(schedule: str, drops: int) -> bool:
    return drops == _DROPS_TO_HALT.get(schedule)
