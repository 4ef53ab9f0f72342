"""Learns a class's rubric from the teacher's marks, and drafts every essay's score and comment."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from aes_sdk.classes.deciding import fits, rubric_of
from aes_sdk.classes.lessons import common_faults
from aes_sdk.classes.records import Author, How, Paper, Settings
from aes_sdk.classes.standing import scores_of, with_several
from aes_sdk.classes.storage import Classes, Classroom
from aes_sdk.classroom.batch import score_stream
from aes_sdk.classroom.duplicates import flag_duplicates
from aes_sdk.core.errors import InputError
from aes_sdk.core.feedback.norms import norms_of
from aes_sdk.core.flags import Flag
from aes_sdk.core.model.remembering import Memory, RememberingBundle
from aes_sdk.core.prompts import keeping
from aes_sdk.core.prompts.agreement import has_levelled_off
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.report import PromptReport
from aes_sdk.core.prompts.studies import digest_of, teachers_words
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.scoring.originals import Originals
from aes_sdk.formats.output.journal import fields_of
from aes_sdk.formats.output.rows import Outcome

_PROMPT, _EARLIER = "class", "an earlier class"
_IN_FIGURES = re.compile(r" \(cross-validated QWK [^)]*\)")


@dataclass
class Progress:
    """Each essay is passed twice: to be read, and to be drafted."""

    done: int = 0
    total: int = 0


def lessons_key(classes: Classes, room: Classroom, engine: Engine) -> str:
    """It changes with all that the drafts depend on."""
    rooms = [room, *classes.some(room.settings.learns_from)]
    return digest_of([engine.learner.key, *((own.id, own.lessons) for own in rooms)])[:16]


def is_drafted(classes: Classes, room: Classroom, engine: Engine) -> bool:
    """Whether its drafts are up to date. Without a rubric there are none to make."""
    drafted = room.findings and room.findings["key"]
    return room.settings.rubric is None or drafted == lessons_key(classes, room, engine)


def draft_class(
    classes: Classes,
    room: Classroom,
    engine: Engine,
    memory: Memory,
    progress: Progress,
    go_on: Callable[[], None],
) -> Memory:
    """Return what to remember for next time. `go_on` is called for each essay, and may raise."""
    # Before the essays, so that a change meanwhile leaves the drafts out of date.
    key, rubric = lessons_key(classes, room, engine), rubric_of(room.settings)
    papers = room.papers(with_text=True)
    authored = [
        *_entries(papers, rubric),
        *_earlier_entries(classes, room.settings, rubric, papers),
    ]
    entries = tuple(entry for entry, _ in authored)
    progress.done, progress.total = 0, len(entries) + len(papers)

    def on_essay() -> None:
        progress.done = min(progress.done + 1, progress.total)
        go_on()

    bundle = RememberingBundle(engine.bundle, memory, on_essay)
    engine, settings = engine.through(bundle), room.settings
    prompt = Definition(
        _PROMPT, rubric, entries, settings.assignment, settings.template, words=settings.words
    )
    try:
        report = engine.library.add(prompt, replace=True, screen=False)  # Each draft is.
    except InputError:  # Too few essays. They still get their mistakes marked.
        report = None
    outcomes = _outcomes(papers, engine, rubric, report is not None)
    outcomes = _with_copies(outcomes, engine, prompt, authored, report is not None)
    expected = norms_of(bundle, engine.library.fitted(_PROMPT)).expected if report else frozenset()
    findings = {
        "key": key,
        "agreement": report and _agreement(report, prompt, engine),
        "faults": common_faults([own.feedback for own in outcomes if own.feedback], expected),
    }
    with classes.editing(room.id) as now:
        if now.settings.rubric == rubric:
            now.draft({p.number: fields_of(own) for p, own in zip(papers, outcomes, strict=True)})
            now.update(findings=findings)
    return bundle.used


def _entries(papers: Sequence[Paper], rubric: Rubric) -> Iterator[tuple[Entry, Author]]:
    several = with_several(papers)
    for paper in filter(lambda own: own.author.digest, papers):
        decision, number = paper.decision, str(paper.number)
        if decision.is_marked and decision.teaches and fits(decision.marks, rubric):
            grade = tuple((score,) for score in scores_of(decision.marks, rubric))
            yield Entry(paper.text, grade, number, decision.how != How.GRADED), paper.author
        elif decision.is_marked or paper.author.id not in several:
            yield Entry(paper.text, rubric.no_grade, number), paper.author


def _earlier_entries(
    classes: Classes, settings: Settings, rubric: Rubric, papers: Sequence[Paper]
) -> Iterator[tuple[Entry, Author]]:
    """They are read from their own classes each time, so that they go when those are deleted."""
    here = {own.author.id: own.author for own in papers}
    for earlier in classes.some(settings.learns_from):
        if earlier.settings.rubric and earlier.settings.rubric.gradings == rubric.gradings:
            for entry, author in _entries(earlier.papers(with_text=True), rubric):
                # Two classes' ids can be the same by chance, as row numbers are.
                is_taken = here.get(author.id, author).name != author.name
                if entry.is_graded:
                    yield entry, Author(_EARLIER) if is_taken else author


def _outcomes(
    papers: Sequence[Paper], engine: Engine, rubric: Rubric, is_learned: bool
) -> list[Outcome]:
    several = with_several(papers)
    essays = (
        own.as_essay(own.author.id in several and not own.decision.is_marked) for own in papers
    )
    prompt, scale = (_PROMPT, None) if is_learned else (None, rubric.total)
    chunks = score_stream(engine, essays, prompt, scale, lambda _: None, explain=True)
    outcomes = []
    for own in chain.from_iterable(chunks):
        result = own.result
        if not is_learned and result.score is not None and Flag.UNCALIBRATED not in result.flags:
            result = replace(result, flags=(*result.flags, Flag.UNCALIBRATED))
        outcomes.append(own.changed(result))
    return outcomes


def _with_copies(
    outcomes: list[Outcome],
    engine: Engine,
    prompt: Definition,
    authored: Sequence[tuple[Entry, Author]],
    is_learned: bool,
) -> list[Outcome]:
    """The prompt knows its essays by their numbers in the class, and this by their authors."""
    sheet = teachers_words(prompt.template, prompt.assignment)
    template = engine.library.fitted(_PROMPT).template if is_learned else sheet
    entries = tuple(replace(entry, id=author.id) for entry, author in authored)
    originals = Originals.of(replace(prompt, entries=entries), template)
    (flagged,) = flag_duplicates(iter([outcomes]), engine, originals=lambda _: originals)
    return [own.changed(replace(own.result, prompt=None)) for own in flagged]


def _agreement(report: PromptReport, prompt: Definition, engine: Engine) -> dict[str, Any]:
    learned = keeping.cached(engine.library.store, prompt, engine.learner)
    assert learned is not None
    given = learned.given(engine.bundle)
    return {
        "graded": int(given.is_graded.sum()),
        "corrections": report.corrections,
        "summary": report.summary,
        "reliable": report.reliable,
        "levelled_off": has_levelled_off(given, prompt.rubric, engine.bundle),
        "qwk": report.qwk,
        "warnings": [_IN_FIGURES.sub("", own) for own in report.warnings if "left out" not in own],
    }
