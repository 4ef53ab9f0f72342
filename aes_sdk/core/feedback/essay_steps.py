"""Next steps for an argument, an explanation or an analysis.

A step calls something missing only where there is no trace of it, and asks for what would help
even if something was overlooked.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.outline import SHORT_ESSAY, Outline, stance
from aes_sdk.core.feedback.sentences import Sentence, closed, quotation_in, quote_first, quoted
from aes_sdk.core.feedback.task import Genre
from aes_sdk.core.feedback.types import LOW, Remark
from aes_sdk.core.flags import Flag

_FULL_ESSAY, _ONE_BLOCK = 150, 250  # Words.
_THIN = 50  # Words of a point with its support.
_INDENT = re.compile(r"\w[.!?]\s{3}")  # What is left of a paragraph break in some exports.
_NEARLY_ALL = 0.9  # Of the words. The rest may be a greeting and a signature.
_MUCH = 0.25  # Of the sentences.
_FEW_NEW = 0.15  # Of the words of an ending that only repeats.
_NEAR = 3  # Sentences.
_FIRST_WORDS = 10
_FROM_TEXT = (cues.QUOTATION_MARKS, cues.FIGURE, cues.ATTRIBUTION)
_REAL = (cues.OWN_LIFE, cues.TELLS, cues.STATISTIC, cues.QUOTATION, cues.NAME, cues.YEAR)
_CASES = (*_REAL, cues.FIGURE, cues.EXAMPLE, cues.IMAGINED)


def essay_steps(essay: Analysis) -> Iterator[Remark]:
    """The most useful first."""
    outline, argues = Outline(essay), essay.genre is Genre.ARGUMENT
    is_asked = bool(cues.ASKS_OTHER_SIDE.search(essay.task.assignment))
    yield from _filler(essay)
    if argues and not outline.position:
        yield from _no_position(essay)
    if essay.has_source:
        yield from _use_of_source(essay, outline)
    if argues and is_asked:
        yield from _other_side(essay, "The task asks you to answer an opposing view. ")
    yield from _thin_point(essay, outline)
    yield from _one_block(essay, outline)
    yield from _no_ending(essay, outline)
    if not essay.has_source:
        yield from _unnamed_source(essay)
        yield from _real_case(essay, outline)
    if argues and not is_asked:
        yield from _other_side(essay)
    yield from _stretch(essay, outline)
    yield from _last_resort(essay, outline)


def _filler(essay: Analysis) -> Iterator[Remark]:
    """Only in an essay that is flagged for it: a sentence on its own is often misjudged."""
    if Flag.PADDING not in essay.feedback.result.flags:
        return
    padding = [span for span in essay.feedback.ignored if span.kind == "padding"]
    empty = [
        replace(each, counts=True)
        for each in essay.sentences
        if essay.is_empty(each) or any(a <= each.start and each.end <= b for _, a, b in padding)
    ]
    emptiest = essay.fullest(
        each for each in empty if len(each.words) >= _FIRST_WORDS and not stance(each)
    )[::-1]
    if len(empty) >= max(_MUCH * len(essay.sentences), _NEAR) and (quote := quote_first(emptiest)):
        text = (
            f"Look for sentences that stay general, such as {quote} Replace each with a fact, an "
            "example or a reason that is about this question, or cut it."
        )
        yield Remark("ideas", text)


def _has_part(essay: Analysis, *kinds: str) -> bool:
    return any(part.kind in kinds for part in essay.feedback.parts)


def _no_position(essay: Analysis) -> Iterator[Remark]:
    has_trace = _has_part(essay, "position") or any(map(stance, essay.sentences))
    if essay.feedback.parts and not has_trace:
        text = (
            "Start with one sentence that says plainly which side you take and why, so that the "
            "reader knows what you are arguing."
        )
        yield Remark("position", text, highest=LOW)


def _use_of_source(essay: Analysis, outline: Outline) -> Iterator[Remark]:
    on_author = "author" in essay.task.words and cues.ASKS_ANALYSIS.search(essay.task.assignment)
    if on_author and len(essay.having(cues.ATTRIBUTION)) < 2 and len(essay.words) >= _FULL_ESSAY:
        text = (
            "The task is about how the author makes the case. After each fact that you take from "
            "the text, say why the author includes it and how well it works."
        )
        yield Remark("ideas", text)
    if not essay.having(cues.QUOTATION_MARKS) and not _wants_own_words(essay):
        points = sorted(outline.points, key=lambda point: point.size)
        bare = [point.claim for point in points if not point.has(*_FROM_TEXT, cues.CAPITALISED)]
        quote = quote_first(bare) or _a_point(essay, outline)
        which = (
            f"this point with a quotation: {quote}" if quote else "your answer with a quotation."
        )
        text = "Find the line of the text that supports it best, and explain what it shows."
        if essay.having(cues.SAYS):  # They may have quoted, and only left out the marks.
            lead_in = next(iter(essay.phrases(cues.SAYS, essay.sentences)), "“it says”")
            marks = f"After {lead_in}, give the text's exact words in quotation marks."
            yield Remark("evidence", f"{marks} Then explain in your own words what they show.")
        yield Remark("evidence", f"Back up {which} {text}")
    for sentence, after in zip_longest(essay.sentences, essay.sentences[1:]):
        size = sum(map(len, cues.QUOTATION.findall(sentence.plain)))
        is_last = 2 * size > len(sentence.plain) and sentence.has(cues.ENDS_IN_QUOTATION)
        is_explained = sentence.has(cues.INTERPRETS) or sentence.has(cues.CAUSE)
        moves_on = not after or after.has(cues.POINT) or after in outline.openers
        is_explained |= bool(after and (after.has(cues.LEANS_BACK) or after.has(cues.INTERPRETS)))
        if is_last and moves_on and not is_explained:
            text = (
                f"You {'move on' if after else 'stop'} straight after this quotation: "
                f"{quotation_in(sentence)} Add a sentence in your own words on what it shows."
            )
            yield Remark("evidence", text)


def _wants_own_words(essay: Analysis) -> bool:
    return bool(cues.ASKS_OWN_WORDS.search(essay.task.assignment))


def _thin_point(essay: Analysis, outline: Outline) -> Iterator[Remark]:
    """The point with the fewest words behind it, if none of them is evidence."""
    signs = (*_FROM_TEXT, cues.EXAMPLE) if essay.has_source else _CASES
    thin = [point for point in outline.points if point.size <= _THIN and not point.has(*signs)]
    if quote := quote_first(point.claim for point in sorted(thin, key=lambda point: point.size)):
        what = "a detail from the text" if essay.has_source else "one specific example or fact"
        text = f"Give this point more support: {quote} Add {what}, and explain why it matters."
        yield Remark("evidence", text)


def _real_case(essay: Analysis, outline: Outline) -> Iterator[Remark]:
    """For writing in which the student's own experience has a place."""
    if not (essay.genre is Genre.ARGUMENT or essay.having(cues.YOU)):
        return
    bare = [point for point in outline.points if not point.has(*_CASES, cues.CAPITALISED)]
    if quote := quote_first(point.claim for point in sorted(bare, key=lambda point: point.size)):
        text = (
            f"A real example would make this point more convincing: {quote} Describe one case that "
            "you have seen or read about, and say what it shows."
        )
        yield Remark("evidence", text)


