"""A prompt's graded essays, admitted by the same rule as any essay that is scored on it."""

from collections.abc import Iterable
from typing import NamedTuple

from aes_sdk.errors import InputError
from aes_sdk.prompts.definition import MIN_ESSAYS, Definition
from aes_sdk.text.admission import Refusal, admit, normalise
from aes_sdk.text.document import blanked
from aes_sdk.text.markup import as_document
from aes_sdk.text.prepared import Prepared, Prose, without_repeats
from aes_sdk.text.prose.shared import shared_lines
from aes_sdk.text.prose.template import Template

_NO_PROSE = "It holds none of the student's own prose."


class GradedEssays(NamedTuple):
    """Those that can be learned from, and why each of the others cannot."""

    essays: list[Prepared]
    scores: list[float]
    shared_lines: tuple[str, ...]
    left_out: dict[int, str]  # By the essay's number, from 1.


def teachers_words(
    template: str | None, assignment: str | None, shared: Iterable[str] = ()
) -> Template:
    """What to leave out of every essay on a prompt."""
    return Template(as_document(template or ""), as_document(assignment or ""), shared)


def admit_graded(prompt: Definition) -> GradedEssays:
    """Lines that most essays share are the teacher's, unless the essays are little else."""
    admitted = _admit_all(prompt, ())
    distinct = {own.fingerprint: own.document for own in admitted if isinstance(own, Prose)}
    shared = shared_lines([blanked(document, document.spans) for document in distinct.values()])
    if shared:
        without = _admit_all(prompt, shared)
        if len({own.fingerprint for own in without if isinstance(own, Prose)}) >= MIN_ESSAYS:
            admitted = without
        else:
            shared = ()
    graded = GradedEssays([], [], shared, {})
    for number, (own, score) in enumerate(zip(admitted, prompt.scores, strict=True), 1):
        if isinstance(own, Refusal):
            graded.left_out[number] = own.error or _NO_PROSE
        else:
            graded.essays.append(without_repeats(own))
            graded.scores.append(score)
    if graded.essays:
        return graded
    # Only an earlier release can have stored such a prompt, and it has to open.
    whole = [without_repeats(Prose(essay, normalise(essay))) for essay in prompt.essays]
    return GradedEssays(whole, list(prompt.scores), (), {})


def check_enough(prompt: Definition) -> None:
    """Raise InputError if too few of a new prompt's essays hold prose."""
    template = teachers_words(prompt.template, prompt.assignment)
    usable, refused = 0, []
    for number, essay in enumerate(prompt.essays, 1):
        if isinstance(own := admit(essay, template), Refusal):
            refused.append(f"Essay {number}: {own.error or _NO_PROSE}")
        elif (usable := usable + 1) == MIN_ESSAYS:
            return
    raise InputError(
        f"A prompt needs at least {MIN_ESSAYS} graded essays, and only {usable} of the "
        f"{len(prompt.essays)} can be learned from. {refused[0]}"
    )


def _admit_all(prompt: Definition, shared: Iterable[str]) -> list[Prose | Refusal]:
    template = teachers_words(prompt.template, prompt.assignment, shared)
    return [admit(essay, template) for essay in prompt.essays]
