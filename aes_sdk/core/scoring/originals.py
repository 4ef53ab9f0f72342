"""What a prompt holds that an essay may be a copy of, as hashes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

from aes_sdk.core.errors import UnknownPromptError
from aes_sdk.core.prompts import keeping
from aes_sdk.core.prompts.definition import Definition
from aes_sdk.core.prompts.fitted import FittedPrompt
from aes_sdk.core.prompts.learning import Scores
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.core.text.admission import admit, normalise
from aes_sdk.core.text.overlap import NO_SHINGLES, given_shingles, shingles_of
from aes_sdk.core.text.prepared import Prose
from aes_sdk.core.text.prose.template import NO_TEMPLATE, Template
from aes_sdk.core.text.words import Hashes


class Hashed(NamedTuple):
    """An essay's prose without its words."""

    fingerprint: str
    shingles: Hashes = NO_SHINGLES
    quoted: Hashes = NO_SHINGLES


class GradedEssay(NamedTuple):
    """One that the teacher has graded, under the id that it was stored with."""

    id: str | None
    hashed: Hashed
    scores: Scores


@dataclass(frozen=True)
class Originals:
    """What a prompt holds that an essay may repeat: the teacher's words, and the graded essays."""

    template: Template
    given: Hashes
    graded: tuple[GradedEssay, ...] = ()

    @classmethod
    def of(cls, prompt: Definition, template: Template) -> "Originals":
        """`template` is what scoring leaves out on this prompt."""
        bare = cls(template, given_words(prompt.template, prompt.assignment))
        hashes = (bare.hashed(own.text) if own.is_graded else None for own in prompt.entries)
        return replace(bare, graded=_graded(prompt, hashes))

    def hashed(self, text: str) -> Hashed | None:
        """None for a text with no prose."""
        if not isinstance(prose := admit(text, self.template), Prose):
            return None
        return Hashed(prose.fingerprint, *shingles_of(prose.text, self.given))


def given_words(*texts: str | None) -> Hashes:
    """Of a template and an assignment. Unlike scoring, this leaves out a student's echo of them."""
    return given_shingles(*map(normalise, filter(None, texts)))


# No lock is needed: a race at worst hashes the same essays twice.
_KNOWN: WeakKeyDictionary[FittedPrompt, Originals] = WeakKeyDictionary()


def originals_of(engine: Engine, prompt: str | None) -> Originals:
    """They are kept for as long as the fitted prompt is. An unknown prompt has none."""
    library = engine.library
    try:
        fitted = library.fitted(prompt)
    except UnknownPromptError:
        return Originals(NO_TEMPLATE, given_words())
    if known := _KNOWN.get(fitted):
        return known
    if prompt is None or (stored := keeping.read_stored(library.store, prompt)) is None:
        bundled = library.bundled_infos().get(prompt or "")
        return Originals(fitted.template, given_words(bundled.assignment if bundled else None))
    originals = Originals.of(definition := stored.prompt, fitted.template)
    if not all(own.text for own in definition.entries):
        # It came through a pickle, without its essays, and so knows only their exact copies.
        studies = keeping.load(library.store, stored, engine.learner).studied.of(definition)
        hashes = (Hashed(own.fingerprint) for own in studies)
        return replace(originals, graded=_graded(definition, hashes))
    if definition.revision == fitted.revision:
        _KNOWN[fitted] = originals
    return originals


def _graded(prompt: Definition, hashes: Iterable[Hashed | None]) -> tuple[GradedEssay, ...]:
    return tuple(
        GradedEssay(entry.id, hashed, prompt.rubric.agreed(entry.grade))
        for entry, hashed in zip(prompt.entries, hashes, strict=True)
        if hashed and entry.is_graded
    )