def _unnamed_source(essay: Analysis) -> Iterator[Remark]:
    def is_named(sentence: Sentence) -> bool:
        near = essay.sentences[max(sentence.index - _NEAR, 0) : sentence.index + 1]
        signs = (cues.ATTRIBUTION, cues.NAME, cues.OWN_LIFE, cues.TELLS, cues.IMAGINED)
        return any(each.has(sign) for each in near for sign in signs)

    facts = [*essay.having(cues.STATISTIC), *essay.having(cues.STUDIES)]
    if quote := quote_first(each for each in facts if not is_named(each)):
        text = f"Say where this comes from: {quote} Name the study, book or website"
        yield Remark("evidence", f"{text}, so that the reader can trust it.")


def _other_side(essay: Analysis, why: str = "") -> Iterator[Remark]:
    is_found = _has_part(essay, "counterclaim", "rebuttal")
    if not (is_found or essay.having(cues.CONCESSION) or essay.having(cues.OTHER_SIDE)):
        who = "the person you are writing to" if essay.is_letter else "someone"
        text = (
            f"{why}Add a paragraph on the other side: give the best reason why {who} might "
            "disagree with you, and explain why your view still holds."
        )
        yield Remark("other side", text, lowest=0 if why else LOW)


def _no_ending(essay: Analysis, outline: Outline) -> Iterator[Remark]:
    """Where the last paragraph is one more point."""
    last = outline.points[-1] if outline.points else None
    if not (last and outline.openers and last.claim is outline.openers[-1]):
        return
    ending = essay.sentences[last.claim.index :]
    signs = (cues.ENDING, cues.VIEW, cues.VERDICT)
    closes = any(
        "conclusion" in each.parts or any(map(each.has, signs)) for each in ending[-_NEAR:]
    )
    if not closes and len(essay.words) >= _FULL_ESSAY and (quote := quote_first(ending[-1:])):
        what = "what you want your reader to do" if essay.is_letter else "your main idea"
        text = (
            f"Give your ending a paragraph of its own, after {quote} Use it to pull your points "
            f"together and come back to {what}."
        )
        yield Remark("organisation", text)


