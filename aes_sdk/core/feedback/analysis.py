"""One essay beside its task: what kind of writing it is, and which sentences can be praised."""

import re
from collections.abc import Iterable, Sequence

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.points import match_points
from aes_sdk.core.feedback.sentences import Sentence, quoted, sentences_of
from aes_sdk.core.feedback.task import (
    FEW_LINES,
    LONG_ANSWER,
    OF_THE_CLASS,
    SHORT_ANSWER,
    SHORT_ESSAY,
    Genre,
    Task,
)
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.flags import Flag
from aes_sdk.core.text.prepared import Range, echoed_words
from aes_sdk.core.text.terms import stem
from aes_sdk.core.text.words import trigrams

_FEWEST_WORDS = 6  # Of a sentence that says something.
_BORROWED, _COPIED = 0.45, 0.9  # Of a sentence's words, in phrases of the task or the source.
_CITING = 0.1  # Of an essay's sentences.
_OF_THE_QUESTION = 0.65  # A word that this share of the graded essays use is the question's.
_READ = 0.1  # And one that this share use is taken to come from their source.
_WORDS_TO_A_TERM = 7  # In a sentence that is mostly about the source.
# Parts, and words.
_NO_DETAIL = frozenset(("position", "conclusion", "if", "maybe", "might", "will"))
_SELF, _SELF_SHARE = frozenset("i me my we us our".split()), 0.02


def may_praise(feedback: Feedback) -> bool:
    """Work under review is not praised, unless the doubt is about the fit and not about it."""
    return set(feedback.result.flags) <= {Flag.UNCALIBRATED, Flag.LOW_CONFIDENCE}


class Analysis:
    """What the remarks on one essay are made from. `cited` is where it quotes the source."""

    def __init__(self, feedback: Feedback, task: Task, cited: Sequence[Range] = ()) -> None:
        self.feedback, self.task, self._cited = feedback, task, cited
        self.sentences = sentences_of(feedback)
        self.words = [word for sentence in self.sentences for word in sentence.words]
        self.matches = match_points(task.points, self.sentences, task.assignment)
        common = (word for word in set(self.words) if task.share_of(word) >= _OF_THE_QUESTION)
        self.subject = (task.stems or set(map(stem, common))) - cues.GENERAL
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

    def having(self, cue: re.Pattern[str]) -> list[Sentence]:
        """The sentences with this cue."""
        return [sentence for sentence in self.sentences if sentence.has(cue)]

    def own_terms(self, sentence: Sentence) -> set[str]:
        """What it says beyond the question's words and those that fit any subject."""
        return sentence.stems - cues.GENERAL - self.subject

    def is_on_topic(self, sentence: Sentence) -> bool:
        """Whether it names the subject, and so can be understood without the question."""
        terms = sentence.stems - cues.GENERAL
        common = (word for word in sentence.words if self.task.share_of(word) >= OF_THE_CLASS)
        is_named = terms & (self.task.stems or set(map(stem, common)))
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

    def praisable(self, sentences: Iterable[Sentence], fewest_terms: int = 3) -> list[Sentence]:
        """The statements that are clear, are the student's own, and say something."""
        return [
            sentence
            for sentence in sentences
            if len(sentence.words) >= _FEWEST_WORDS and not sentence.plain.endswith("?")
            if sentence.is_clear and not (self.is_empty(sentence) or self.is_borrowed(sentence))
            if len(self.own_terms(sentence)) >= fewest_terms
        ]

    def fullest(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        """In order of how much they say, and how correctly."""
        return sorted(sentences, key=lambda each: 3 * each.mistakes - len(self.own_terms(each)))

    def details(self) -> list[Sentence]:
        """The sentences with most of the source that the question does not give, the best first."""

        def worth(sentence: Sentence) -> float:
            task, own = self.task, self.own_terms(sentence)
            shares = {w: task.share_of(w) for w in sentence.words if stem(w) in own}
            read = [w for w in shares if (w in task.words if task.sources else shares[w] >= _READ)]
            return len(read) - 3 * sentence.mistakes - len(sentence.words) / _WORDS_TO_A_TERM

        unfit = (cues.QUOTATION_MARKS, cues.VIEW, cues.VERDICT, cues.ANNOUNCES, cues.IN_GENERAL)
        own = self.praisable(
            self.sentences[1:-1] if len(self.words) > SHORT_ANSWER else self.sentences
        )
        own = [each for each in own if not any(map(each.has, unfit)) and each.text[0].isalpha()]
        own = [each for each in own if each.has(cues.FIGURE) or not each.has(cues.LEANS_BACK)]
        own = [each for each in own if _NO_DETAIL.isdisjoint((*each.parts, *each.words))]
        if len(self.words) > SHORT_ESSAY and not self.task.sources:  # It has ideas of its own too.
            own = [each for each in own if each.has(cues.FIGURE) or each.has(cues.NAME)]
        own = [each for each in own if worth(each) > 0]
        return sorted(own, key=lambda each: (not each.has(cues.FIGURE), -worth(each)))

    def phrases(self, cue: re.Pattern[str], sentences: Iterable[Sentence]) -> list[str]:
        """Quote the first few different phrases that the cue finds."""
        found = (cue.search(sentence.text) for sentence in sentences if sentence.counts)
        return list({match[0].lower(): quoted(match[0]) for match in found if match}.values())[:3]

    def _echoed(self, sentence: Sentence) -> int:
        return echoed_words(trigrams(sentence.words), self.task.phrases)

    def _genre(self) -> Genre:
        """Words decide, because the model knows only arguments and may see their parts anywhere."""
        past = sum(word in cues.PAST for word in self.words)
        is_past = past > sum(word in cues.PRESENT for word in self.words)
        is_personal = sum(word in _SELF for word in self.words) >= _SELF_SHARE * len(self.words)
        has_speech = any('"' in each.plain for each in self.having(cues.SPEECH))
        views = [*self.having(cues.VIEW), *self.having(cues.VERDICT)]
        is_factual = self.has_source or len(self.having(cues.REPORT)) > 1
        is_factual |= (self.task.usual_words or LONG_ANSWER) < LONG_ANSWER
        if self.task.argues and not self.has_source:
            return Genre.ARGUMENT
        if is_past and (is_personal or (has_speech and not self.task.terms)) and not is_factual:
            return Genre.STORY
        if self.is_letter and is_personal and not (views or self.having(cues.POINT)):
            return Genre.DESCRIPTION
        if self.task.usual_words is None and len(self.words) < SHORT_ANSWER:
            return Genre.ANSWER
        is_sure = any("position" in each.parts for each in views) and not self.task.assignment
        argues = is_sure or (len(views) >= 3 and not (self.has_source or self.task.assignment))
        is_analysis = self.task.share_of("author") >= OF_THE_CLASS or is_past
        return Genre.ARGUMENT if argues and not is_analysis else Genre.EXPLANATION
