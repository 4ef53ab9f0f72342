"""One student's essays in all of a tenant's classes."""

from contextlib import suppress

from aes_sdk.classes.intake import GRADEBOOK, WORKSHEET
from aes_sdk.classes.storage import Classes
from aes_sdk.errors import UnknownClassError


def classes_of(classes: Classes, student: str) -> list[str]:
    """The ids of those that hold an essay of the student's."""
    return [room.id for room in classes.all() if room.numbers_of(student)]


def remove_student(classes: Classes, student: str) -> list[str]:
    """The LMS's own files and the notes go too, since they name the student."""
    found = classes_of(classes, student)
    for class_id in found:
        with suppress(UnknownClassError), classes.editing(class_id) as room:
            room.remove(room.numbers_of(student))
            for kind in (WORKSHEET, GRADEBOOK):
                room.keep(kind, None)
            room.update(notes=[], findings=None)
    return found
