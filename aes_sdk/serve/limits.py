"""How much the service takes at once. docs/developers/service.md states the same."""

from typing import NamedTuple

from aes_sdk.formats.limits import MB

BATCH_ESSAYS, PROMPT_ESSAYS, UPLOAD_ESSAYS = 1000, 5000, 5000
CHARACTERS = 30_000_000  # Of all essays in one prompt, or in one upload.
PAGE = 200
BODY_SECONDS = 20  # For each next piece of a body.


class Room(NamedTuple):
    """For one kind of request, of which each has threads of its own."""

    requests: int  # At work or waiting.
    body: int  # Bytes of one, ...
    bodies: int  # ... and of all together.


ROOMS = {
    "score": Room(128, 4 * MB, 128 * MB),
    "batch": Room(16, 16 * MB, 64 * MB),
    "upload": Room(8, 200 * MB, 800 * MB),  # These wait on disk.
    "change": Room(64, 16 * MB, 64 * MB),
    "read": Room(128, 4 * MB, 64 * MB),
    "health": Room(128, MB, 32 * MB),  # And the desk's files.
}
