"""What is worked out once for each of a prompt's essays, so that one more grade costs one essay.

They are admitted by the same rule as any essay that is scored on the prompt.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.encoder import Embeddings
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.references import Arrays
from aes_sdk.core.prompts.soundness import garbled
from aes_sdk.core.system.threads import Workers
from aes_sdk.core.text.admission import Refusal, admit, normalise
from aes_sdk.core.text.document import blanked
from aes_sdk.core.text.english import is_english
from aes_sdk.core.text.markup import as_document
from aes_sdk.core.text.prepared import Prepared, Prose, without_repeats
from aes_sdk.core.text.prose.shared import line_hashes, may_share, shared_lines
from aes_sdk.core.text.prose.template import Template
from aes_sdk.core.text.words import Hashes

NO_PROSE = "It holds none of the student's own prose."
_FEWEST_BESIDE_SHARED = 3
_ESSAYS_AT_ONCE = 256


def digest_of(value: object) -> str:
    """A short hash of anything in JSON types."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def teachers_words(
    template: str | None, assignment: str | None, shared: Iterable[str] = ()
) -> Template:
    """What to leave out of every essay on a prompt."""
    return Template(as_document(template or ""), as_document(assignment or ""), shared)


def _no_hashes() -> Hashes:
    return np.zeros(0, np.uint32)


@dataclass(frozen=True)
class Study:
    """One essay as numbers and hashes."""

    refusal: str | None = None  # Why nothing can be learned from it.
    fingerprint: str = ""
    text_key: str = ""  # Of the text that is encoded.
    copy_key: str = ""  # The same for essays with the same words.
    is_english: bool = False
    is_sound: bool = False  # Neither garbled nor repetitive.
    terms: Hashes = field(default_factory=_no_hashes)
    lines: Hashes = field(default_factory=_no_hashes)  # Those that a teacher's sheet could explain.


