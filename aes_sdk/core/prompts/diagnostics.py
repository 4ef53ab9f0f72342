"""Warnings for the teacher: faults in a prompt's essays and scores, and what a change discards."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from aes_sdk.core.errors import InputError, Problem
from aes_sdk.core.estimators.fitting import FEWEST_TO_FIT
from aes_sdk.core.grading import Grading
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.concerns import find_concerns
from aes_sdk.core.prompts.analysis import NO_PROSE, AnalysedEssays, template_of
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.validation import Agreement
from aes_sdk.core.text.admission import Refusal, admit
from aes_sdk.core.text.markup import as_document

FEWEST_TO_TRUST = 8  # With fewer graded essays, every score needs review whatever their QWK.
_NARROW_SHARE = 0.4
_LOPSIDED_SHARE = 0.9
_LEAST_QWK, _LEAST_FOR_EACH_ESSAY = 0.3, 0.02  # Few essays often miss 0.3 by chance.
# Short answers have no general merit to fall back on, so agreement must be clear of chance.
_STANDARD_ERRORS, _ENOUGH_QWK = 2.0, 0.45
_FOREIGN_SHARE = 0.5
_MOST_NAMED = 10
_ALL_REVIEWED = "EVERY SCORE ON THIS PROMPT WILL NEED REVIEW."


def check_enough(prompt: Definition) -> None:
    """Raise InputError if a new prompt has too few essays that hold prose."""
    if prompt.answer:  # It needs no essay.
        return
    entries, rubric = prompt.entries, prompt.rubric
    has_class = not all(entry.is_graded for entry in entries)
    wanted = f"A prompt needs at least {FEWEST_TO_FIT} {'' if has_class else 'graded '}essays"
    if len(entries) < FEWEST_TO_FIT:
        raise InputError(
            f"{wanted}, and {len(entries)} were given. Grade more: 25 is a good start. Before any "
            "grade, give the whole class as ungraded."
        )
    for index, name in enumerate(() if has_class else rubric.names):
        if (count := sum(bool(entry.grade[index]) for entry in entries)) < FEWEST_TO_FIT:
            raise InputError(
                f"The criterion {name!r} has {count} score(s), and needs at least {FEWEST_TO_FIT}. "
                "Add scores, or leave it out."
            )
    template = template_of(prompt.template, prompt.assignment, source=prompt.source)
    usable, refused = 0, []
    for number, entry in enumerate(entries, 1):
        if isinstance(prose := admit(entry.text, template), Refusal):
            refused.append(f"Essay {_called(entry, number)}: {prose.error or NO_PROSE}")
        elif (usable := usable + 1) == FEWEST_TO_FIT:
            return
    raise InputError(
        f"{wanted}, and only {usable} of the {len(entries)} can be learned from. {refused[0]}"
    )


def why_unreliable(
    prompt: Definition, analysis: AnalysedEssays, agreement: Agreement, language: str | None
) -> str | None:
    """Why no score on this prompt can be trusted, if that is so."""
    graded = [analysis.essays[entry.digest] for entry in _graded(prompt, analysis)]
    foreign = sum(not essay.is_english for essay in graded)
    if language == "en" and foreign and foreign >= _FOREIGN_SHARE * len(graded):
        return Problem(
            "not_english",
            f"{foreign} of the {len(graded)} graded essays are not in English, the only language "
            f"that this model reads. {_ALL_REVIEWED}",
            "Check that the right column was read, or train a model for their language.",
        )
    if (count := agreement.learned_from) < FEWEST_TO_FIT and not prompt.answer:
        return f"Only {count} different essay(s) can be learned from. {_ALL_REVIEWED} Add more."
    if agreement.essays < FEWEST_TO_FIT:
        return None
    if thin := [report.name for report in agreement.criteria if report.essays < FEWEST_TO_FIT]:
        return (
            f"Fewer than {FEWEST_TO_FIT} essays have a score for {', '.join(thin)}. "
            f"{_ALL_REVIEWED} Add such scores."
        )
    if agreement.lowest_is_best and all(grading.levels for grading in prompt.rubric.gradings):
        return (
            "The better essays have the levels that are listed first, so grades would upload "
            f"upside down. {_ALL_REVIEWED} List the levels from the lowest to the highest."
        )
    qwk, least = agreement.qwk, min(_LEAST_QWK, _LEAST_FOR_EACH_ESSAY * agreement.essays)
    if analysis.are_short:
        least = min(max(_STANDARD_ERRORS / math.sqrt(agreement.essays), _LEAST_QWK), _ENOUGH_QWK)
    if qwk is not None and agreement.essays >= FEWEST_TO_TRUST and qwk < least:
        return Problem(
            "no_agreement",
            f"The model does not agree with the scores of these essays. {_ALL_REVIEWED}",
            "The cross-validated QWK is {qwk:z.2f}. Check that the scores come from the right "
            "column and stand beside their own essays, or grade more essays.",
            qwk=qwk,
        )
    return None


def data_warnings(prompt: Definition, analysis: AnalysedEssays) -> Iterator[str]:
    """Warn of essays that were left out, and of faults in the other essays' scores."""
    yield from _left_out(prompt.entries, analysis)
    graded, rubric, between = _graded(prompt, analysis), prompt.rubric, []
    for index, grading in enumerate(rubric.gradings):
        scores = [score for entry in graded for score in entry.grade[index]]
        about = f"{rubric.names[index]}: " if rubric.names else ""
        if len(scores) >= FEWEST_TO_FIT and (fault := _spread_fault(scores, grading, not about)):
            yield about + fault
        if count := sum(abs(grading.nearest(score) - score) > 1e-6 for score in scores):
            between.append(
                f"{about}{count} score(s) lie between the steps of the scale {grading}. They are "
                "used as they are. If you grade in smaller steps, give the scale that step."
            )
    keys = [key for entry in graded if (key := analysis.essays[entry.digest].copy_key)]
    if copies := len(keys) - len(set(keys)):
        yield (
            f"{copies} essay(s) are duplicates of another. Each text counts once, with the mean "
            "of its scores. Remove the duplicates, or check that the right column was read."
        )
    yield from between


