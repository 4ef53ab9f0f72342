"""aes prompt: the commands that go through all stored prompts."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from aes_sdk.cli import options
from aes_sdk.cli.progress import progress
from aes_sdk.cli.terminal import note, print_json, print_table, printable, warn
from aes_sdk.core.errors import InputError, PromptError
from aes_sdk.core.prompts.arguments import as_id
from aes_sdk.core.prompts.preview import Preview, preview
from aes_sdk.core.prompts.report import rubric_of
from aes_sdk.core.prompts.stores import MemoryStore, PromptStore
from aes_sdk.core.prompts.stores.folder import FolderStore
from aes_sdk.core.prompts.stores.prompt_file import copy_prompts, parse_prompt, read_stored
from aes_sdk.core.scoring.engine import Engine

if TYPE_CHECKING:
    from aes_sdk.classroom.erasing import Holdings

group = click.Group()  # `aes prompt` takes over its commands.

_names = click.argument("names", metavar="[NAME]...", nargs=-1)
_replace = click.option("--replace", is_flag=True, help="Replace different prompts of these names.")
_PREVIEW = ["prompt", "essays", "QWK", "new QWK", "scores changed", "mean shift", "largest", ""]
_TRUST = {(True, False): "every score would need review", (False, True): "would become reliable"}


@group.command("list")
@options.engine
@options.as_json
def list_prompts(engine: Engine, as_json: bool) -> None:
    """List your prompts and the model's."""
    infos = sorted(engine.library.infos(warn).values(), key=lambda info: info.bundled)
    if as_json:
        print_json([info.to_dict() for info in infos])
        return
    rows = [["prompt", "scale", "essays", "from", "title"]]
    for info in infos:
        scale, origin = str(rubric_of(info).total), "model" if info.bundled else "yours"
        rows.append([info.name, scale, str(info.essays), origin, info.title or ""])
    print_table(rows)


@group.command("export")
@click.argument("folder", type=options.PATH)
@_names
@_replace
@options.store
def export_prompts(folder: Path, names: tuple[str, ...], replace: bool, store: PromptStore) -> None:
    """Write all your prompts, or those named, to FOLDER, as one file each.

    The files hold the students' essays, and only you can read them.
    """
    _copy(store, FolderStore(folder), names, replace, str(store))


@group.command("import")
@click.argument("source", type=click.Path(path_type=Path, exists=True))
@_names
@_replace
@options.store
def import_prompts(source: Path, names: tuple[str, ...], replace: bool, store: PromptStore) -> None:
    """Add all prompts, or those named, from SOURCE: a prompt file, or a folder of them."""
    found = MemoryStore()
    for path in sorted(source.glob("[!.]*.json")) if source.is_dir() else [source]:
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


@group.command("preview")
@click.argument("other", metavar="NEW_MODEL")
@_names
@options.model
@options.storage
@options.as_json
def preview_model(
    other: str,
    names: tuple[str, ...],
    model: options.Model,
    storage: options.Storage,
    as_json: bool,
) -> None:
    """Show how agreement and scores would move if NEW_MODEL took the place of --model.

    It goes through all your prompts, or those named, and changes nothing.
    """
    stores = storage.stores(every_tenant=True)
    now, then = model.open().learner, model._replace(model=other).open().learner
    stored_names = ((tenant, name) for tenant in stores for name in sorted(stores[tenant].names()))
    wanted = [(tenant, name) for tenant, name in stored_names if name in names or not names]
    if unknown := set(names) - {name for _, name in wanted}:
        raise InputError(f"No stored prompt is named {min(unknown)!r}. See `aes prompt list`.")
    found: list[tuple[str | None, Preview]] = []
    is_whole = True
    with progress(len(wanted), "Comparing", "prompt") as bar:
        for tenant, name in wanted:
            try:
                if stored := read_stored(stores[tenant], name):
                    found.append((tenant, preview(stores[tenant], stored.prompt, now, then)))
            except PromptError as error:
                is_whole = False
                warn(error.message)
            bar.update()
    models = {"model": now.bundle.model_id, "new_model": then.bundle.model_id}
    if as_json:
        print_json(models | {"prompts": [{"tenant": tenant, **vars(p)} for tenant, p in found]})
    else:
        table = [["tenant", *_PREVIEW], *([str(tenant), *_preview_row(p)] for tenant, p in found)]
        print_table([row[1:] for row in table] if None in stores else table)
        note(f"{len(found):,} prompt(s), from {models['model']} to {models['new_model']}.")
    if not is_whole:
        raise SystemExit(1)


