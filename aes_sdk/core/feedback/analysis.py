"""One essay beside its task: what kind of writing it is, and which sentences can be praised."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.points import match_points
from aes_sdk.core.feedback.sentences import (
    MOST_QUOTED,
    Sentence,
    closed,
    quoted,
    sentences_in,
    sentences_of,
)
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.prompts.topic import Shares
from aes_sdk.core.text.prepared import Range, echoed_words
from aes_sdk.core.text.terms import meaning, stem
from aes_sdk.core.text.words import WordFacts, trigrams, with_plain_punctuation, words

_SHORT_ANSWER, _SHORT_WITH_A_KEY, _FEW_POINTS = 70, 150, 220  # Words.
_FEW_LINES = 40  # Words. An answer this short is no essay, even to a question of opinion.
_OPENING = 4  # Sentences.
_FEWEST_WORDS = 6  # Of a sentence that says something.
_WORDS_TO_A_MISTAKE = 10  # A sentence with more mistakes is not held up as good.
_BORROWED, _COPIED = 0.45, 0.9  # Of a sentence's words, in phrases of the task or the source.
_CITING = 0.1  # Of an essay's sentences.
_OF_THE_CLASS = 0.45  # A share of the graded essays that shows what the task is.
_SELF, _SELF_SHARE = frozenset("i me my we us our".split()), 0.02

_EVENTS = "went came told took saw walked looked asked felt knew ran sat waited".split()
_SOURCE_WORDS = "author article passage excerpt paragraph according".split()
_REASONING = "reason believe opinion agree disagree argue example conclusion".split()


class Genre(Enum):
    """What kind of writing the advice must suit."""

    ARGUMENT = auto()
    EXPLANATION = auto()  # Also an analysis or a report.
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
        is_cited = sum(map(self.share_of, _SOURCE_WORDS)) >= _OF_THE_CLASS
        return bool(self.sources or cues.ASKS_SOURCE.search(self.assignment) or is_cited)

    @cached_property
    def genre(self) -> Genre | None:
        """None where it is left to each essay."""
        usual, argues = self.usual_words, cues.ASKS_ARGUMENT.search(self.assignment)
        is_short = (usual or len(self.answer_words)) < (_FEW_LINES if argues else _SHORT_WITH_A_KEY)
        if is_short and self.answer:
            return Genre.SUMMARY if cues.ASKS_SUMMARY.search(self.assignment) else Genre.ANSWER
        if cues.ASKS_SUMMARY.search(self.assignment) and not argues:
            return Genre.SUMMARY
        if cues.ASKS_STORY.search(self.assignment):
            return Genre.STORY
        if cues.ASKS_DESCRIPTION.search(self.assignment) and not (argues or self.has_source):
            return Genre.DESCRIPTION
        if usual and usual < (_FEW_LINES if argues else _SHORT_ANSWER):
            return Genre.ANSWER
        if cues.ASKS_ANALYSIS.search(self.assignment):
            return Genre.EXPLANATION
        if argues:
            return Genre.ARGUMENT
        if cues.ASKS_EXPLANATION.search(self.assignment):
            return Genre.EXPLANATION
        events, reasoning = (sum(map(self.share_of, some)) for some in (_EVENTS, _REASONING))
        return Genre.STORY if events > max(1, 2 * reasoning) and not self.has_source else None


class Analysis:
    """What the remarks on one essay are made from. `cited` is where it quotes the source."""

    def __init__(self, feedback: Feedback, task: Task, cited: Sequence[Range] = ()) -> None:
        self.feedback, self.task, self._cited = feedback, task, cited
        self.sentences = sentences_of(feedback)
        self.words = [word for sentence in self.sentences for word in sentence.words]
        self.matches = match_points(task.points, self.sentences, task.assignment)
        self.is_letter = bool(cues.LETTER.search(feedback.text[:300]))
        citing = len(self.having(cues.SOURCE)) >= max(_CITING * len(self.sentences), 1)
        citing |= len(self.having(cues.QUOTATION)) > 1 and not self.having(cues.SPEECH_OR_SELF)
        self.has_source = task.has_source or (citing and not task.assignment)
        self.genre = task.genre or self._genre()
        self._quoted: set[Sentence] = set()

    def having(self, cue: re.Pattern[str]) -> list[Sentence]:
        """The sentences with this cue."""
        return [sentence for sentence in self.sentences if sentence.has(cue)]

    @cached_property
    def body(self) -> list[Sentence]:
        """What follows the opening paragraph, but for a letter's last lines. Empty in one block."""
        long = [each for each in self.sentences if len(each.words) >= _FEWEST_WORDS]
        return [each for each in long if each.paragraph > long[0].paragraph]

    @cached_property
    def claims(self) -> list[Sentence]:
        """The sentences that make a point of their own, and can be understood alone."""
        # A point that the opening or the end of a paragraph only announces is supported later.
        ends = {a for a, b in pairwise(self.body) if a.paragraph != b.paragraph}
        ends &= {b for a, b in pairwise(self.body) if a.paragraph == b.paragraph}
        unfit = (cues.LEANS_BACK, cues.EXAMPLE, cues.OTHER_SIDE, cues.CONCLUDES, cues.ANNOUNCES)
        return [
            sentence
            for sentence in self.body or self.sentences[1:]
            if self._makes_point(sentence)
            if len(sentence.words) >= _FEWEST_WORDS and self.own_terms(sentence)
            if "?" not in sentence.text and '"' not in sentence.plain
            if sentence not in ends and not any(map(sentence.has, unfit))
        ]

    @cached_property
    def position(self) -> Sentence | None:
        """The sentence that takes a side or gives the main idea. Its words must bear that out."""

        def is_likely(sentence: Sentence) -> bool:
            is_early = sentence.index < _OPENING or (
                self.body and sentence.index < self.body[0].index
            )
            if self.genre is not Genre.ARGUMENT:
                is_answer = (
                    sentence.index == 0 and len(self.words) < _FEW_POINTS and self.has_source
                )
                return bool(is_early) and (
                    sentence.part == "position" or is_answer or sentence.has(cues.VIEW)
                )
            is_placed = is_early or sentence.part in ("position", "conclusion")
            return bool(is_placed) and (sentence.has(cues.VIEW) or sentence.has(cues.VERDICT))

        unfit = (cues.UNDECIDED, cues.ANNOUNCES, cues.QUOTATION, cues.LEANS_BACK)
        found = [
            sentence
            for sentence in map(_without_reasons, filter(is_likely, self.sentences))
            if self.is_on_topic(sentence) and not any(map(sentence.has, unfit))
            if sentence.has(cues.BUT_I) or not sentence.has(cues.OTHER_SIDE)
            # Taking a side is worth noticing even in a sentence with mistakes.
            if self.is_presentable(replace(sentence, mistakes=0)) and not self.is_copied(sentence)
        ]
        return max(found, key=self._sureness, default=None)

    def _sureness(self, position: Sentence) -> int:
        is_weak = position.has(cues.POINT) or not _is_clear(position)
        signs = position.has(cues.VIEW) + ("should" in position.words) - 2 * is_weak
        return 2 * (position.part == "position") + signs - (position.part == "conclusion")

    def own_terms(self, sentence: Sentence) -> set[str]:
        """What it says beyond the assignment's words and those that fit any subject."""
        return sentence.stems - cues.GENERAL - self.task.stems

    def is_on_topic(self, sentence: Sentence) -> bool:
        """Whether it names the subject, and so can be understood without the question."""
        terms = sentence.stems - cues.GENERAL
        shared = (word for word in sentence.words if self.task.share_of(word) >= _OF_THE_CLASS)
        is_named = terms & (self.task.stems or set(map(stem, shared)))
        return bool(is_named) or (len(terms) >= 2 and not (self.task.stems or self.task.terms))

    def is_borrowed(self, sentence: Sentence) -> bool:
        """Whether it quotes the source, or much of it is in the source's or assignment's words."""
        is_citing = any(start < sentence.end and sentence.start < end for start, end in self._cited)
        return is_citing or self._echoed(sentence) >= _BORROWED * len(sentence.words)

    def is_copied(self, sentence: Sentence) -> bool:
        """As `is_borrowed`, for an answer that may well take up the question's words."""
        is_echo = self._echoed(sentence) >= _COPIED * len(sentence.words)
        return is_echo or (bool(self.task.sources) and self.is_borrowed(sentence))

    def is_empty(self, sentence: Sentence) -> bool:
        """Whether the model suspects that it says nothing."""
        return any(a < sentence.end and sentence.start < b for _, a, b in self.feedback.empty)

    def is_presentable(self, sentence: Sentence) -> bool:
        """Whether it can be quoted as good: it is whole, fairly correct, and no filler."""
        is_statement = len(sentence.words) >= _FEWEST_WORDS and not sentence.plain.endswith("?")
        return is_statement and _is_clear(sentence) and not self.is_empty(sentence)

    def promising(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        """Those that are the student's own and say something, though they may have mistakes."""
        return [
            sentence
            for sentence in sentences
            if self.is_presentable(replace(sentence, mistakes=sentence.mistakes // 3))
            if len(self.own_terms(sentence)) >= 2 and not self.is_borrowed(sentence)
        ]

    def praisable(self, sentences: Iterable[Sentence], fewest_terms: int = 3) -> list[Sentence]:
        """Those that are presentable, the student's own, and say something."""
        return [
            sentence
            for sentence in sentences
            if self.is_presentable(sentence) and not self.is_borrowed(sentence)
            if len(self.own_terms(sentence)) >= fewest_terms
        ]

    def fullest(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        """In order of how much they say, and how correctly."""
        return sorted(sentences, key=lambda each: 3 * each.mistakes - len(self.own_terms(each)))

    def quote(self, sentences: Iterable[Sentence], again: bool = False) -> str | None:
        """Quote the first that is whole and has not been quoted, or with `again` one that has."""
        whole = [sentence for sentence in sentences if sentence.is_whole]
        whole.sort(key=lambda each: not _is_clear(each))
        for sentence in whole:
            if again or sentence not in self._quoted:
                self._quoted.add(sentence)
                return closed(sentence.quote)
        return None

    def phrases(self, cue: re.Pattern[str], sentences: Iterable[Sentence]) -> list[str]:
        """Quote the first few different phrases that the cue finds."""
        found = (cue.search(sentence.text) for sentence in sentences if sentence.counts)
        return list(dict.fromkeys(quoted(match[0]) for match in found if match))[:3]

    def _echoed(self, sentence: Sentence) -> int:
        return echoed_words(trigrams(sentence.words), self.task.phrases)

    def _makes_point(self, sentence: Sentence) -> bool:
        """The model's claims are often none, so their place or their words must agree."""
        opens = self.sentences[sentence.index - 1].paragraph != sentence.paragraph
        is_short = len(self.words) < _FEW_POINTS
        if sentence.has(cues.POINT):
            return opens or is_short or not self.body
        if sentence.has(cues.CAUSE) and (is_short or not self.feedback.parts):
            return sentence.part in ("claim", "evidence", None)
        is_full = len(self.own_terms(sentence)) > 2 and not sentence.has(cues.VAGUE)
        return sentence.part == "claim" and is_full and (opens or sentence.has(cues.CAUSE))

    def _genre(self) -> Genre:
        """Words decide, because the model knows only arguments and may see their parts anywhere."""
        past = sum(word in cues.PAST for word in self.words)
        is_past = past > sum(word in cues.PRESENT for word in self.words)
        is_personal = sum(word in _SELF for word in self.words) >= _SELF_SHARE * len(self.words)
        has_speech = any('"' in each.plain for each in self.having(cues.SPEECH))
        views = [*self.having(cues.VIEW), *self.having(cues.VERDICT)]
        is_factual = self.has_source or len(self.having(cues.REPORT)) > 1
        is_factual |= (self.task.usual_words or _SHORT_WITH_A_KEY) < _SHORT_WITH_A_KEY
        if is_past and (is_personal or (has_speech and not self.task.terms)) and not is_factual:
            return Genre.STORY
        if self.is_letter and is_personal and not (views or self.having(cues.POINT)):
            return Genre.DESCRIPTION
        if self.task.usual_words is None and len(self.words) < _SHORT_ANSWER:
            return Genre.ANSWER
        is_sure = any(each.part == "position" for each in views) and not self.task.assignment
        argues = is_sure or (len(views) >= 3 and not (self.has_source or self.task.assignment))
        is_analysis = self.task.share_of("author") >= _OF_THE_CLASS or is_past
        return Genre.ARGUMENT if argues and not is_analysis else Genre.EXPLANATION


def _without_reasons(sentence: Sentence) -> Sentence:
    """A sentence that is too long to quote, up to where it begins to give its reasons."""
    if len(sentence.words) <= MOST_QUOTED:
        return sentence
    first = re.split(r"(?<! just)(?<! not),? (?:because|due to|since) |; ", sentence.text)[0]
    return replace(sentence, text=first, respelled="")


def _is_clear(sentence: Sentence) -> bool:
    is_paired = sentence.plain.count('"') % 2 == 0 and not sentence.has(cues.BREAKS_OFF)
    blemishes = sentence.mistakes + sentence.plain.count("@")  # As for a name that was removed.
    is_correct = blemishes * _WORDS_TO_A_MISTAKE <= len(sentence.words)
    return sentence.is_whole and is_paired and is_correct
