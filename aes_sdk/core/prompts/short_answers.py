"""What a prompt of short answers knows of their words, for the flags."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from aes_sdk.core.estimators.regression import mean_of_known
from aes_sdk.core.model.features import LOG_WORDS
from aes_sdk.core.prompts.analysis import points_of
from aes_sdk.core.prompts.learning import LearnedPrompt
from aes_sdk.core.prompts.references import terms_of
from aes_sdk.core.text.admission import normalise
from aes_sdk.core.text.contradiction import claims_of, makes_any, wrong_claims
from aes_sdk.core.text.prepared import Prepared
from aes_sdk.core.text.words import Hashes

_FAMILIAR_SHARE, _RESTATED_SHARE = 0.5, 0.9  # Of an answer's terms.
_FEWEST_TERMS = 6  # With fewer, those shares are mostly chance.
_LISTED_SHARE = 0.85  # Of its words. In sentences, about half are terms.
_NO_MARKS = 0.25  # Of the scale.
_LONGEST_TO_OPPOSE = 40  # Words. A longer answer often has one opposite word, and is right.


class ShortAnswers(NamedTuple):
    """All are hashes, so it holds no student's text."""

    known: frozenset[int]  # The terms of the graded answers and of the teacher's texts.
    asked: frozenset[int]  # The assignment's terms.
    wrong: frozenset[int]  # The claims that oppose the teacher's answer or the better ones.
    worst: float  # The end of 0-1 at which wrong answers are.
    has_lists: bool  # Whether some graded answer is a bare list of terms.

    @classmethod
    def of(cls, learned: LearnedPrompt) -> "ShortAnswers":
        """From the graded answers, the assignment, the teacher's answer and the source."""
        prompt, scores = learned.prompt, learned.training.scores
        has_grade, points = np.asarray(~np.isnan(scores).all(axis=1)), points_of(prompt)
        graded = list(compress(learned.essays, has_grade))
        asked, *given = map(terms_of, (prompt.assignment, *points, *prompt.source))
        known = np.concatenate([asked, *given, *(essay.terms for essay in graded)])

        rises = mean_of_known(scores[has_grade] - mean_of_known(scores, axis=0), axis=1)
        is_reversed = learned.report.lowest_is_best
        is_better = rises < 0 if is_reversed else rises > 0
        better = [essay.claims for essay in compress(graded, is_better)]
        answer, task = (
            claims_of(normalise(t or "")) for t in (". ".join(points), prompt.assignment)
        )
        wrong = wrong_claims(answer, better, task)
        lengths = np.exp(learned.training.readings.embeddings[has_grade, LOG_WORDS]).tolist()
        has_lists = any(map(_is_list, (essay.terms for essay in graded), lengths))
        return cls(
            frozenset(known.tolist()), frozenset(asked.tolist()), wrong, is_reversed, has_lists
        )

    def is_familiar(self, essay: Prepared) -> bool:
        """Whether most of its terms are known."""
        return _share(essay.facts.terms, self.known) >= _FAMILIAR_SHARE

    def is_new(self, essay: Prepared) -> bool:
        """Whether it is in words unknown to the fit, or only lists words where others explain."""
        if _is_list(essay.facts.terms, len(essay.words)) and not self.has_lists:
            return True
        return len(essay.facts.terms) >= _FEWEST_TERMS and not self.is_familiar(essay)

    def restates(self, essay: Prepared) -> bool:
        """Whether it only says the question again, in any order."""
        terms = essay.facts.terms
        return len(terms) >= _FEWEST_TERMS and _share(terms, self.asked) >= _RESTATED_SHARE

    def is_opposed(self, essay: Prepared, score: float) -> bool:
        """Whether it earns marks, at this score on 0-1, and denies or reverses a key word."""
        if abs(min(max(score, 0), 1) - self.worst) < _NO_MARKS:
            return False
        return len(essay.words) <= _LONGEST_TO_OPPOSE and makes_any(essay.text, self.wrong)


def _is_list(terms: Hashes, words: float) -> bool:
    return len(terms) >= max(_FEWEST_TERMS, _LISTED_SHARE * words)


def _share(terms: Hashes, among: frozenset[int]) -> float:
    return sum(map(among.__contains__, terms.tolist())) / len(terms) if len(terms) else 1.0
