"""Keeps a journal of an `aes score` run, and takes it up again with --resume."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from aes_sdk.classroom.batch import in_chunks
from aes_sdk.cli.output import is_device
from aes_sdk.cli.terminal import note
from aes_sdk.core.errors import InputError, PromptError
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.system.files import file_hash
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.output.journal import Conditions, Journal, outcome_of
from aes_sdk.formats.output.rows import Scored
from aes_sdk.formats.records import Table


def digest_of(paths: list[Path]) -> str:
    """Of the files' names and contents, wherever the command is run from."""
    digest = hashlib.sha256()
    for path in paths:
        try:
            content = file_hash(path) if path.is_file() else ""
        except OSError:  # Its row says that it cannot be read.
            content = ""
        digest.update(
            ascii((path.absolute().parts[-2:] if len(paths) > 1 else "", content)).encode()
        )
    return digest.hexdigest()


def digest_of_prompts(store: PromptStore, names: list[str]) -> str:
    """Of what is stored under these names."""
    digest = hashlib.sha256()
    for name in names:
        with suppress(PromptError):  # It raises again if a row uses it.
            digest.update(store.read(name) or b"")
    return digest.hexdigest()


@contextmanager
def open_journal(
    output: Path | None, table: Table, resume: bool, conditions: Callable[[], Conditions]
) -> Iterator[Journal | None]:
    """None where a run cannot be repeated: from a pipe, or to one."""
    from_pipe = not table.origins or table.origins[0].is_fifo() or table.origins[0].is_char_device()
    if output is None or is_device(output) or from_pipe:
        if resume:
            raise InputError("--resume needs files on both sides. Name the input, and give -o.")
        yield None
        return
    journal = Journal(output.resolve())
    if resume and journal.path.exists():
        journal.resume(conditions())
        note(f"Resuming after {journal.count:,} essay(s).")
    else:
        if resume:
            note("There is no stopped run to resume, so this one starts from the first essay.")
        journal.start(conditions())
    try:
        yield journal
    except InputError:  # The input must change, and then nothing in the journal holds.
        journal.remove()
        raise
    except BaseException:
        if journal.count:
            note(f"{journal.count:,} result(s) are kept. To go on, add --resume to the command.")
        else:
            journal.remove()
        raise
    journal.remove()


def through_journal(
    journal: Journal | None,
    essays: Iterator[Essay],
    score: Callable[[Iterator[Essay]], Iterator[Scored]],
) -> Iterator[Scored]:
    """The journal's results for the first essays, then new ones, which it notes."""
    if journal is None:
        yield from score(essays)
        return
    earlier, left = journal.earlier(), journal.count
    chunks = in_chunks(essays)
    while left and (chunk := next(chunks, None)):  # The same input falls into the same chunks.
        yield [outcome_of(essay, next(earlier)) for essay in chunk]
        left -= len(chunk)
    for scored in score(chain.from_iterable(chunks)):
        journal.add(scored)
        yield scored
