"""One essay beside its task: what kind of writing it is, and which sentences can be praised."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.points import match_points
from aes_sdk.core.feedback.sentences import (
    MOST_QUOTED,
    Sentence,
    closed,
    quoted,
    sentences_of,
)
from aes_sdk.core.feedback.task import (
    FEW_LINES,
    LONG_ANSWER,
    OF_THE_CLASS,
    SHORT_ANSWER,
    Genre,
    Task,
)
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.text.prepared import Range, echoed_words
from aes_sdk.core.text.terms import stem
from aes_sdk.core.text.words import trigrams

_SHORT_ESSAY = 220  # Words.
_OPENING = 4  # Sentences.
_FEWEST_WORDS = 6  # Of a sentence that says something.
_WORDS_TO_A_MISTAKE = 10  # A sentence with more mistakes is not held up as good.
_BORROWED, _COPIED = 0.45, 0.9  # Of a sentence's words, in phrases of the task or the source.
_CITING = 0.1  # Of an essay's sentences.
_SELF, _SELF_SHARE = frozenset("i me my we us our".split()), 0.02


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
        # Without graded answers, only its own length tells a short answer from an essay.
        limit = FEW_LINES if self.genre is Genre.ARGUMENT else LONG_ANSWER
        is_answer = task.answer and not task.usual_words and len(self.words) < limit
        if is_answer and self.genre is not Genre.SUMMARY:
            self.genre = Genre.ANSWER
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

        unfit = (cues.UNDECIDED, cues.ANNOUNCES, cues.QUOTATION, cues.LEANS_BACK)
        found = [
            sentence
            for sentence in map(_without_reasons, filter(self._may_be_position, self.sentences))
            if self.is_on_topic(sentence) and not any(map(sentence.has, unfit))
            if sentence.has(cues.BUT_I) or not sentence.has(cues.OTHER_SIDE)
            # Taking a side is worth noticing even in a sentence with mistakes.
            if self.is_presentable(replace(sentence, mistakes=0)) and not self.is_copied(sentence)
        ]
        return max(found, key=self._sureness, default=None)

    def _may_be_position(self, sentence: Sentence) -> bool:
        is_early = sentence.index < max(_OPENING, self.body[0].index if self.body else 0)
        if self.genre is Genre.ARGUMENT:
            is_placed = is_early or sentence.part in ("position", "conclusion")
            is_plain = sentence.has(cues.VIEW) and "should" in sentence.words
            is_placed |= sentence.has(cues.CONCLUDES) or is_plain
            if sentence.part == "position" and sentence.words[0] == "i":
                return True
            return is_placed and (sentence.has(cues.VIEW) or sentence.has(cues.VERDICT))
        # A short piece on a text mostly opens with its answer.
        is_answer = sentence.index == 0 and len(self.words) < _SHORT_ESSAY and self.has_source
        return is_early and (sentence.part == "position" or is_answer or sentence.has(cues.VIEW))

    def _sureness(self, position: Sentence) -> int:
        is_weak = position.has(cues.POINT) or not _is_clear(position)
        signs = position.has(cues.VIEW) + ("should" in position.words) - 2 * is_weak
        return 2 * (position.part == "position") + signs - 2 * (position.index >= _OPENING)

    def own_terms(self, sentence: Sentence) -> set[str]:
        """What it says beyond the assignment's words and those that fit any subject."""
        return sentence.stems - cues.GENERAL - self.task.stems

    def is_on_topic(self, sentence: Sentence) -> bool:
        """Whether it names the subject, and so can be understood without the question."""
        terms = sentence.stems - cues.GENERAL
        shared = (word for word in sentence.words if self.task.share_of(word) >= OF_THE_CLASS)
        is_named = terms & (self.task.stems or set(map(stem, shared)))
        return bool(is_named) or (len(terms) >= 2 and not (self.task.stems or self.task.terms))

    def is_borrowed(self, sentence: Sentence) -> bool:
        """Whether it quotes the source, or much of it is in the source's or assignment's words."""
        is_citing = any(start < sentence.end and sentence.start < end for start, end in self._cited)
        return is_citing or self._echoed(sentence) >= _BORROWED * len(sentence.words)

    def cited_share(self) -> float:
        """How much of the text quotes the source."""
        return sum(end - start for start, end in self._cited) / len(self.feedback.text)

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
        is_short = len(self.words) < _SHORT_ESSAY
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
        is_factual |= (self.task.usual_words or LONG_ANSWER) < LONG_ANSWER
        if is_past and (is_personal or (has_speech and not self.task.terms)) and not is_factual:
            return Genre.STORY
        if self.is_letter and is_personal and not (views or self.having(cues.POINT)):
            return Genre.DESCRIPTION
        if self.task.usual_words is None and len(self.words) < SHORT_ANSWER:
            return Genre.ANSWER
        is_sure = any(each.part == "position" for each in views) and not self.task.assignment
        argues = is_sure or (len(views) >= 3 and not (self.has_source or self.task.assignment))
        is_analysis = self.task.share_of("author") >= OF_THE_CLASS or is_past
        return Genre.ARGUMENT if argues and not is_analysis else Genre.EXPLANATION


def _without_reasons(sentence: Sentence) -> Sentence:
    """A sentence that is too long to quote, up to where it begins to give its reasons."""
    if len(sentence.words) <= MOST_QUOTED:
        return sentence
    first = re.split(r"(?<! just)(?<! not),? (?:because|due to|since)\W|; ", sentence.text)[0]
    return replace(sentence, text=first, respelled="")


def _is_clear(sentence: Sentence) -> bool:
    is_paired = sentence.plain.count('"') % 2 == 0 and not sentence.has(cues.BREAKS_OFF)
    blemishes = sentence.mistakes + sentence.plain.count("@")  # As for a name that was removed.
    is_correct = blemishes * _WORDS_TO_A_MISTAKE <= len(sentence.words)
    return sentence.is_whole and is_paired and is_correct