def _preview_row(moved: Preview) -> list[str]:
    return [
        moved.prompt,
        str(moved.essays),
        *("-" if qwk is None else f"{qwk:z.2f}" for qwk in (moved.qwk, moved.new_qwk)),
        f"{moved.changed} ({moved.changed / max(moved.essays, 1):.0%})",
        *("-" if by is None else f"{by:+z.2f}" for by in (moved.mean_shift, moved.largest_shift)),
        _TRUST.get((moved.reliable, moved.new_reliable), ""),
    ]


def _holdings(model: options.Model, storage: options.Storage) -> "Holdings":
    """The places to search. By default the prompts folder and the desk's database."""
    from aes_sdk.classroom.erasing import Holdings  # Other commands start faster without it.

    engine, ((tenant, store),) = model.open(), storage.stores().items()
    libraries = [engine.with_store(store).library]
    if tenant is None and (options.is_typed("prompts_dir") or not options.embedded_file().exists()):
        return Holdings(libraries)
    database = options.open_database(storage.database or options.EMBEDDED)
    from aes_sdk.sql.classes import SqlClasses
    from aes_sdk.sql.store import DEFAULT_TENANT, store_in

    if tenant is None:
        libraries.append(engine.with_store(store_in(database, DEFAULT_TENANT)).library)
    return Holdings(libraries, SqlClasses(database, tenant or DEFAULT_TENANT))


_everything = options.group("holdings", _holdings, options.model, options.storage)


def _titles(holdings: "Holdings") -> dict[str, str]:
    rooms = holdings.classes.all() if holdings.classes else []
    return {room.id: room.settings.title for room in rooms}


@group.command("find-student")
@click.argument("student", metavar="ID")
@_everything
def find_student(student: str, holdings: "Holdings") -> None:
    """List the prompts and classes that hold a student, which remove-student would change."""
    person, titles = holdings.find(as_id(student)), _titles(holdings)
    if not person.mentions:
        note(f"No prompt or class holds the id {student!r}.")
    prompts = [
        [info.name, "graded" if set(info.ids) & ids else "ungraded"]
        for library in holdings.libraries
        for info, ids in library.holding(person)
    ]
    if prompts:
        print_table([["prompt", "essay"], *prompts])
    classes = sorted(
        [titles.get(mention.place.name, ""), mention.place.kind, mention.key, mention.name]
        for mention in set(person.mentions)
        if mention.place.name in person.classes
    )
    if classes:
        print_table([["class", "holds", "id", "name"], *classes])


@group.command("remove-student")
@click.argument("student", metavar="ID")
@_everything
def remove_student(student: str, holdings: "Holdings") -> None:
    """Delete a student from every prompt and class, under each id that they have there.

    ID is any of them: an essay's id, a Canvas or SIS id, a login, Moodle's participant number or
    an email address. With no --prompts-dir or --database, the desk's classes are included.
    """
    titles = _titles(holdings)
    person = holdings.remove(as_id(student))
    if not person.mentions:
        raise InputError(
            f"No prompt or class holds the id {student!r}, so nothing was removed. `aes prompt "
            "show NAME --json` lists a prompt's ids."
        )
    classes = (f"the class {titles.get(key, key)!r}" for key in person.classes)
    click.echo(printable(f"Removed {student} from {', '.join([*person.prompts, *classes])}."))
