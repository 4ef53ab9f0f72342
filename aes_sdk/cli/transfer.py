"""aes prompt export|import"""

from pathlib import Path

import click

from aes_sdk.cli import stores
from aes_sdk.cli.terminal import note
from aes_sdk.core.errors import InputError
from aes_sdk.core.prompts.keeping import copy_prompts
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.prompts.stores.folder import FolderStore
from aes_sdk.core.prompts.stores.memory import MemoryStore
from aes_sdk.core.prompts.stores.prompt_file import parse_prompt

_names = click.argument("names", metavar="[NAME]...", nargs=-1)
_replace = click.option("--replace", is_flag=True, help="Replace different prompts of these names.")


@click.command("export")
@click.argument("folder", type=click.Path(path_type=Path))
@_names
@_replace
@stores.store
def export_prompts(folder: Path, names: tuple[str, ...], replace: bool, store: PromptStore) -> None:
    """Write all your prompts, or those named, to FOLDER, as one file each.

    The files hold the students' essays, and only you can read them.
    """
    _copy(store, FolderStore(folder), names, replace, str(store))


@click.command("import")
@click.argument("source", type=click.Path(path_type=Path, exists=True))
@_names
@_replace
@stores.store
def import_prompts(source: Path, names: tuple[str, ...], replace: bool, store: PromptStore) -> None:
    """Add all prompts, or those named, from SOURCE: a prompt file, or a folder of them."""
    found, files = MemoryStore(), sorted(source.glob("*.json")) if source.is_dir() else [source]
    for path in (own for own in files if own == source or not own.name.startswith(".")):
        content = path.read_bytes()
        name = parse_prompt(content, f"The prompt file {path}").name
        if not found.write(name, content, None, {}) and found.read(name) != content:
            raise InputError(f"Two files in {source} hold the prompt {name!r}. Move one out.")
    _copy(found, store, names, replace, str(source))


def _copy(
    source: PromptStore, target: PromptStore, names: tuple[str, ...], replace: bool, origin: str
) -> None:
    if not (copied := copy_prompts(source, target, names or None, replace=replace)):
        raise InputError(f"There are no prompts in {origin}. Check where they are kept.")
    note(f"Copied {len(copied):,} prompt(s) to {target}.")
