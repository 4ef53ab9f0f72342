"""Learns a user's prompt under one model, and caches the costly parts in the prompt's store."""

import hashlib
import io
import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from aes_sdk.core.errors import StoreError
from aes_sdk.core.estimators.fitting import TrainingSet
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.features import JUDGEMENTS
from aes_sdk.core.prompts.analysis import (
    NO_ANALYSIS,
    AnalysedEssays,
    EssaySummary,
    analyse,
    digest_of,
    points_of,
    reads_content,
)
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.references import background_of, terms_of
from aes_sdk.core.prompts.report import PromptReport, report_on
from aes_sdk.core.prompts.stores import PromptStore, Snapshot
from aes_sdk.core.prompts.stores.prompt_file import Stored, prompt_bytes, read_stored
from aes_sdk.core.prompts.topic import outliers
from aes_sdk.core.prompts.validation import Agreement, CriterionReport, cross_validate
from aes_sdk.core.rubric import Grade
from aes_sdk.core.scale import span
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.admission import normalise
from aes_sdk.core.text.content import Wanted, content_of
from aes_sdk.version import __version__

Scores = Sequence[float | None]  # One for each criterion.

_CACHE_VERSION = 6
_CHECKSUM_BYTES = 32
_FEW_COPY = 0.3  # Of the essays.


class LearnedPrompt(NamedTuple):
    """All that is needed to fit a user's prompt."""

    prompt: Definition
    analysis: AnalysedEssays
    training: TrainingSet
    essays: list[EssaySummary]  # One for each row of the training set.
    agreement: Agreement
    report: PromptReport

    def teachers_grades(self) -> dict[str, Scores]:
        """The grades by prose fingerprint. Copies get the step nearest to their mean score."""
        copies: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.prompt.entries:
            if entry.is_graded and (essay := self.analysis.essays.get(entry.digest)):
                copies[essay.fingerprint].append(entry)
        return {key: self.prompt.rubric.agreed(_pooled(entries)) for key, entries in copies.items()}


class Cache(NamedTuple):
    """What a store caches. `analysis` helps any revision; `agreement` is only for `revision`."""

    revision: str
    analysis: AnalysedEssays
    agreement: Agreement

    def to_bytes(self) -> bytes:
        """An .npz file with no pickle, followed by its SHA-256."""
        analysis, file = self.analysis, io.BytesIO()
        essays = {digest: essay[:-4] for digest, essay in analysis.essays.items()}
        listed = analysis._replace(essays=essays, embeddings=list(analysis.embeddings))  # type: ignore[arg-type]
        hashes = [part for essay in analysis.essays.values() for part in essay[-4:-1]]
        facts = json.dumps([self.revision, listed, asdict(self.agreement), list(map(len, hashes))])
        np.savez(
            file,
            facts=np.frombuffer(facts.encode(), np.uint8),
            hashes=np.concatenate([np.zeros(0, np.uint32), *hashes]),
            contents=np.array([essay.content for essay in analysis.essays.values()], np.uint8),
            embeddings=np.array(list(analysis.embeddings.values()), np.float32),
        )
        return file.getvalue() + hashlib.sha256(file.getvalue()).digest()

    @classmethod
    def parse(cls, content: bytes | None) -> "Cache | None":
        """Read a cache. Return None if it is missing or damaged: it will be rebuilt."""
        body = (content or b"")[:-_CHECKSUM_BYTES]
        if content != body + hashlib.sha256(body).digest():
            return None
        with np.load(io.BytesIO(body)) as arrays:
            revision, listed, figures, lengths = json.loads(arrays["facts"].tobytes())
            template_key, shared, facts, refusals, keys, short = listed
            hashes = iter(np.split(arrays["hashes"], np.cumsum(lengths, dtype=int)))
            embeddings = dict(zip(keys, arrays["embeddings"], strict=True))
            contents = iter(arrays["contents"])
        essays = {
            digest: EssaySummary._make([*fields, *islice(hashes, 3), next(contents)])
            for digest, fields in facts.items()
        }
        figures["criteria"] = tuple(CriterionReport(**fields) for fields in figures["criteria"])
        figures["qwk_interval"] = figures["qwk_interval"] and tuple(figures["qwk_interval"])
        analysis = AnalysedEssays(template_key, tuple(shared), essays, refusals, embeddings, short)
        return cls(revision, analysis, Agreement(**figures))


