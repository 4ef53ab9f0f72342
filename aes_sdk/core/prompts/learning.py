"""From a user's prompt to numbers, under one model."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aes_sdk.core.estimators.teachers import Given
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.model.reading import JUDGEMENTS
from aes_sdk.core.prompts.agreement import measure
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.references import Arrays, References, background_of, terms_of
from aes_sdk.core.prompts.report import PromptReport, report_from_dict, report_on, rubric_of
from aes_sdk.core.prompts.studies import Studied, Study, digest_of, study
from aes_sdk.core.prompts.topic import learn_topic, strangers
from aes_sdk.core.rubric import Grade, Rubric
from aes_sdk.core.scale import Floats, span
from aes_sdk.core.system.threads import Workers
from aes_sdk.version import __version__

Scores = Sequence[float | None]  # One for each criterion.


@dataclass(frozen=True)
class LearnedPrompt:
    """All that scoring needs of a user's prompt, and none of its essays' text."""

    report: PromptReport
    studied: Studied
    references: References  # Its scores have a column for each criterion, and may be NaN.
    is_correction: NDArray[np.bool_]
    grades: dict[str, Scores]  # The teacher's, by the fingerprint of the essay's prose.

    def given(self, bundle: Bundle) -> Given:
        """What its estimator is fitted to."""
        report = self.report
        return _given(
            self.references, self.is_correction, rubric_of(report), report.typical, bundle
        )

    def to_arrays(self) -> Arrays:
        """For a store's cache."""
        facts = json.dumps({"report": self.report.to_dict(), "grades": self.grades})
        own = {"facts": np.frombuffer(facts.encode(), np.uint8), "corrections": self.is_correction}
        return {**self.references.to_arrays("fit/"), **self.studied.to_arrays(), **own}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "LearnedPrompt":
        """The reverse of `to_arrays`."""
        facts = json.loads(arrays["facts"].tobytes())
        return cls(
            report_from_dict(facts["report"]),
            Studied.from_arrays(arrays),
            References.from_arrays(arrays, "fit/"),
            arrays["corrections"],
            facts["grades"],
        )


@dataclass(frozen=True)
class Learner:
    """Learns prompts with one model."""

    bundle: Bundle
    workers: Workers

    @property
    def key(self) -> str:
        """Two learners with one key learn the same."""
        return digest_of([__version__, self.bundle.model_id, self.bundle.model.provider])[:16]

    def learn(self, prompt: Definition, earlier: Studied) -> LearnedPrompt:
        """`earlier` is what was worked out for another form of the prompt."""
        bundle, rubric = self.bundle, prompt.rubric
        studied = study(prompt, earlier, bundle, self.workers)
        studies = studied.of(prompt)
        usable = [pair for pair in zip(prompt.entries, studies, strict=True) if not pair[1].refusal]
        essays = self._fit_to_learn_from(_without_copies(usable), prompt)
        width = len(bundle.space.mean) - JUDGEMENTS
        embeddings: Embeddings = np.array([studied.embeddings[own.text_key] for own, _ in essays])
        scores: Floats = np.array([rubric.units(entry.grade) for _, entry in essays])
        references = References(
            embeddings.astype(np.float32).reshape(len(essays), width),
            scores.reshape(len(essays), len(rubric.gradings)),
            learn_topic(
                [own.terms for own, _ in essays], terms_of(prompt.assignment), background_of(bundle)
            ),
        )
        is_correction = np.array([entry.is_correction for _, entry in essays], bool)
        given = _given(references, is_correction, rubric, prompt.typical, bundle)
        report = report_on(
            prompt, studies, studied.shared_lines, measure(given, rubric, bundle), bundle.manifest
        )
        return LearnedPrompt(report, studied, references, is_correction, _grades(usable, rubric))

    def _fit_to_learn_from(
        self, essays: list[tuple[Study, Entry]], prompt: Definition
    ) -> list[tuple[Study, Entry]]:
        """Nobody has read the ungraded ones, and one on another topic would vouch for itself."""
        essays = [(own, entry) for own, entry in essays if own.is_sound or entry.is_graded]
        if all(entry.is_graded for _, entry in essays):
            return essays
        terms = [own.terms for own, _ in essays]
        apart = strangers(terms, terms_of(prompt.assignment), background_of(self.bundle))
        return [pair for at, pair in enumerate(essays) if pair[1].is_graded or at not in apart]


def _given(
    references: References,
    is_correction: NDArray[np.bool_],
    rubric: Rubric,
    typical: tuple[float, float] | None,
    bundle: Bundle,
) -> Given:
    total = rubric.total
    on_units = typical and (total.to_unit(typical[0]), typical[1] / span(total.scale))
    return Given(bundle.read(references.embeddings), references.scores, is_correction, on_units)


def _without_copies(usable: list[tuple[Entry, Study]]) -> list[tuple[Study, Entry]]:
    """A copy must not vouch for its original, so each text counts once, with all its scores."""
    groups: dict[str, tuple[Study, list[Entry]]] = {}
    for entry, own in usable:
        groups.setdefault(own.copy_key, (own, []))[1].append(entry)
    essays = []
    for own, entries in groups.values():
        fair = [entry for entry in entries if entry.is_graded and not entry.is_correction]
        is_correction = not fair and any(entry.is_correction for entry in entries)
        grade = _pooled(fair or entries)
        essays.append((own, Entry("", grade, None, is_correction, entries[0].digest)))
    return essays


def _pooled(entries: Sequence[Entry]) -> Grade:
    return tuple(sum(scores, ()) for scores in zip(*(own.grade for own in entries), strict=True))


def _grades(usable: list[tuple[Entry, Study]], rubric: Rubric) -> dict[str, Scores]:
    """An essay that was given different scores gets the step nearest to their mean."""
    copies: dict[str, list[Entry]] = {}
    for entry, own in usable:
        if entry.is_graded:
            copies.setdefault(own.fingerprint, []).append(entry)
    return {key: rubric.agreed(_pooled(entries)) for key, entries in copies.items()}
