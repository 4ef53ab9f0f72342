"""Next steps for an argument, an explanation or an analysis.

A step calls something missing only where there is no trace of it, and asks for what would help
even if something was overlooked.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.outline import Outline, Point, stance
from aes_sdk.core.feedback.sentences import Sentence, closed, quotation_in, quote_first, quoted
from aes_sdk.core.feedback.task import SHORT_ESSAY, Genre
from aes_sdk.core.feedback.types import HIGH, LOW, Remark

_FULL_ESSAY, _ONE_BLOCK = 150, 250  # Words.
_THIN, _LONG_QUOTATION = 45, 35  # Words. A point counts with its support.
_INDENT = re.compile(r"\w[.!?]\s{3}")  # What is left of a paragraph break in some exports.
_NEARLY_ALL = 0.9  # Of the words. The rest may be a greeting and a signature.
_FEW_NEW = 0.25  # Of the words of an ending that only repeats.
_NEAR, _SCATTERED = 3, 12  # Sentences.
_FIRST_WORDS, _PLAIN = 10, 25
_FROM_TEXT = (cues.QUOTATION_MARKS, cues.FIGURE, cues.ATTRIBUTION)
_REAL = (cues.OWN_LIFE, cues.STATISTIC, cues.QUOTATION, cues.NAME, cues.YEAR)
_CASES = (*_REAL, cues.TELLS, cues.FIGURE, cues.EXAMPLE, cues.IMAGINED, cues.CAPITALISED)


def essay_steps(essay: Analysis) -> Iterator[Remark]:
    """The most useful first."""
    outline, argues = Outline(essay), essay.genre is Genre.ARGUMENT
    is_asked = bool(cues.ASKS_OTHER_SIDE.search(essay.task.assignment))
    if argues:
        yield from _no_position(essay, outline)
    if essay.has_source:
        yield from _use_of_source(essay, outline)
    if argues and is_asked:
        yield from _other_side(essay, "The task asks you to answer an opposing view. ")
    yield from _thin_point(essay, outline)
    yield from _paragraphs(essay, outline)
    yield from _no_ending(essay, outline)
    yield from _unnamed_source(essay)
    if not essay.has_source:
        yield from _real_case(essay, outline)
    if argues and not is_asked:
        yield from _other_side(essay)
    yield from _quotations(essay)
    yield from _stretch(essay, outline)


def _has_part(essay: Analysis, *kinds: str) -> bool:
    return any(part.kind in kinds for part in essay.feedback.parts)


def _no_position(essay: Analysis, outline: Outline) -> Iterator[Remark]:
    opening = filter(outline.is_early, essay.sentences)
    if essay.feedback.parts and not any(
        {"position", "claim"} & {*s.parts} or stance(s) for s in opening
    ):
        text = "Make your view stand out in your opening: give it and a reason in one sentence."
        yield Remark("position", text, highest=HIGH)


def _use_of_source(essay: Analysis, outline: Outline) -> Iterator[Remark]:
    on_author = "author" in essay.task.words and cues.ASKS_ANALYSIS.search(essay.task.assignment)
    if on_author and len(essay.having(cues.ATTRIBUTION)) < _NEAR:
        text = (
            "The task is about how the author makes the case. After each fact that you take from "
            "the text, say why the author includes it and how well it works."
        )
        yield Remark("ideas", text)
    if on_author and len(essay.having(cues.JUDGES)) < 2:
        text = "Go on to judge the author's case: say which evidence convinces you most, and why."
        yield Remark("ideas", text)
    if not essay.having(cues.QUOTATION_MARKS) and not cues.ASKS_OWN_WORDS.search(
        essay.task.assignment
    ):
        bare = (p.claim for p in _clear(essay, outline) if not p.has(*_FROM_TEXT, cues.CAPITALISED))
        quote = quote_first(bare)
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
        if is_last and moves_on and not is_explained and "?" not in sentence.plain:
            text = (
                f"You {'move on' if after else 'stop'} straight after this quotation: "
                f"{quotation_in(sentence)} Add a sentence in your own words on what it shows."
            )
            yield Remark("evidence", text)


def _clear(essay: Analysis, outline: Outline) -> list[Point]:
    """The points whose claims are worth building on, those with the least support first."""
    fit = essay.praisable((point.claim for point in outline.points), fewest_terms=2)
    fit = [each for each in fit if each.mistakes < 1 and each.text[0].isupper()]
    return sorted((p for p in outline.points if p.claim in fit), key=lambda point: point.size)


def _thin_point(essay: Analysis, outline: Outline) -> Iterator[Remark]:
    """A point with hardly a word behind it, to which the essay does not come back."""

    def is_left(point: Point) -> bool:
        terms = essay.own_terms(point.claim)
        later = essay.sentences[point.claim.index + len(point.support) + 1 :]
        later = [each for each in later if "conclusion" not in each.parts]
        return len(terms & set[str]().union(*(each.stems for each in later))) < len(terms) / 2

    thin = [p for p in _clear(essay, outline) if p.size <= _THIN and len(p.support) <= 1]
    if quote := quote_first(p.claim for p in thin if is_left(p) and not p.has(*_CASES)):
        what = "a detail from the text" if essay.has_source else "one specific example or fact"
        text = f"Give this point more support: {quote} Add {what}, and explain why it matters."
        yield Remark("evidence", text)


def _real_case(essay: Analysis, outline: Outline) -> Iterator[Remark]:
    """Where the student's own experience has a place, and nothing real is told anywhere."""
    is_told = any(s.has(sign) for s in essay.sentences if "lead" not in s.parts for sign in _REAL)
    if is_told or not (essay.genre is Genre.ARGUMENT or essay.having(cues.YOU)):
        return
    general = (p.claim for p in _clear(essay, outline) if p.support and not p.has(*_CASES))
    if quote := quote_first(general):
        text = (
            f"A real case would make this point more convincing: {quote} Tell of one that you have "
            "seen or read about: who it was, and what happened."
        )
        yield Remark("evidence", text)


