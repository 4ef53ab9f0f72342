"""Next steps for an argument, an explanation or an analysis.

A step calls something missing only where there is no trace of it, and asks for what would help
even if something was overlooked.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile, zip_longest

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.sentences import Sentence, closed, quoted
from aes_sdk.core.feedback.task import Genre
from aes_sdk.core.feedback.types import HIGH, LOW, Remark

_FULL_ESSAY, _ONE_BLOCK = 180, 250  # Words.
_MOST_SUPPORT = 6  # The sentences after a claim that are searched, where there are no paragraphs.
_INDENT = re.compile(r"\w[.!?]\s{3}")  # What is left of a paragraph break in some exports.
_MUCH = 0.25  # Of the sentences.
_NO_POINTS = ("lead", "position", "counterclaim", "conclusion")
_FEW_NEW = 0.15  # Of the words of an ending that only repeats.
_THIN = 55  # Words of a point with its support.


def essay_steps(essay: Analysis) -> Iterator[Remark]:
    """The most useful first."""
    argues = essay.genre is Genre.ARGUMENT
    is_asked = argues and bool(cues.ASKS_OTHER_SIDE.search(essay.task.assignment))
    yield from _filler(essay)
    if argues:
        yield from _no_position(essay)
    if is_asked:
        yield from _other_side(essay, is_asked)
    yield from _use_of_source(essay) if essay.has_source else _bare_claim(essay, thin=True)
    yield from _unsourced_figure(essay)
    yield from _no_ending(essay)
    if argues and not is_asked:
        yield from _other_side(essay)
    yield from _one_block(essay)
    if essay.has_source or argues or essay.having(cues.PERSONAL):
        yield from _bare_claim(essay, thin=False)
    yield from _stretch(essay)


def _filler(essay: Analysis) -> Iterator[Remark]:
    """Where much of the essay may say nothing."""
    padding = [span for span in essay.feedback.ignored if span.kind == "padding"]
    empty = [
        replace(each, counts=True)
        for each in essay.sentences
        if essay.is_empty(each) or any(a <= each.start and each.end <= b for _, a, b in padding)
    ]
    if len(empty) >= max(_MUCH * len(essay.sentences), 2) and (quote := essay.quote(empty)):
        text = (
            f"Look for sentences that stay general, such as {quote} Replace each with a fact, an "
            "example or a reason that is about this question, or cut it."
        )
        yield Remark("ideas", text)


def _no_position(essay: Analysis) -> Iterator[Remark]:
    kinds = {part.kind for part in essay.feedback.parts}
    has_trace = "position" in kinds or essay.having(cues.VIEW) or essay.having(cues.VERDICT)
    is_asked = cues.ASKS_VIEW.search(essay.task.assignment)
    if kinds and is_asked and not has_trace and (quote := essay.quote(essay.sentences[:1])):
        text = (
            f"You open with {quote} Early on, add one sentence that says plainly which side you "
            "take and why, so that the reader knows what you are arguing."
        )
        yield Remark("position", text, highest=HIGH)


def _support(essay: Analysis, claim: Sentence) -> list[Sentence]:
    """The claim, and what follows it before the next point."""

    def belongs(sentence: Sentence) -> bool:
        is_next = sentence.has(cues.POINT) or sentence.part == "conclusion"
        is_near = sentence.paragraph == claim.paragraph or sentence.part == "evidence"
        return is_near and not is_next

    following = essay.sentences[claim.index + 1 :][: None if essay.body else _MOST_SUPPORT]
    return [claim, *takewhile(belongs, following)]


def _bare_claim(essay: Analysis, thin: bool) -> Iterator[Remark]:
    """The point with the least behind it. With `thin`, only one that has few words too."""
    signs = [cues.QUOTATION, cues.FIGURE, cues.ATTRIBUTION if essay.has_source else cues.OWN_LIFE]
    signs += [cues.EXAMPLE, cues.NAME, cues.IMAGINED] if thin or not essay.has_source else []
    sizes = {}
    for claim in essay.claims:
        support = _support(essay, claim)
        if not any(sentence.has(sign) for sentence in support for sign in signs):
            sizes[claim] = sum(len(sentence.words) for sentence in support)
    # A point that is announced as one is surely a point.
    bare = sorted(sizes, key=lambda claim: (not claim.has(cues.POINT), sizes[claim]))
    bare = [claim for claim in bare if sizes[claim] <= _THIN or not thin]
    bare = [claim for claim in bare if claim.has(cues.POINT) or (thin and essay.is_on_topic(claim))]
    if not (quote := essay.quote(bare, again=True)):
        return
    if essay.has_source:
        text = (
            f"Back up this point from the text: {quote} Find the line or fact that supports it "
            "best, quote it, and add a sentence on what it shows."
        )
    elif thin:
        whom = "the person you are writing to" if essay.is_letter else "your reader"
        aim = f"convince {whom}" if essay.genre is Genre.ARGUMENT else "make it clear"
        text = (
            f"Give this point more support: {quote} Add one specific example or fact to {aim}, "
            "and a sentence on how it proves the point."
        )
    else:
        text = (
            f"This point would be stronger with a real case behind it: {quote} Add something that "
            "you have seen, done or read about, with who was there and what happened."
        )
    yield Remark("evidence", text)


def _use_of_source(essay: Analysis) -> Iterator[Remark]:
    quoting = essay.having(cues.QUOTATION)
    if not (
        essay.having(cues.QUOTATION_MARKS) or cues.ASKS_OWN_WORDS.search(essay.task.assignment)
    ):
        announced = [
            each for each in essay.claims if each.has(cues.POINT) and "i" not in each.words
        ]
        main = [*announced, *filter(None, [essay.position])]
        quote = essay.quote(main, again=True) or _a_point(essay)
        if not quote and len(essay.words) < _THIN:
            quote = essay.quote(essay.fullest(essay.sentences), again=True)
        which = f", such as this one: {quote}" if quote else "."
        text = (
            f"Use the exact words of the text to back up a point{which} Find the line that "
            "supports it best, put it in quotation marks, and explain what it shows."
        )
        yield Remark("evidence", text)
    for sentence, after in zip_longest(essay.sentences, essay.sentences[1:]):
        moves_on = after is None or after.has(cues.POINT) or after.has(cues.OPENS_QUOTATION)
        if after and after.paragraph != sentence.paragraph and after.part != "evidence":
            moves_on = not after.has(cues.LEANS_BACK)
        if moves_on and sentence in quoting and sentence.has(cues.ENDS_IN_QUOTATION):
            text = (
                f"You move on straight after the quotation {_quotation(sentence)} Add a sentence "
                "in your own words that says what it shows and how it supports your answer."
            )
            yield Remark("evidence", text)
            break
    marks = sum(sentence.plain.count('"') for sentence in essay.sentences)
    is_short = len(essay.words) < _ONE_BLOCK
    if marks == 2 and is_short and (quote := essay.quote(quoting, again=True)):
        text = (
            f"So far you quote the text once: {quote} Find a second quotation from another part of "
            "it, and explain how that supports your answer too."
        )
        yield Remark("evidence", text)
    yield from _bare_claim(essay, thin=True)


def _quotation(sentence: Sentence) -> str:
    """Enough of its last quotation for the student to find it."""
    return closed(quoted(cues.QUOTATION.findall(sentence.plain)[-1].strip('" ,'), 25))


def _other_side(essay: Analysis, is_asked: bool = False) -> Iterator[Remark]:
    why = "The task asks you to answer an opposing view. " if is_asked else ""
    parts = {part.kind for part in essay.feedback.parts} & {"counterclaim", "rebuttal"}
    if not (parts or essay.having(cues.CONCESSION) or essay.having(cues.OTHER_SIDE)):
        quote = essay.quote([essay.position] if essay.position else [], again=True)
        why += f"Test your position against the other side: {quote} " if quote else ""
        who = "the person you are writing to" if essay.is_letter else "someone"
        text = (
            f"{why}Think of the best reason why {who} might disagree with you. Put it in a "
            "paragraph of its own, and explain why your view still holds."
        )
        yield Remark("other side", text, lowest=0 if is_asked else LOW)


def _no_ending(essay: Analysis) -> Iterator[Remark]:
    """Where the last paragraph is announced as one more point."""
    last = [each for each in essay.body if each.paragraph == essay.body[-1].paragraph]
    signs = (cues.ENDING, cues.VIEW, cues.VERDICT)
    closes = any(s.part == "conclusion" or any(map(s.has, signs)) for s in last[-3:])
    if last and last[0].has(cues.POINT) and not closes and (quote := essay.quote(last[-1:])):
        what = "what you want your reader to do" if essay.is_letter else "your main idea"
        text = (
            f"You stop on your last point, at {quote} Add a short closing paragraph that pulls "
            f"your points together and comes back to {what}."
        )
        yield Remark("organisation", text)


def _one_block(essay: Analysis) -> Iterator[Remark]:
    if len(essay.words) >= _ONE_BLOCK and not (essay.body or _INDENT.search(essay.feedback.text)):
        quote = essay.quote(each for each in essay.having(cues.POINT) if each.index > 2)
        where = f"For example, start a new one at {quote}" if quote else "Keep one for your ending."
        text = "Break your writing into paragraphs, with one for each main point."
        yield Remark("organisation", f"{text} {where}")


def _stretch(essay: Analysis) -> Iterator[Remark]:
    """Steps for writing in which nothing was found to be missing."""
    yield from _closer_reading(essay) if essay.has_source else _no_example(essay)
    is_full = len(essay.words) >= _FULL_ESSAY
    if is_full and (quote := essay.quote(_repeated_ending(essay), again=True)):
        then = "what you want your reader to do next" if essay.is_letter else "why it all matters"
        text = (
            f"Your ending goes back over what you have said: {quote} Finish with one new sentence "
            f"that says {then}."
        )
        yield Remark("organisation", text, lowest=LOW)
    blunt = [each for each in essay.sentences[:1] if each is essay.position and is_full]
    if quote := essay.quote(blunt, again=True):
        text = (
            f"Lead the reader in before your first sentence: {quote} Try a short scene, a question "
            "or a striking fact that shows why the subject matters."
        )
        yield Remark("organisation", text, lowest=LOW)
    if quote := essay.quote(_vague(essay)):
        text = (
            f"Make this sentence more exact: {quote} Say who or what you mean, and give one case."
        )
        yield Remark("ideas", text)
    yield from _last_resort(essay)


def _vague(essay: Analysis) -> Iterator[Sentence]:
    """Sentences in the body that stay general, and that no example follows."""
    for sentence, after in pairwise(essay.sentences[1:]):
        is_followed = any(map(after.has, (cues.EXAMPLE, cues.IMAGINED, cues.FIGURE, cues.POINT)))
        is_bare = len(essay.own_terms(sentence)) <= 3 and sentence.part != "conclusion"
        if sentence.has(cues.VAGUE) and is_bare and not (is_followed or sentence.has(cues.CAUSE)):
            yield sentence


def _last_resort(essay: Analysis) -> Iterator[Remark]:
    """Steps that help any piece, tied to its main idea."""
    if essay.genre is Genre.ARGUMENT and essay.position:
        text = (
            f"To stretch yourself, look for the limit of your position: "
            f"{closed(essay.position.quote)} When would it not hold? Admit that case in a sentence "
            "or two, and say why you keep your view."
        )
        yield Remark("ideas", text, lowest=HIGH)
    examples = [each for each in essay.having(cues.EXAMPLE) if not essay.has_source]
    is_unexplained = len(examples) > 1 and not essay.having(cues.INTERPRETATION)
    if is_unexplained and (quote := essay.quote(examples) or essay.quote(examples, again=True)):
        text = f"Get more out of your examples, such as this one: {quote} End each by saying"
        yield Remark("evidence", f"{text} in one sentence how it proves your main idea.")
    if essay.has_source:
        ask = "Add one more detail from the text, and explain in your own words what it shows."
    else:
        ask = "Add one more specific example or fact, and explain what it shows."
    main = [essay.position] if essay.position else essay.fullest(essay.sentences)
    is_short = len(essay.words) < _FULL_ESSAY
    if not is_short and (quote := _a_point(essay)):
        yield Remark("ideas", f"Take one of your points further, such as this one: {quote} {ask}")
    elif quote := essay.quote(main, again=True):
        yield Remark("ideas", f"Build further on this idea: {quote} {ask}")
    else:
        yield Remark("ideas", ask)


def _no_example(essay: Analysis) -> Iterator[Remark]:
    signs = (cues.OWN_LIFE, cues.STATISTIC, cues.QUOTATION)
    is_personal = len(essay.words) > _FULL_ESSAY and essay.having(cues.PERSONAL)
    is_wanted = is_personal or essay.genre is Genre.ARGUMENT
    is_wanted = is_wanted and not any(s.has(cues.CAPITALISED) for s in essay.having(cues.EXAMPLE))
    if is_wanted and not any(map(essay.having, signs)) and (quote := _a_point(essay)):
        text = (
            f"A real case would strengthen one of your points, such as this one: {quote} Describe "
            "something that you have seen, done or read about, and say what it shows."
        )
        yield Remark("evidence", text)


def _a_point(essay: Analysis) -> str | None:
    """Quote the sentence that is likeliest to be a point of the student's own."""
    unfit = (cues.QUOTATION, cues.FIGURE, cues.EXAMPLE, cues.OTHER_SIDE, cues.LEANS_BACK)
    own = [each for each in essay.promising(essay.sentences) if not any(map(each.has, unfit))]
    own = [each for each in own if essay.is_on_topic(each) and each.part not in _NO_POINTS]
    own.sort(key=lambda each: (each.part != "claim", not each.has(cues.CAUSE)))
    points = [*essay.claims, *own]
    return essay.quote(points) or essay.quote(points, again=True)