def _one_block(essay: Analysis, outline: Outline) -> Iterator[Remark]:
    sizes = Counter(each.paragraph for each in essay.sentences for _ in each.words)
    is_one = max(sizes.values(), default=0) >= max(_ONE_BLOCK, _NEARLY_ALL * len(essay.words))
    if is_one and not _INDENT.search(essay.feedback.text):
        starts = [point.claim for point in outline.points]
        starts.sort(key=lambda each: not each.has(cues.POINT))
        starts += [each for each in essay.sentences if "conclusion" in each.parts]
        text = "Break your writing into paragraphs, one for each main point."
        for start in starts[:1]:
            text += f" For example, start a new one at {closed(quoted(start.text, _FIRST_WORDS))}"
        yield Remark("organisation", text)


def _stretch(essay: Analysis, outline: Outline) -> Iterator[Remark]:
    """Steps for writing in which nothing was found to be missing."""
    quoting = [each for each in essay.having(cues.QUOTATION) if each.counts and essay.has_source]
    marks = sum(sentence.plain.count('"') for sentence in essay.sentences)
    if quoting and marks == 2 and not _wants_own_words(essay):
        text = (
            "Find a second quotation, from another part of the text, and explain how that supports "
            "your answer too."
        )
        yield Remark("evidence", text)
    if quoting and (cues.LITERARY.search(essay.task.assignment) or essay.having(cues.LITERARY)):
        text = (
            f"Look more closely at this quotation: {quotation_in(quoting[0])} Pick the one word in "
            "it that matters most, and explain why the writer chose it."
        )
        yield Remark("evidence", text, lowest=LOW)
    bare = (point.claim for point in outline.points if not point.has(*_FROM_TEXT, cues.NAME))
    if essay.has_source and (quote := quote_first(bare)):
        text = f"Tie this point to the text: {quote} Add the line or fact that supports it best"
        yield Remark("evidence", f"{text}, and explain what it shows.")
    if len(essay.words) >= SHORT_ESSAY and (quote := quote_first(_repeated_ending(essay))):
        then = "what you want your reader to do next" if essay.is_letter else "why it all matters"
        text = (
            f"Your ending goes back over what you have said: {quote} Finish with one new sentence "
            f"that says {then}."
        )
        yield Remark("organisation", text, lowest=LOW)


def _last_resort(essay: Analysis, outline: Outline) -> Iterator[Remark]:
    """A step that helps any piece."""
    what = "detail from the text" if essay.has_source else "specific example or fact"
    ask = f"Add one more {what}, and explain in your own words how it supports your main idea."
    quote = _a_point(essay, outline)
    which = f"this point further: {quote}" if quote else "one of your points further."
    yield Remark("ideas", f"Take {which} {ask}")


def _a_point(essay: Analysis, outline: Outline) -> str | None:
    """Quote the point with the least support, or else the sentence likeliest to be one."""
    unfit = (cues.QUOTATION_MARKS, cues.FIGURE, cues.EXAMPLE, cues.OTHER_SIDE, cues.LEANS_BACK)
    own = [each for each in essay.praisable(outline.prose, 2) if not any(map(each.has, unfit))]
    own = [
        each for each in own if {"position", "counterclaim", "conclusion"}.isdisjoint(each.parts)
    ]
    own = [each for each in own if each.words[0] not in ("and", "so", "but", "or")]
    own = [each for each in own if "lead" not in each.parts or len(essay.words) < _FULL_ESSAY]
    signs = (cues.CAUSE, cues.POINT, cues.VERDICT)
    reasons = [each for each in own if "claim" in each.parts or any(map(each.has, signs))]
    if essay.genre is Genre.ARGUMENT and not essay.has_source:  # Its other sentences are support.
        own = [each for each in reasons if not each.has(cues.TELLS)]
    first = outline.position.index if outline.position else 0
    own = sorted(essay.fullest(own), key=lambda s: (s.index <= first, "claim" not in s.parts))
    points = sorted(outline.points, key=lambda p: (p.has(*_REAL), p.has(*_CASES), p.size))
    claims = [point.claim for point in points]
    return quote_first(
        each for each in (*claims, *own) if each.index != first or not outline.position
    )


def _repeated_ending(essay: Analysis) -> list[Sentence]:
    """The sentence that announces the end, if it and all after it bring hardly a new word."""
    for first in essay.having(cues.CONCLUDES)[-1:]:
        ending = essay.sentences[first.index :]
        said = cues.GENERAL.union(*(each.stems for each in essay.sentences[: first.index]))
        stems = set[str]().union(*(each.stems for each in ending))
        if "conclusion" in first.parts and len(stems - said) <= _FEW_NEW * len(stems):
            return [first]
    return []