@dataclass(frozen=True)
class Learner:
    """Learns prompts with one model."""

    bundle: Bundle
    workers: Workers

    @property
    def key(self) -> str:
        """Learners with the same key give the same results, and so share caches."""
        model = self.bundle.model_id, self.bundle.model.provider
        return digest_of([_CACHE_VERSION, __version__, *model])[:16]

    def learn(self, prompt: Definition, store: PromptStore) -> LearnedPrompt:
        """Learn the prompt, encoding only the essays that the cache lacks. Nothing is written."""
        cache = Cache.parse(store.read_cache(prompt.name, self.key))
        earlier = cache.analysis if cache else NO_ANALYSIS
        return self._assemble(prompt, analyse(prompt, earlier, self.bundle, self.workers))

    def cached(self, prompt: Definition, store: PromptStore) -> LearnedPrompt | None:
        """The learned prompt, if the cache holds exactly this revision."""
        cache = Cache.parse(store.read_cache(prompt.name, self.key))
        if cache is None or cache.revision != prompt.revision:
            return None
        return self._assemble(prompt, cache.analysis, cache.agreement)

    def load(self, stored: Stored, store: PromptStore) -> LearnedPrompt:
        """Return the prompt from the cache, or else learn it and cache it."""
        prompt, content = stored
        if (learned := self.cached(prompt, store)) is None:
            learned = self.learn(prompt, store)
            with suppress(StoreError):  # A read-only or full store can still be scored from.
                store.write_cache(prompt.name, content, self.key, self.caches(learned)[self.key])
        return learned

    def caches(self, learned: LearnedPrompt) -> dict[str, bytes]:
        """What to write to a store with the prompt."""
        cache = Cache(learned.prompt.revision, learned.analysis, learned.agreement)
        return {self.key: cache.to_bytes()}

    def _assemble(
        self, prompt: Definition, analysis: AnalysedEssays, agreement: Agreement | None = None
    ) -> LearnedPrompt:
        bundle, rubric = self.bundle, prompt.rubric
        rows = _training_rows(prompt, analysis, bundle)
        embeddings = np.zeros((len(rows), len(bundle.space.mean) - JUDGEMENTS), np.float32)
        scores = np.zeros((len(rows), len(rubric.gradings)))
        for index, (essay, entry) in enumerate(rows):
            embeddings[index] = analysis.embeddings[essay.text_key]
            scores[index] = rubric.units(entry.grade)
        is_correction = np.array([entry.is_correction for _, entry in rows], bool)
        typical, total = prompt.typical, rubric.total
        typical = typical and (total.to_unit(typical[0]), typical[1] / span(total.scale))
        readings = bundle.read(embeddings)._replace(
            unbroken=np.array([e.unbroken for e, _ in rows])
        )
        training = TrainingSet(rubric, readings, scores, is_correction, typical)
        if rows and reads_content(prompt, bundle):
            contents = np.array([essay.content for essay, _ in rows])
            training = training.with_content(wanted_by(prompt), contents, bundle)
        agreement = agreement or cross_validate(training, bundle)
        report = report_on(prompt, analysis, agreement, bundle.manifest.language)
        essays = [essay for essay, _ in rows]
        return LearnedPrompt(prompt, analysis, training, essays, agreement, report)


def wanted_by(prompt: Definition) -> Wanted:
    """The content of its assignment, and of its answer or each key point."""
    texts = prompt.assignment or "", *points_of(prompt)
    assignment, *each = (content_of(normalise(text)) for text in texts)
    return Wanted.of(assignment, each)


def snapshot(store: PromptStore, learner: Learner) -> Snapshot:
    """Copy a store's prompts and caches for pickling, without their essays' text."""
    copy = Snapshot()
    for name in store.names():
        if stored := read_stored(store, name):
            caches = learner.caches(learner.load(stored, store))
            entries = tuple(replace(entry, text="") for entry in stored.prompt.entries)
            copy.write(name, prompt_bytes(replace(stored.prompt, entries=entries)), None, caches)
    return copy


def _training_rows(
    prompt: Definition, analysis: AnalysedEssays, bundle: Bundle
) -> list[tuple[EssaySummary, Entry]]:
    """One row for each distinct text, with all its scores: copies would leak across folds."""
    copies: dict[str, list[Entry]] = defaultdict(list)
    for number, entry in enumerate(prompt.entries):
        if essay := analysis.essays.get(entry.digest):
            copies[essay.copy_key or str(number)].append(entry)
    rows = []
    for entries in copies.values():
        unbiased = [entry for entry in entries if entry.is_graded and not entry.is_correction]
        merged = replace(
            entries[0],
            grade=_pooled(unbiased or entries),
            is_correction=not unbiased and any(entry.is_correction for entry in entries),
        )
        if (essay := analysis.essays[merged.digest]).is_writing or merged.is_graded:
            rows.append((essay, merged))
    # A grade for a copy of the source was not for what little is left of it, unless many copy.
    if sum(essay.is_copied for essay, _ in rows) <= _FEW_COPY * len(rows):
        rows = [(essay, entry) for essay, entry in rows if not essay.is_copied]
    if analysis.are_short or all(entry.is_graded for _, entry in rows):
        return rows
    # Drop ungraded essays that are off topic, or the topic check would accept their topic.
    terms = [essay.terms for essay, _ in rows]
    off_topic = outliers(terms, terms_of(prompt.assignment), background_of(bundle))
    return [row for index, row in enumerate(rows) if row[1].is_graded or index not in off_topic]


def _pooled(entries: Sequence[Entry]) -> Grade:
    by_criterion = zip(*(entry.grade for entry in entries), strict=True)
    return tuple(sum(scores, ()) for scores in by_criterion)
