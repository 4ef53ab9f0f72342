"""The outline of an argument or an explanation: its position, and each point with its support.

A part that the model has found counts only if its place or its own words bear it out.
"""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.sentences import Sentence
from aes_sdk.core.feedback.task import OF_THE_CLASS, SHORT_ESSAY, Genre
from aes_sdk.core.text.terms import stem

_OPENING, _PREVIEW = 4, 3  # Sentences: of an opening, and those in which it may list the points.
_FEWEST_WORDS, _LONGEST_TITLE, _LONG = 5, 14, 24
_REPEATS_THE_TASK = 16  # Words. A longer opening with "In the story ..." mostly says nothing new.
_PARAGRAPH = 2.2  # Sentences on average. With fewer, the line breaks are not those of paragraphs.
_REASONS = re.compile(r"(?<! just)(?<! not),? (?:because|due to|since)\W|; ")
_TURN = re.compile(r",? (?:however,?|but) ")
_LEADS_ON = frozenset("why that because when what which as if reason reasons".split())
_UNFIT = (cues.OTHER_SIDE, cues.ANNOUNCES, cues.QUOTATION, cues.BREAKS_OFF)
_NO_CLAIM = (*_UNFIT, cues.LEANS_BACK, cues.CONCLUDES, cues.OPENS_EXAMPLE)
_NO_POSITION = (*_UNFIT, cues.UNDECIDED, cues.POINT)


class Point(NamedTuple):
    """A claim, and what follows it up to the next one."""

    claim: Sentence
    support: list[Sentence]

    @property
    def size(self) -> int:
        """The number of its words."""
        return sum(len(sentence.words) for sentence in (self.claim, *self.support))

    def has(self, *signs: re.Pattern[str]) -> bool:
        """Whether any of the cues is found in it."""
        return any(each.has(sign) for each in (self.claim, *self.support) for sign in signs)


def stance(sentence: Sentence) -> int:
    """How many signs it has of taking a side: "I think", and a verdict such as "should"."""
    return sentence.has(cues.VIEW) + sentence.has(cues.VERDICT)


def _is_title(line: Sentence) -> bool:
    return len(line.words) <= _LONGEST_TITLE and line.plain[-1].isalnum()