def _unnamed_source(essay: Analysis) -> Iterator[Remark]:
    def is_named(sentence: Sentence) -> bool:
        if essay.has_source:
            return bool(essay.having(cues.ATTRIBUTION)) or len(essay.words) < SHORT_ESSAY
        near = essay.sentences[max(sentence.index - _NEAR, 0) : sentence.index + 1]
        signs = (cues.ATTRIBUTION, cues.NAME, cues.OWN_LIFE, cues.TELLS, cues.IMAGINED, cues.SURVEY)
        return any(each.has(sign) for each in near for sign in signs)

    facts = [*essay.having(cues.STATISTIC), *essay.having(cues.STUDIES)]
    facts = [each for each in facts if not (is_named(each) or "(" in each.text)]
    if quote := quote_first(facts, cues.STATISTIC):
        what = "the text that you found it in" if essay.has_source else "the study, book or website"
        text = f"Say where this comes from: {quote} Name {what}, so that the reader can trust it."
        yield Remark("evidence", text)


def _other_side(essay: Analysis, why: str = "") -> Iterator[Remark]:
    is_found = _has_part(essay, "counterclaim", "rebuttal")
    if not (is_found or essay.having(cues.CONCESSION) or essay.having(cues.OTHER_SIDE)):
        who = "the person you are writing to" if essay.is_letter else "someone"
        text = (
            f"{why}Give the other side a paragraph of its own: state the best reason why {who} "
            "might disagree with you, and explain why your view still holds."
        )
        yield Remark("other side", text, lowest=0 if why else LOW)


def _no_ending(essay: Analysis, outline: Outline) -> Iterator[Remark]:
    """Where the last sentences are one more point."""
    ending, signs = essay.sentences[-_NEAR:], (cues.ENDING, cues.VIEW, cues.VERDICT)
    if outline.openers:
        ending = [*outline.openers[-1:], *ending]
    closes = _has_part(essay, "conclusion") or any(s.has(sign) for s in ending for sign in signs)
    is_point = ending and {"claim", "evidence"} & {*ending[-1].parts}
    if (
        is_point
        and not closes
        and len(essay.words) >= (_FULL_ESSAY if outline.openers else _ONE_BLOCK)
    ):
        what = "what you want your reader to do" if essay.is_letter else "your main idea"
        text = (
            "Finish with a conclusion in a paragraph of its own. Use it to pull your points "
            f"together and come back to {what}."
        )
        yield Remark("organisation", text)


def _paragraphs(essay: Analysis, outline: Outline) -> Iterator[Remark]:
    sizes = Counter(each.paragraph for each in essay.sentences for _ in each.words)
    longest = max(sizes.values(), default=0)
    if len(sizes) >= max(_SCATTERED, _NEARLY_ALL * len(essay.sentences) - _NEAR):
        text = "Most of your sentences stand alone. Group them into paragraphs, one for each point."
        yield Remark("organisation", text)
    if _INDENT.search(essay.feedback.text) or longest < _NEARLY_ALL * len(essay.words):
        return
    starts = [point.claim for point in outline.points if point.claim.has(cues.POINT)]
    starts += [each for each in essay.having(cues.CONCLUDES) if "conclusion" in each.parts]
    if longest >= _ONE_BLOCK:
        text = "Break your writing into paragraphs, one for each main point."
        for start in starts[:1]:
            text += f" For example, start a new one at {closed(quoted(start.text, _FIRST_WORDS))}"
        yield Remark("organisation", text)
    elif essay.genre is Genre.ARGUMENT or (essay.task.usual_words or 0) >= _ONE_BLOCK:
        what = "a detail from the text" if essay.has_source else "an example"
        text = f"Build this into a full essay: give each reason its own paragraph, with {what}."
        yield Remark("ideas", text, highest=HIGH)


