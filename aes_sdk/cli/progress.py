"""How far `aes score` has come."""

from collections.abc import Iterator

from tqdm import tqdm

from aes_sdk.reading.records import Table
from aes_sdk.writing.rows import Scored


def with_progress(chunks: Iterator[Scored], table: Table, hidden: bool) -> Iterator[Scored]:
    """A bar on a terminal's standard error. Its length is the input's size, if that is known."""
    layout = "{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]" if table.progress else None
    count = 0
    with tqdm(
        total=1 if table.progress else None,
        bar_format=layout or "{desc} [{elapsed}]",
        disable=hidden or None,
        leave=False,
    ) as bar:
        for chunk in chunks:
            count += len(chunk)
            bar.set_description_str(f"{count:,} essays", refresh=False)
            bar.update(min(table.progress(), 1) - bar.n if table.progress else len(chunk))
            yield chunk
