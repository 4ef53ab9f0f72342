"""Finds or deletes one student in all of a tenant's prompts and classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from aes_sdk.core.prompts.identities import Person, identify
from aes_sdk.core.prompts.library import PromptLibrary

if TYPE_CHECKING:
    from aes_sdk.classes.storage import Classes


@dataclass(frozen=True)
class Holdings:
    """All that one tenant has stored. A folder of prompts has no classes, and needs no database."""

    libraries: Sequence[PromptLibrary]
    classes: "Classes | None" = None

    def find(self, student: str) -> Person:
        """By any of their ids. Raise ConflictError if it fits several people."""
        mentions = [own for library in self.libraries for own in library.mentions()]
        if self.classes:
            from aes_sdk.classes import erasing

            mentions += erasing.mentions_in(self.classes)
        return identify(student, mentions)

    def remove(self, student: str) -> Person:
        """Delete all that `find` gives, and return it."""
        person = self.find(student)
        for library in self.libraries:
            library.remove_person(person)
        if self.classes:
            from aes_sdk.classes import erasing

            erasing.erase(self.classes, person, student)
        for library in self.libraries:
            library.erase_deleted()
        return person
