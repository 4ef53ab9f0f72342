"""From a user's prompt to numbers, under one model."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from statistics import fmean

import numpy as np

from aes_sdk.model.bundle import Bundle
from aes_sdk.model.encoder import Embeddings
from aes_sdk.prompts.definition import Definition
from aes_sdk.prompts.graded import GradedEssays, admit_graded
from aes_sdk.prompts.references import Arrays, References, background_of, make_references
from aes_sdk.prompts.report import PromptReport, report_from_json, report_on
from aes_sdk.scale import Scale, snap, to_unit
from aes_sdk.system.threads import Workers
from aes_sdk.version import __version__


def digest_of(value: object) -> str:
    """A short hash of anything in JSON types."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class LearnedPrompt:
    """All that scoring needs of a user's prompt, and none of its essays' text."""

    report: PromptReport
    references: References
    keys: tuple[str, ...]  # Of each reference's text.
    grades: dict[str, float]  # The teacher's, by the fingerprint of the essay's prose.

    @property
    def embeddings(self) -> dict[str, Embeddings]:
        """By key, so that an essay that stays in a changed prompt is not encoded again."""
        return dict(zip(self.keys, self.references.embeddings, strict=True))

    def to_arrays(self) -> Arrays:
        """For a store's cache."""
        facts = {"report": asdict(self.report), "keys": self.keys, "grades": self.grades}
        as_bytes = np.frombuffer(json.dumps(facts).encode(), np.uint8)
        return {**self.references.to_arrays(), "facts": as_bytes}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "LearnedPrompt":
        """The reverse of `to_arrays`."""
        facts = json.loads(arrays["facts"].tobytes())
        report = report_from_json(facts["report"])
        return cls(report, References.from_arrays(arrays), tuple(facts["keys"]), facts["grades"])


@dataclass(frozen=True)
class Learner:
    """Learns prompts with one model. A store calls it for what it has not cached."""

    bundle: Bundle
    workers: Workers

    @property
    def key(self) -> str:
        """Two learners with one key learn the same."""
        return digest_of([__version__, self.bundle.model_id, self.bundle.model.provider])[:16]

    def learn(self, prompt: Definition, known: Mapping[str, Embeddings]) -> LearnedPrompt:
        """`known` are the embeddings of an earlier form of the prompt."""
        graded = admit_graded(prompt)
        essays = graded.essays
        keys = [digest_of(essay.text) for essay in essays]
        new = {key: essay for key, essay in zip(keys, essays, strict=True) if key not in known}
        embedded = self.bundle.embed_all(list(new.values()), self.workers)
        embeddings = {**known, **dict(zip(new, embedded, strict=True))}
        references, firsts = make_references(
            essays,
            np.array([embeddings[key] for key in keys]),
            to_unit(np.array(graded.scores), prompt.scale),
            prompt.assignment,
            background_of(self.bundle),
        )
        report = report_on(prompt, graded, references, self.bundle)
        kept = tuple(keys[at] for at in firsts)
        return LearnedPrompt(report, references, kept, _grades(graded, prompt.scale))


def _grades(graded: GradedEssays, scale: Scale) -> dict[str, float]:
    """An essay that was given different scores gets the step nearest to their mean."""
    given: dict[str, list[float]] = {}
    for essay, score in zip(graded.essays, graded.scores, strict=True):
        given.setdefault(essay.prose.fingerprint, []).append(score)
    return {
        fingerprint: own[0] if len(set(own)) == 1 else float(snap(fmean(own), scale))
        for fingerprint, own in given.items()
    }
