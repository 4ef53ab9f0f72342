"""aes prompt find-student, and remove-student"""

from typing import TYPE_CHECKING

import click

from aes_sdk.classes.students import Holdings
from aes_sdk.cli import options, stores
from aes_sdk.cli.terminal import note, print_table, printable
from aes_sdk.core.errors import InputError
from aes_sdk.core.prompts.arguments import as_id
from aes_sdk.core.prompts.identities import Person
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.scoring.engine import open_engine

if TYPE_CHECKING:
    from aes_sdk.classes.storage import Classes


@click.command("find-student")
@click.argument("student", metavar="ID")
@options.model
@stores.everything
def find_student(
    student: str, model: str, trust_pickle: bool, kept: list[PromptStore], classes: "Classes | None"
) -> None:
    """List the prompts and classes that hold a student, which remove-student would change."""
    holdings = _holdings(model, trust_pickle, kept, classes)
    person = holdings.find(as_id(student))
    if not person.mentions:
        note(f"No prompt or class holds the id {student!r}.")
    prompts = [
        [info.name, "graded" if set(info.ids) & ids else "ungraded"]
        for library in holdings.libraries
        for info, ids in library.holding(person)
    ]
    if prompts:
        print_table([["prompt", "essay"], *prompts])
    if rows := _in_classes(person, classes):
        print_table([["class", "holds", "id", "name"], *rows])


@click.command("remove-student")
@click.argument("student", metavar="ID")
@options.model
@stores.everything
def remove_student(
    student: str, model: str, trust_pickle: bool, kept: list[PromptStore], classes: "Classes | None"
) -> None:
    """Delete a student from every prompt and class, under each id that they have there.

    ID is any of them: an essay's id, a Canvas or SIS id, a login, Moodle's participant number or
    an email address. With no --prompts-dir or --database, the desk's classes are included.
    """
    titles = _titles(classes)
    person = _holdings(model, trust_pickle, kept, classes).remove(as_id(student))
    if not person.mentions:
        raise InputError(
            f"No prompt or class holds the id {student!r}, so nothing was removed. `aes prompt "
            "show NAME --json` lists a prompt's ids."
        )
    rooms = (f"the class {titles.get(own, own)!r}" for own in person.classes)
    click.echo(printable(f"Removed {student} from {', '.join([*person.prompts, *rooms])}."))


def _holdings(
    model: str, trust_pickle: bool, kept: list[PromptStore], classes: "Classes | None"
) -> Holdings:
    engine = open_engine(model, trust_pickle=trust_pickle)
    return Holdings([engine.with_store(own).library for own in kept], classes)


def _titles(classes: "Classes | None") -> dict[str, str]:
    return {room.id: room.settings.title for room in classes.all()} if classes else {}


def _in_classes(person: Person, classes: "Classes | None") -> list[list[str]]:
    titles = _titles(classes)
    return sorted(
        [titles.get(own.place.name, ""), own.place.kind, own.key, own.name]
        for own in set(person.mentions)
        if own.place.name in person.classes
    )