def _quotations(essay: Analysis) -> Iterator[Remark]:
    """How to make more of those that it has."""
    quoting = [each for each in essay.having(cues.QUOTATION) if each.counts and essay.has_source]
    if quoting and sum(each.plain.count('"') for each in essay.sentences) == 2:
        text = "Find a second quotation, from another part of the text, and explain what it adds."
        yield from (
            [] if cues.ASKS_OWN_WORDS.search(essay.task.assignment) else [Remark("evidence", text)]
        )
    for sentence in quoting:
        if len(cues.QUOTATION.findall(sentence.plain)[-1].split()) >= _LONG_QUOTATION:
            text = (
                f"Shorten this long quotation: {quotation_in(sentence)} Keep the few words that "
                "prove your point, and use the room to explain them."
            )
            yield Remark("evidence", text)
    is_literary = cues.LITERARY.search(essay.task.assignment) or essay.having(cues.LITERARY)
    if quoting:
        text = (
            f"Look more closely at this quotation: {quotation_in(quoting[-1])} Pick the words in "
            "it that matter most, and explain how they support your answer."
        )
        is_apt = is_literary or len(essay.words) < SHORT_ESSAY
        yield Remark("evidence", text, highest=2 if is_apt else LOW)


def _stretch(essay: Analysis, outline: Outline) -> Iterator[Remark]:
    """Steps for writing in which nothing was found to be missing. The last helps any piece."""
    is_essay, position = len(essay.words) >= _FULL_ESSAY, outline.position
    if is_essay and essay.genre is Genre.ARGUMENT and position and position.start == 0:
        text = (
            "You give your view in your very first sentence. Lead up to it with a question or a "
            "short scene that shows the reader why the issue matters."
        )
        yield Remark("organisation", text, lowest=LOW)
    then = "what you want your reader to do next" if essay.is_letter else "why it all matters"
    if is_essay and (quote := quote_first(_repeated_ending(essay))):
        text = (
            f"Your ending goes back over what you have said: {quote} Finish with one new sentence"
        )
        yield Remark("organisation", f"{text} that says {then}.", lowest=LOW)
    quote = quote_first(p.claim for p in _clear(essay, outline) if len(p.claim.words) <= _PLAIN)
    if quote and essay.genre is Genre.ARGUMENT:
        text = (
            f"Think of a reader who doubts this point: {quote} Add what they might say against it, "
            "and then answer them."
        )
        yield Remark("ideas", text, lowest=LOW)
    what = "a quotation from the text" if essay.has_source else "one more example"
    if quote := quote_first(_unillustrated(essay, outline)):
        text = f"Build on this sentence: {quote} Add one more detail, and explain what it shows."
        yield Remark("evidence", text, highest=HIGH)
    text = f"Choose your strongest point, and develop it: add {what}, and explain what it shows."
    yield Remark(
        "ideas",
        text,
        highest=LOW if essay.having(cues.EXAMPLE) or essay.having(cues.OWN_LIFE) else HIGH,
    )
    text = "To go further, weigh your points: tell the reader which of them matters most, and why."
    yield Remark("ideas", text)


def _unillustrated(essay: Analysis, outline: Outline) -> Iterator[Sentence]:
    """The statements of the body that have no case in them or near them."""
    body = [each for each in outline.prose[1:-1] if {*each.parts} <= {"claim", "evidence"}]
    body = [each for each in body if not (outline.openers and outline.is_early(each))]
    for sentence in essay.fullest(essay.praisable(body)):
        near = essay.sentences[max(sentence.index - 3 * _NEAR, 0) : sentence.index + _NEAR + 1]
        near = [each for each in near if each.paragraph >= sentence.paragraph]
        is_plain = len(sentence.words) <= _PLAIN and not sentence.has(cues.LEANS_BACK)
        if is_plain and sentence.parts and not any(s.has(sign) for s in near for sign in _CASES):
            yield sentence


def _repeated_ending(essay: Analysis) -> list[Sentence]:
    """The sentence that announces the end, if it and all after it bring hardly a new word."""
    for first in essay.having(cues.CONCLUDES)[-1:]:
        ending = essay.sentences[first.index :]
        said = cues.GENERAL.union(*(each.stems for each in essay.sentences[: first.index]))
        stems = set[str]().union(*(each.stems for each in ending))
        if "conclusion" in first.parts and len(stems - said) <= _FEW_NEW * len(stems):
            return [first]
    return []