def _repeated_ending(essay: Analysis) -> list[Sentence]:
    """The sentence that announces the end, if it and all after it bring hardly a new word."""
    for first in essay.having(cues.CONCLUDES)[-1:] or essay.having(cues.ENDING)[-1:]:
        ending = [each for each in essay.sentences[first.index :] if each.part == "conclusion"]
        said = cues.GENERAL.union(*(each.stems for each in essay.sentences[: first.index]))
        stems = set[str]().union(*(each.stems for each in ending))
        if first in ending and len(stems - said) <= _FEW_NEW * len(stems):
            return [first]
    return []


def _unsourced_figure(essay: Analysis) -> Iterator[Remark]:
    signs = (cues.ATTRIBUTION, cues.NAME, cues.OWN_LIFE)
    figures = (
        sentence
        for sentence in essay.having(cues.STATISTIC)
        if not (essay.has_source or any(map(sentence.has, signs)))
        if not any(
            before.has(sign)
            for before in essay.sentences[max(sentence.index - 3, 0) : sentence.index]
            for sign in signs
        )
    )
    if quote := essay.quote(figures, again=True):
        text = f"Say where this figure comes from: {quote} Name the study, book or website"
        yield Remark("evidence", f"{text}, so that the reader can trust it.")


def _closer_reading(essay: Analysis) -> Iterator[Remark]:
    quoting = [each for each in essay.having(cues.QUOTATION) if each.counts]
    if quoting and (cues.LITERARY.search(essay.task.assignment) or essay.having(cues.LITERARY)):
        text = (
            f"Look more closely at your quotation {_quotation(quoting[0])} Pick the one word in it "
            "that matters most, and explain why the writer chose it."
        )
        yield Remark("evidence", text)
    later = essay.sentences[essay.body[0].index :] if essay.body else essay.sentences
    for sentence, after in zip_longest(later, later[1:]):
        is_explained = after and (after.has(cues.INTERPRETATION) or after.has(cues.FOLLOWS_UP))
        ask = "Follow it with a sentence in your own words that links it to your main idea."
        if sentence in quoting and sentence.has(cues.ENDS_IN_QUOTATION) and not is_explained:
            yield Remark("evidence", f"Get more out of your quotation {_quotation(sentence)} {ask}")
        elif sentence.has(cues.STATISTIC) and sentence.is_whole and not is_explained:
            yield Remark("evidence", f"Get more out of this fact: {closed(sentence.quote)} {ask}")
