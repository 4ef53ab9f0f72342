"""Uploaded files on their way to the readers, which take paths. No message may show those."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict

from aes_sdk.core.errors import InputError, Problem
from aes_sdk.core.system.scratch import scratch_folder
from aes_sdk.formats.essays import Essay
from aes_sdk.formats.tables.columns import ID, TEXT, Columns
from aes_sdk.serve import limits
from aes_sdk.serve.errors import Code, Refused, for_clients

_NOT_IN_NAMES = re.compile('[\x00-\x1f<>:"|?*\ud800-\udfff]')
_LONGEST_NAME = 240  # Bytes.


class Form(BaseModel):
    """The fields that say where in a table the essays stand. An empty one counts as none."""

    model_config = ConfigDict(extra="forbid")

    text_column: str | None = None
    id_column: str | None = None
    sheet: str | None = None

    def columns(self) -> Columns:
        """As the readers take them."""
        text, key = TEXT.named(self.text_column or None), ID.named(self.id_column or None)
        return Columns(text, key, sheet=self.sheet or None)


class Received:
    """One request's files, each in a folder of its own, since two may have one name."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._files, self._essays, self._characters = folder, 0, 0, 0
        self._paths = re.compile(re.escape(f"{folder}{os.sep}") + rf"\w+{re.escape(os.sep)}")

    def save(self, upload: UploadFile) -> Path:
        """Under its own name, whose ending tells its format."""
        name = _NOT_IN_NAMES.sub("_", re.split(r"[/\\]", upload.filename or "")[-1])
        name = name.encode()[-_LONGEST_NAME:].decode(errors="ignore")
        self._files += 1
        path = self.folder / str(self._files) / (name if name.strip(". ") else "upload")
        path.parent.mkdir()
        with path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        return path

    def told(self, message: str) -> str:
        """A file is known to the client by its name alone."""
        if isinstance(message, Problem):
            cause = self._paths.sub("", message.cause)
            return for_clients(Problem(message.code, cause, message.remedy, **message.facts))
        return for_clients(self._paths.sub("", message))

    def limited(self, essays: Iterator[Essay]) -> Iterator[Essay]:
        """Refuse as soon as all the files together hold too much."""
        for essay in essays:
            self._essays += 1
            self._characters += sum(map(len, essay.record.cells.values()))
            if self._essays > limits.UPLOAD_ESSAYS or self._characters > limits.CHARACTERS:
                raise Refused(
                    Code.TOO_LARGE,
                    f"An upload may hold {limits.UPLOAD_ESSAYS:,} essays, and "
                    f"{limits.CHARACTERS:,} characters in all. Send it in parts.",
                )
            yield essay


@contextmanager
def receiving() -> Iterator[Received]:
    """The files are gone when the block ends, or the process is killed."""
    with scratch_folder() as folder:
        received = Received(folder)
        try:
            yield received
        except InputError as error:
            raise type(error)(received.told(error.message)) from error
