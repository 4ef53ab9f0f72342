"""aes prompt find-student, and remove-student"""

import click

from aes_sdk.cli import options, stores
from aes_sdk.errors import InputError
from aes_sdk.prompts.arguments import as_id
from aes_sdk.prompts.stores import PromptStore
from aes_sdk.scoring.engine import open_engine
from aes_sdk.system.terminal import note, print_table, printable


@click.command("find-student")
@click.argument("student", metavar="ID")
@options.model
@stores.store
def find_student(student: str, model: str, trust_pickle: bool, store: PromptStore) -> None:
    """List the prompts that hold an essay with this id."""
    library = open_engine(model, store=store, trust_pickle=trust_pickle).library
    student = as_id(student)
    rows = [
        [i.name, "graded" if student in i.ids else "ungraded"] for i in library.holding(student)
    ]
    if rows:
        print_table([["prompt", "essay"], *rows])
    else:
        note(f"No prompt holds an essay with the id {student!r}.")


@click.command("remove-student")
@click.argument("student", metavar="ID")
@options.model
@stores.store
def remove_student(student: str, model: str, trust_pickle: bool, store: PromptStore) -> None:
    """Delete the essays with this id from every prompt."""
    library = open_engine(model, store=store, trust_pickle=trust_pickle).library
    if not (names := library.remove_student(as_id(student))):
        raise InputError(
            f"No prompt holds an essay with the id {student!r}, so nothing was removed. `aes "
            "prompt show NAME --json` lists a prompt's ids."
        )
    click.echo(printable(f"Removed {student} from {', '.join(names)}."))
