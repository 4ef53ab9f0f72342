"""What a task asks for, going by the teacher's texts and the graded essays."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.sentences import Sentence, sentences_in
from aes_sdk.core.prompts.topic import Shares
from aes_sdk.core.text.terms import meaning
from aes_sdk.core.text.words import WordFacts, trigrams, with_plain_punctuation, words

FEW_LINES, SHORT_ANSWER, LONG_ANSWER, SHORT_ESSAY = 40, 70, 150, 220  # Words.
OF_THE_CLASS = 0.45  # A share of the graded essays that shows what the task is.
_OF_SHORT_ANSWERS = 0.3  # These name their text less often.
_VIEWS = "think believe opinion agree disagree".split()
_EVENTS = "went came told took saw walked looked asked felt knew ran sat waited".split()
_SOURCE_WORDS = "author article passage excerpt paragraph according".split()
_REASONING = "reason believe opinion agree disagree argue example conclusion".split()


class Genre(Enum):
    """What kind of writing the advice must suit."""

    ARGUMENT = auto()
    EXPLANATION = auto()  # Also an analysis or a review.
    REPORT = auto()  # On an experiment.
    STORY = auto()
    DESCRIPTION = auto()  # Also a personal letter.
    SUMMARY = auto()
    ANSWER = auto()


@dataclass(frozen=True, eq=False)
class Task:
    """What the teacher has said about the task, and what the graded essays show of it."""

    assignment: str = ""
    answer: str | tuple[str, ...] | None = None  # A model answer, or key points.
    sources: tuple[str, ...] = ()
    usual_words: float | None = None  # The graded essays' median. None with no prompt.
    terms: Shares | None = None  # The share of the graded essays that use each term.
    expected: frozenset[str] = frozenset()  # The parts that most of the better essays have.

    def share_of(self, word: str) -> float:
        """How many of the graded essays use a lower-case word. Function words count as none."""
        return sum(self._shares.get(term, 0) for term in WordFacts.of([word]).terms.tolist())

    @cached_property
    def _shares(self) -> dict[int, float]:
        terms = self.terms
        return dict(zip(terms.terms.tolist(), terms.values.tolist(), strict=True)) if terms else {}

    @cached_property
    def points(self) -> list[str]:
        """The key points, or the model answer's sentences."""
        if isinstance(self.answer, str):
            return [sentence.text for sentence in sentences_in(self.answer)]
        return list(self.answer or ())

    @cached_property
    def asked(self) -> list[Sentence]:
        """The assignment's sentences."""
        return sentences_in(self.assignment)

    @cached_property
    def read(self) -> list[Sentence]:
        """The sources' sentences."""
        return sentences_in("\n\n".join(self.sources))

    @cached_property
    def stems(self) -> set[str]:
        """Of the assignment's words."""
        return {stem for sentence in self.asked for stem in sentence.stems}

    @cached_property
    def phrases(self) -> set[tuple[str, str, str]]:
        """Every three words in a row of the assignment and the sources."""
        return {phrase for each in (*self.asked, *self.read) for phrase in trigrams(each.words)}

    @cached_property
    def words(self) -> set[str]:
        """All of the teacher's words, in lower case."""
        given = (word for sentence in (*self.asked, *self.read) for word in sentence.words)
        return {*given, *self.answer_words}

    @cached_property
    def answer_words(self) -> list[str]:
        """Those of the model answer or the key points."""
        return words(with_plain_punctuation(" ".join(self.points)))

    @cached_property
    def meanings(self) -> set[str]:
        """Of the assignment's words, and of those that fit any subject."""
        return {meaning(word) for each in self.asked for word in each.words} | cues.GENERAL

    @cached_property
    def has_source(self) -> bool:
        """Whether students write about a text, also one that the prompt was not given."""
        is_cited = self._shares_of(_SOURCE_WORDS) >= OF_THE_CLASS
        if (self.usual_words or LONG_ANSWER) < LONG_ANSWER and not self._narrates:
            is_cited |= self._shares_of([*_SOURCE_WORDS, "story", "text"]) >= _OF_SHORT_ANSWERS
        return bool(self.sources or cues.ASKS_SOURCE.search(self.assignment) or is_cited)

    @cached_property
    def genre(self) -> Genre | None:
        """None where it is left to each essay."""
        usual, argues = self.usual_words, cues.ASKS_ARGUMENT.search(self.assignment)
        # Nobody writes an essay in a few lines, even on a question of opinion.
        is_short = bool(usual and usual < (FEW_LINES if argues else LONG_ANSWER))
        if cues.ASKS_SUMMARY.search(self.assignment) and not argues:
            return Genre.SUMMARY
        if cues.ASKS_REPORT.search(self.assignment):
            return Genre.REPORT
        if is_short and self.answer:
            return Genre.ANSWER
        if cues.ASKS_STORY.search(self.assignment):
            return Genre.STORY
        if cues.ASKS_DESCRIPTION.search(self.assignment) and not (argues or self.has_source):
            return Genre.DESCRIPTION
        if is_short and usual and usual < SHORT_ANSWER:
            return Genre.ANSWER
        if cues.ASKS_ANALYSIS.search(self.assignment):
            return Genre.EXPLANATION
        if argues:
            return Genre.ARGUMENT
        if cues.ASKS_EXPLANATION.search(self.assignment):
            return Genre.EXPLANATION
        return Genre.STORY if self._narrates and not self.has_source else None

    @cached_property
    def argues(self) -> bool:
        """Whether, with no assignment to go by, the graded essays show that it asks for a view."""
        return not self.assignment and self._shares_of(_VIEWS) >= 2 * OF_THE_CLASS

    @cached_property
    def _narrates(self) -> bool:
        return self._shares_of(_EVENTS) > max(1, 2 * self._shares_of(_REASONING))

    def _shares_of(self, some: list[str]) -> float:
        return sum(map(self.share_of, some))
