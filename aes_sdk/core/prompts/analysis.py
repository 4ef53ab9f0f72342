"""Per-essay work on a prompt, which is cached so that adding a grade encodes only one essay."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import partial
from statistics import median
from typing import NamedTuple

from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.features import Embeddings, unbroken
from aes_sdk.core.prompts.definition import Definition
from aes_sdk.core.prompts.topic import garbled
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.admission import Refusal, admit, normalise
from aes_sdk.core.text.content import Bits, content_of
from aes_sdk.core.text.contradiction import claims_of
from aes_sdk.core.text.document import blanked
from aes_sdk.core.text.markup import as_document
from aes_sdk.core.text.prepared import Prepared, Prose, without_repeats
from aes_sdk.core.text.prose.shared import line_hashes, may_share, shared_lines
from aes_sdk.core.text.prose.template import Template
from aes_sdk.core.text.words import Hashes, is_english

NO_PROSE = "It holds none of the student's own prose."
_FEWEST_BESIDE_SHARED = 3
_SHORT_ANSWER = 80  # Words, at the median.
_SHARED_ANSWER = 10  # Words. Many students may write the same shorter answer, without copying.


def digest_of(value: object) -> str:
    """A short hash of anything in JSON types."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def template_of(
    template: str | None,
    assignment: str | None,
    shared: Iterable[str] = (),
    source: tuple[str, ...] = (),
    short_answers: bool = False,
) -> Template:
    """Build the Template that removes the teacher's words from every essay on a prompt."""
    texts = as_document(template or ""), as_document(assignment or "")
    return Template(*texts, shared, source, short_answers)


class EssaySummary(NamedTuple):
    """One essay as hashes, without its text."""

    fingerprint: str
    text_key: str  # A hash of the text that is encoded.
    copy_key: str  # The same for essays with the same words. Empty if those may be chance.
    is_english: bool
    is_writing: bool  # Neither garbled nor repetitive.
    unbroken: float
    is_copied: bool  # Largely the source.
    terms: Hashes
    lines: Hashes  # The lines that could come from a teacher's handout.
    claims: Hashes  # Only of a short answer.
    content: Bits


class AnalysedEssays(NamedTuple):
    """A prompt's essays under one model. `essays` and `refusals` are keyed by `Entry.digest`."""

    template_key: str  # A hash of the template, the assignment and the shared lines.
    shared_lines: tuple[str, ...]
    essays: dict[str, EssaySummary]
    refusals: dict[str, str]  # Why each of the remaining essays is unusable.
    embeddings: dict[str, Embeddings]  # By `text_key`.
    are_short: bool = False  # Whether they are short answers, to which some rules do not apply.


NO_ANALYSIS = AnalysedEssays("", (), {}, {}, {})


def reads_content(prompt: Definition, bundle: Bundle) -> bool:
    """An old bundle keeps its scores on every prompt that could be made before it had content."""
    return bool(prompt.answer) or not bundle.manifest.legacy_scoring


def analyse(
    prompt: Definition, earlier: AnalysedEssays, bundle: Bundle, workers: Workers
) -> AnalysedEssays:
    """Summarise and embed the essays that `earlier` lacks, cleaning them as scoring does."""
    has_texts = all(entry.text for entry in prompt.entries)  # Pickled prompts have none.
    short = earlier.are_short
    if has_texts:
        short = reads_content(prompt, bundle) and usual_words(prompt) <= _SHORT_ANSWER
    summarise = partial(_summarise, prompt, earlier, short)
    analysis, new = summarise(() if has_texts else earlier.shared_lines)
    if not analysis.essays:  # An old prompt file may hold no prose at all, and it has to open.
        analysis, new = summarise(analysis.shared_lines, whole=True)
    elif has_texts and (shared := _shared_lines(prompt, analysis.essays, short)):
        # Lines that most essays share are the teacher's, unless the essays are little else.
        rest, new_rest = summarise(shared)
        if len({essay.fingerprint for essay in rest.essays.values()}) >= _FEWEST_BESIDE_SHARED:
            analysis, new = rest, new_rest

    essays, known = analysis.essays, dict(earlier.embeddings)
    by_key = {essays[digest].text_key: essay for digest, essay in new.items()}
    if lacking := {key: essay for key, essay in by_key.items() if key not in known}:
        known.update(zip(lacking, bundle.embed_all(list(lacking.values()), workers), strict=True))
    for digest, essay in new.items():
        if garbled(essay, known[essays[digest].text_key], bundle.manifest):
            essays[digest] = essays[digest]._replace(is_writing=False)
    return analysis._replace(embeddings={e.text_key: known[e.text_key] for e in essays.values()})


def usual_words(prompt: Definition) -> float:
    """The median length of its essays, or without any that of its answer or key points."""
    texts = [entry.text for entry in prompt.entries] or points_of(prompt)
    return median([len(text.split()) for text in texts] or [0])


def points_of(prompt: Definition) -> tuple[str, ...]:
    """Its key points, or its model answer as the only one."""
    return (prompt.answer,) if isinstance(prompt.answer, str) else prompt.answer or ()


def _summarise(
    prompt: Definition,
    earlier: AnalysedEssays,
    short: bool,
    shared: tuple[str, ...],
    whole: bool = False,
) -> tuple[AnalysedEssays, dict[str, Prepared]]:
    """An analysis without embeddings, and the essays that are new in it."""
    key = digest_of([prompt.template, prompt.assignment, shared, prompt.source, short])
    known = earlier if earlier.template_key == key else NO_ANALYSIS
    template = template_of(prompt.template, prompt.assignment, shared, prompt.source, short)
    analysis, new = AnalysedEssays(key, shared, {}, {}, {}, short), {}
    for digest, text in {entry.digest: entry.text for entry in prompt.entries}.items():
        if digest in known.essays:
            analysis.essays[digest] = known.essays[digest]
            continue
        if digest in known.refusals:
            analysis.refusals[digest] = known.refusals[digest]
            continue
        document = as_document(text)
        prose = Prose(document, normalise(document)) if whole else admit(document, template)
        if isinstance(prose, Refusal):
            analysis.refusals[digest] = prose.error or NO_PROSE
            continue
        essay = new[digest] = without_repeats(prose)
        is_brief = short and len(essay.words) < _SHARED_ANSWER
        analysis.essays[digest] = EssaySummary(
            fingerprint=prose.fingerprint,
            text_key=digest_of(essay.text),
            copy_key="" if is_brief else digest_of(" ".join(essay.words)),
            is_english=is_english(essay.words, essay.facts.is_function),
            is_writing=not essay.repetitive,
            unbroken=unbroken(essay),
            is_copied=prose.document.copies_source,
            terms=essay.facts.terms,
            lines=line_hashes(blanked(prose.document, prose.document.spans)),
            claims=claims_of(essay.text if short else ""),
            content=content_of(essay.text),
        )
    return analysis, new


def _shared_lines(
    prompt: Definition, essays: Mapping[str, EssaySummary], short: bool
) -> tuple[str, ...]:
    if not may_share(list({essay.fingerprint: essay.lines for essay in essays.values()}.values())):
        return ()
    template = template_of(prompt.template, prompt.assignment, (), prompt.source, short)
    admitted = [admit(entry.text, template) for entry in prompt.entries]
    distinct = {prose.fingerprint: prose.document for prose in admitted if isinstance(prose, Prose)}
    lines = shared_lines([blanked(document, document.spans) for document in distinct.values()])
    return tuple(
        line
        for line in lines
        if not short or line.endswith((":", "?")) or len(line.split()) >= _SHARED_ANSWER
    )