class Outline:
    """`openers` are the first sentences of the paragraphs after the first, if it has paragraphs."""

    def __init__(self, essay: Analysis) -> None:
        self._essay, every = essay, essay.sentences
        sizes = Counter(each.paragraph for each in every)
        self.prose = [each for each in every if sizes[each.paragraph] > 1 or not _is_title(each)]
        long = [each for each in self.prose if len(each.words) >= _FEWEST_WORDS]
        openers = [b for a, b in pairwise(long) if a.paragraph != b.paragraph]
        self.openers = openers if len(long) >= _PARAGRAPH * (len(openers) + 1) else []
        self.position = self._position()
        found = list(filter(self._is_claim, long[1:]))
        # One that comes straight after another only goes on with it.
        follows = {b for a, b in pairwise(every) if a in found and a.paragraph == b.paragraph}
        claims = [each for each in found if each not in follows or each.has(cues.POINT)]
        self.points = [Point(claim, self._support(claim, claims)) for claim in claims]

    def _position(self) -> Sentence | None:
        """The first sentence that takes a side or gives the main idea."""
        essay, found = self._essay, []
        for sentence in filter(self._may_be_position, self.prose):
            if sentence.has(cues.OTHER_SIDE):  # The student's own side comes second.
                sentence = replace(sentence, text=_TURN.split(sentence.text)[-1], respelled="")
            if not sentence.is_clear or sentence.plain.endswith("?"):
                sentence = replace(sentence, text=_REASONS.split(sentence.text)[0], respelled="")
            first = replace(sentence, text=sentence.text.split(", ")[0], respelled="")
            sentence = first if not sentence.is_whole and stance(first) else sentence
            view = cues.VIEW.search(sentence.text)
            before = sentence.text[: view.start()].split() if view else []
            is_long = len(sentence.words) > _LONG
            if view and is_long and len(before) > _FEWEST_WORDS and before[-1] not in _LEADS_ON:
                sentence = replace(sentence, text=sentence.text[view.start() :], respelled="")
            is_statement = len(sentence.words) >= _FEWEST_WORDS and "?" not in sentence.plain
            is_own = not (essay.is_copied(sentence) or essay.is_empty(sentence))
            is_fit = sentence.is_whole and not any(map(sentence.has, _NO_POSITION))
            is_alone = essay.is_on_topic(sentence) and not sentence.has(cues.LEANS_BACK)
            is_found = "position" in sentence.parts
            is_sure = stance(sentence) > 0 or (is_found and sentence.has(cues.CAUSE))
            if (
                is_statement
                and is_own
                and is_fit
                and (is_alone or (is_found and is_sure and sentence.stems - cues.GENERAL))
            ):
                is_plain, is_early = is_sure and is_alone, is_found and self.is_early(sentence)
                is_placed = is_plain and (is_found or "conclusion" in sentence.parts)
                found.append(((is_plain and is_early, is_placed, is_early, is_plain), sentence))
        return max(found, key=lambda each: each[0])[1] if found else None

    def is_early(self, sentence: Sentence) -> bool:
        """Whether it is in the opening."""
        in_opening = bool(self.openers) and sentence.index <= self.openers[0].index
        return in_opening or sentence.index < max(_OPENING, len(self._essay.sentences) / 3)

    def _may_be_position(self, sentence: Sentence) -> bool:
        essay, is_found = self._essay, "position" in sentence.parts
        if essay.genre is not Genre.ARGUMENT:
            # A short piece on a text mostly opens with its answer, in the question's words.
            is_answer = sentence.index < 2 and len(essay.words) < SHORT_ESSAY and essay.has_source
            on_text = any(map(sentence.has, (cues.SOURCE, cues.INTERPRETS, cues.LITERARY)))
            is_answer &= len(sentence.stems & essay.subject) + sentence.has(cues.LITERARY) > 1 and (
                on_text or sentence.has(cues.CAUSE)
            )
            is_found |= (
                sentence.has(cues.LITERARY)
                and sentence.has(cues.INTERPRETS)
                and sentence.index < _OPENING
            )
            is_stated = is_answer or (is_found and self.is_early(sentence))
            is_stated &= bool(
                stance(sentence)
                or on_text
                or sentence.has(cues.CAUSE)
                or len(sentence.stems & essay.subject) > 1
            )
            is_stated &= on_text or not cues.ASKS_ANALYSIS.search(essay.task.assignment)
            own = [w for w in sentence.words if stem(w) in essay.own_terms(sentence)]
            own = [word for word in own if word in sentence.plain]  # Not a name or a title.
            is_stated &= sentence.words[0] != "in" or len(sentence.words) <= _REPEATS_THE_TASK
            return is_stated and any(essay.task.share_of(word) < OF_THE_CLASS for word in own)
        signs = is_found + stance(sentence)
        if self.is_early(sentence):
            is_first = not self.openers or sentence.index < self.openers[0].index
            is_first &= "lead" not in sentence.parts and sentence.index < _OPENING
            return is_found or signs > 1 or (signs > 0 and is_first)
        concludes = sentence.has(cues.CONCLUDES) or sentence.has(cues.THAT_IS_WHY)
        concludes |= "conclusion" in sentence.parts
        is_direct = "should" in sentence.plain or len(sentence.stems & essay.subject) > 1
        return sentence.has(cues.VERDICT) and is_direct and (signs > 1 or concludes)

    def _is_claim(self, sentence: Sentence) -> bool:
        essay, position = self._essay, self.position
        is_announced = sentence.has(cues.POINT)
        if any(map(sentence.has, _NO_CLAIM)):
            return False
        if "?" in sentence.text or len(essay.own_terms(sentence)) < 2 - is_announced:
            return False
        if {"position", "counterclaim", "rebuttal"} & {*sentence.parts} and not is_announced:
            return False
        if self.openers:
            return sentence in self.openers and ("claim" in sentence.parts or is_announced)
        # The points that follow the position in a longer piece only announce what is to come.
        is_preview = 0 <= sentence.index - (position.index if position else 0) <= _PREVIEW
        if is_preview and len(essay.words) >= SHORT_ESSAY:
            return False
        return "conclusion" not in sentence.parts and ("claim" in sentence.parts or is_announced)

    def _support(self, claim: Sentence, claims: list[Sentence]) -> list[Sentence]:
        def belongs(sentence: Sentence) -> bool:
            is_near = sentence.paragraph == claim.paragraph and bool(self.openers)
            is_other = sentence.has(cues.CONCLUDES) or sentence.has(cues.OTHER_SIDE)
            is_other |= bool({"conclusion", "counterclaim"} & {*sentence.parts})
            return is_near or not (sentence in claims or is_other)

        return list(takewhile(belongs, self._essay.sentences[claim.index + 1 :]))