class Studied(NamedTuple):
    """A prompt's essays under one model."""

    shared_lines: tuple[str, ...]
    studies: Mapping[str, Study]  # By the essay's digest and all that is left out of it.
    embeddings: Mapping[str, Embeddings]  # By `text_key`.

    def of(self, prompt: Definition) -> list[Study]:
        """One for each entry."""
        setting = _setting(prompt, self.shared_lines)
        return [self.studies[setting + entry.digest] for entry in prompt.entries]

    def to_arrays(self) -> Arrays:
        """For a cache."""
        studies = list(self.studies.values())
        facts = {
            key: vars(own) | {"terms": len(own.terms), "lines": len(own.lines)}
            for key, own in self.studies.items()
        }
        hashes = [_no_hashes(), *(part for own in studies for part in (own.terms, own.lines))]
        listed = json.dumps([self.shared_lines, facts, list(self.embeddings)])
        return {
            "studies": np.frombuffer(listed.encode(), np.uint8),
            "hashes": np.concatenate(hashes),
            "embeddings": np.array(list(self.embeddings.values()), np.float32),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Studied":
        """The reverse of `to_arrays`."""
        shared, facts, keys = json.loads(arrays["studies"].tobytes())
        hashes, studies, start = arrays["hashes"], {}, 0
        for key, own in facts.items():
            middle, end = start + own["terms"], start + own["terms"] + own["lines"]
            typed: dict[str, Any] = {"terms": hashes[start:middle], "lines": hashes[middle:end]}
            studies[key], start = Study(**own | typed), end
        return cls(tuple(shared), studies, dict(zip(keys, arrays["embeddings"], strict=True)))


NOTHING_STUDIED = Studied((), {}, {})


def study(prompt: Definition, earlier: Studied, bundle: Bundle, workers: Workers) -> Studied:
    """Lines that most essays share are the teacher's, unless the essays are little else."""
    reader = _Reader(prompt, earlier)
    if not all(entry.text for entry in prompt.entries):  # It came through a pickle.
        shared, studies = earlier.shared_lines, reader.read(earlier.shared_lines)
    else:
        shared, studies = (), reader.read(())
        distinct = {own.fingerprint: own.lines for own in studies if not own.refusal}
        if may_share(list(distinct.values())) and (found := reader.shared_lines()):
            without = reader.read(found)
            if (
                len({own.fingerprint for own in without if not own.refusal})
                >= _FEWEST_BESIDE_SHARED
            ):
                shared, studies = found, without
    return reader.embedded(shared, bundle, workers)


def _setting(prompt: Definition, shared: Sequence[str]) -> str:
    return digest_of([prompt.template, prompt.assignment, list(shared)])[:16]


class _Reader:
    """Reads only the essays that an earlier form of the prompt lacked."""

    def __init__(self, prompt: Definition, earlier: Studied) -> None:
        self._prompt, self._earlier = prompt, earlier
        self._studies: dict[str, Study] = {}
        self._new: dict[str, Prepared] = {}

    def read(self, shared: Sequence[str]) -> list[Study]:
        prompt, setting = self._prompt, _setting(self._prompt, shared)
        template = teachers_words(prompt.template, prompt.assignment, shared)
        # Only an earlier release can have stored a prompt with no prose at all, and it has to open.
        for whole in (False, True):
            for entry in prompt.entries:
                key = setting + entry.digest
                known = self._earlier.studies.get(key)
                if known and (known.refusal or known.text_key in self._earlier.embeddings):
                    self._studies[key] = known
                elif entry.text:
                    self._studies[key] = self._study(key, entry, template, whole)
            studies = [self._studies[setting + entry.digest] for entry in prompt.entries]
            if shared or not all(own.refusal for own in studies):
                break
        return studies

    def shared_lines(self) -> tuple[str, ...]:
        template = teachers_words(self._prompt.template, self._prompt.assignment)
        admitted = [admit(entry.text, template) for entry in self._prompt.entries]
        distinct = {own.fingerprint: own.document for own in admitted if isinstance(own, Prose)}
        return shared_lines([blanked(document, document.spans) for document in distinct.values()])

    def embedded(self, shared: tuple[str, ...], bundle: Bundle, workers: Workers) -> Studied:
        setting = _setting(self._prompt, shared)
        studies = {key: own for key, own in self._studies.items() if key.startswith(setting)}
        new = {key: essay for key, essay in self._new.items() if key in studies}
        known = dict(self._earlier.embeddings)
        lacking = {
            studies[k].text_key: e for k, e in new.items() if studies[k].text_key not in known
        }
        essays = list(lacking.values())
        embedded = (
            row
            for start in range(0, len(essays), _ESSAYS_AT_ONCE)
            for row in bundle.embed_all(essays[start : start + _ESSAYS_AT_ONCE], workers)
        )
        known.update(zip(lacking, embedded, strict=True))
        for key, essay in new.items():
            is_garbled = garbled(essay, known[studies[key].text_key], bundle.manifest)
            studies[key] = replace(studies[key], is_sound=not (essay.repetitive or is_garbled))
        kept = {own.text_key: known[own.text_key] for own in studies.values() if not own.refusal}
        return Studied(shared, studies, kept)

    def _study(self, key: str, entry: Entry, template: Template, whole: bool) -> Study:
        document = as_document(entry.text)
        prose = Prose(document, normalise(document)) if whole else admit(document, template)
        if isinstance(prose, Refusal):
            return Study(prose.error or NO_PROSE)
        essay = self._new[key] = without_repeats(prose)
        return Study(
            fingerprint=prose.fingerprint,
            text_key=digest_of(essay.text),
            copy_key=digest_of(" ".join(essay.words)),
            is_english=is_english(essay.words, essay.facts.is_function),
            terms=essay.facts.terms,
            lines=line_hashes(blanked(prose.document, prose.document.spans)),
        )
