"""Progress bars on standard error."""

from collections.abc import Callable, Iterable, Iterator, Sized
from typing import Any, TypeVar

from tqdm import tqdm

_QUIET_SECONDS = 15
_BAR = "{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]"

Chunk = TypeVar("Chunk", bound=Sized)


def with_progress(
    chunks: Iterable[Chunk], share_read: Callable[[], float] | None
) -> Iterator[Chunk]:
    """Count chunks of essays on a terminal. With `share_read` of the input, there is a bar too."""
    total, layout = (1, _BAR) if share_read else (None, "{desc} [{elapsed}]")
    count = 0
    with tqdm(total=total, bar_format=layout, disable=None, leave=False) as bar:
        for chunk in chunks:
            count += len(chunk)
            bar.set_description_str(f"{count:,} essays", refresh=False)
            bar.update(min(share_read(), 1) - bar.n if share_read else len(chunk))
            yield chunk


def progress(total: int, label: str, unit: str, done: int = 0, quiet: bool = False) -> "tqdm[Any]":
    """A bar with the time left. In a log it prints a line now and then instead of redrawing."""
    delay = _QUIET_SECONDS if quiet else 0
    bar = tqdm(total=total, initial=done, desc=label, unit=unit, smoothing=0.05, delay=delay)
    if not bar.fp.isatty():
        bar.mininterval = bar.maxinterval = 30
    return bar