def concerns_among(entries: Sequence[Entry], bundle: Bundle) -> Iterator[str]:
    """Warn of each concerning passage: the teacher may not have read the essay closely."""
    for number, entry in enumerate(entries, 1):
        for passage in find_concerns(as_document(entry.text), bundle.cache):
            cause = (
                f"CONCERN in essay {_called(entry, number)}. {passage.kind.reason} Read it today."
            )
            words = " ".join(passage.text.split())
            yield Problem("concern", cause, "The passage: “{passage}”", passage=words)


def for_a_log(warning: str) -> str:
    """Remove the student's words from a warning, so that it is safe to log."""
    return warning.cause if isinstance(warning, Problem) and warning.code == "concern" else warning


def lost_by_replacing(old: Definition, new: Definition) -> str | None:
    """Warn of what the old prompt had and its replacement lacks."""
    texts = {entry.digest for entry in new.entries}
    graded = {entry.digest for entry in new.entries if entry.is_graded}
    grades = [
        _called(entry, number)
        for number, entry in enumerate(old.entries, 1)
        if entry.is_graded and entry.digest not in graded
    ]
    ungraded = sum(not entry.is_graded and entry.digest not in texts for entry in old.entries)
    criteria = [name for name in old.rubric.names if name not in new.rubric.names]
    lost = {
        f"the grades of {len(grades)} essay(s) ({_some(grades)})": grades,
        f"{ungraded} ungraded essay(s)": ungraded,
        f"the criteria {', '.join(criteria)}": criteria,
        "the assignment": old.assignment and not new.assignment,
        "the template": old.template and not new.template,
        "the answer": old.answer and not new.answer,
        "the source": old.source and not new.source,
        "the descriptions": any(old.rubric.descriptions) and not any(new.rubric.descriptions),
        "the word limits": any(old.words or ()) and not any(new.words or ()),
        "the typical mean and spread": old.typical and not new.typical,
    }
    if not (named := [what for what, applies in lost.items() if applies]):
        return None
    return Problem(
        "lost_by_replacing",
        f"Replacing the prompt has dropped {'; '.join(named)}.",
        "To add to a prompt and lose nothing, use {add_grades}.",
    )


def lost_by_grading(old: Definition, new: Definition) -> str | None:
    """Warn of graded essays that were replaced by different texts with the same ids."""
    kept = {(entry.known_as, entry.digest) for entry in new.entries}
    ids = {name for name, _ in kept}
    graded = [(entry.known_as, entry.digest) for entry in old.entries if entry.is_graded]
    gone = [name for name, digest in graded if name in ids and (name, digest) not in kept]
    if not gone:
        return None
    return (
        f"{len(gone)} graded essay(s) were replaced by a different text with the same id "
        f"({_some(gone)}). If those are other students' essays, add both again under new ids."
    )


def _graded(prompt: Definition, analysis: AnalysedEssays) -> list[Entry]:
    return [
        entry for entry in prompt.entries if entry.is_graded and entry.digest in analysis.essays
    ]


def _left_out(entries: Sequence[Entry], analysis: AnalysedEssays) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for number, entry in enumerate(entries, 1):
        if reason := analysis.refusals.get(entry.digest):
            by_reason.setdefault(reason, []).append(_called(entry, number))
    for reason, names in by_reason.items():
        several = f"Essays {_some(names)} were left out, each for this reason:"
        which = several if len(names) > 1 else f"Essay {names[0]} was left out."
        yield Problem("essays_left_out", f"{which} {reason}")


def _spread_fault(scores: list[float], grading: Grading, is_all: bool) -> str | None:
    low, high = grading.show(min(scores)), grading.show(max(scores))
    if min(scores) == max(scores):
        review = " and every essay will need review" if is_all else ""
        return (
            f"All scores are equal ({low}), so nothing shows what earns more or less{review}. Add "
            "weaker and stronger essays."
        )
    if grading.to_unit(max(scores)) - grading.to_unit(min(scores)) < _NARROW_SHARE - 1e-9:
        return (
            f"The scores cover only a narrow range, {low} to {high} of the scale {grading}, so "
            "scores beyond it are guesses. Add weaker and stronger essays if you have them."
        )
    if np.unique(scores, return_counts=True)[1].max() >= _LOPSIDED_SHARE * len(scores):
        return "Nearly all essays have the same score. Add weaker and stronger essays."
    return None


def _called(entry: Entry, number: int) -> str:
    return str(number) if entry.id is None else entry.id[:60]


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
