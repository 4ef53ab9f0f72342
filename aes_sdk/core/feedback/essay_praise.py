"""What an argument, an explanation or an analysis does well.

A part that the model has found is named only if the sentence's own words bear it out.
"""

from collections.abc import Iterator
from itertools import pairwise

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.sentences import listed
from aes_sdk.core.feedback.task import Genre
from aes_sdk.core.feedback.types import LOW, START, Remark

_ABOVE_NOTHING = 0.1  # Of the scale.
_FULL_EXAMPLE = 4  # Terms of the student's own.
_PLAIN = 28  # Words.


def essay_praise(essay: Analysis) -> Iterator[Remark]:
    """The most telling first."""
    yield from _position(essay)
    if essay.has_source:
        yield from source_praise(essay)
    yield from _support(essay)
    yield from _answered_objection(essay)
    yield from _signposts(essay)
    yield from _reason(essay)
    # A fact from a text that is not at hand may be copied.
    own = [each for each in essay.claims if each.has(cues.POINT) or each.has(cues.CAUSE)]
    own = [each for each in own if not each.has(cues.FIGURE) and len(essay.own_terms(each)) > 2]
    if quote := essay.quote(essay.promising(own), again=True):
        yield Remark(START, f"You have a point here to build on: {quote}", True, _ABOVE_NOTHING)
    first = [each for each in essay.sentences[:1] if essay.is_on_topic(each)]
    first = [each for each in first if len(each.words) <= _PLAIN]
    if quote := essay.quote(essay.praisable(first), again=True):
        yield Remark(START, f"You get straight to your subject: {quote}", True, _ABOVE_NOTHING)


def _position(essay: Analysis) -> Iterator[Remark]:
    if not (essay.position and (quote := essay.quote([essay.position]))):
        return
    if essay.genre is Genre.ARGUMENT:
        yield Remark("position", f"You take a clear position: {quote}", True, lowest=LOW)
        yield Remark("position", f"You tell the reader what you think: {quote}", True, highest=LOW)
    elif essay.own_terms(essay.position) and not essay.is_borrowed(essay.position):
        text = f"You get to the question straight away: {quote}"
        text = f"You state your main idea early: {quote}" if essay.position.index else text
        yield Remark("main idea", text, True, _ABOVE_NOTHING)


def source_praise(essay: Analysis) -> Iterator[Remark]:
    """Evidence from a text. Where the text is not at hand, what is unattributed may be copied."""
    own = essay.praisable(essay.sentences)
    after = {b for a, b in pairwise(essay.sentences) if a.has(cues.QUOTATION)}
    quoting = [each for each in own if each.has(cues.QUOTATION) and each.has(cues.ATTRIBUTION)]
    explained = {a for a, b in pairwise(essay.sentences) if b.has(cues.FOLLOWS_UP)}
    explaining = [each for each in own if each in after and each.has(cues.INTERPRETATION)]
    if quote := essay.quote(essay.fullest(each for each in explaining if '"' not in each.plain)):
        text = f"You quote the text, and then explain it in your own words: {quote}"
        yield Remark("evidence", text, True)
    elif links := essay.phrases(cues.INTERPRETATION, (s for s in essay.sentences if s in after)):
        text = f"You quote the text, and go on to explain it with {links[0]}."
        yield Remark("evidence", text, True, LOW)
    elif essay.task.sources and essay.having(cues.QUOTATION):
        # Its words are the source's, so the remark shows only how the student leads into them.
        for lead_in in essay.phrases(cues.NAMES_SOURCE, essay.having(cues.QUOTATION))[:1]:
            text = f"You quote the text as evidence, and say whose words they are with {lead_in}."
            yield Remark("evidence", text, True)
    elif quote := essay.quote(sorted(quoting, key=lambda each: each not in explained)):
        yield Remark("evidence", f"You back up a point by quoting the text: {quote}", True)
    elif quote := essay.quote(
        each for each in own if each.has(cues.FIGURE) and each.has(cues.ATTRIBUTION)
    ):
        yield Remark("evidence", f"You use an exact fact from your reading: {quote}", True)
    elif len(named := essay.phrases(cues.NAMES_SOURCE, essay.sentences)) > 1:
        text = f"You tell the reader where your facts come from, with {listed(named)}."
        yield Remark("evidence", text, True)


def _support(essay: Analysis) -> Iterator[Remark]:
    body = (each for each in essay.sentences if each.part in ("evidence", "claim", None))
    own = essay.fullest(each for each in essay.praisable(body) if not each.has(cues.OTHER_SIDE))
    own = [each for each in own if each.words[0] != "if"]
    if essay.has_source:  # There, a fact may be the text's.
        own = [each for each in own if not (each.has(cues.FIGURE) or '"' in each.plain)]
        own = [each for each in own if not (each.has(cues.ATTRIBUTION) or each.has(cues.NAME))]
    full = [each for each in own if len(essay.own_terms(each)) >= _FULL_EXAMPLE]
    exact = [
        each
        for each in full
        if len(cues.FIGURE.findall(each.plain)) > 1
        or each.has(cues.STATISTIC)
        or each.has(cues.CAPITALISED)
    ]
    lived = [each for each in own if "if" not in each.words and '"' not in each.plain]
    kinds = (
        (cues.OWN_LIFE, lived, "You draw on your own life to make a point:"),
        (cues.FIGURE, exact, "You give the reader something exact to weigh:"),
        (cues.OPENS_EXAMPLE, full, "This example makes your point easy to picture:"),
    )
    for cue, sentences, text in kinds:
        if quote := essay.quote(each for each in sentences if each.has(cue)):
            yield Remark("evidence", f"{text} {quote}", True)
            return


def _answered_objection(essay: Analysis) -> Iterator[Remark]:
    answered = (
        sentence
        for sentence, following in pairwise(essay.sentences)
        if sentence.part in ("counterclaim", "rebuttal") and sentence.has(cues.OTHER_SIDE)
        if following.part == "rebuttal" or following.has(cues.REPLY) or sentence.has(cues.REPLY)
    )
    if essay.genre is Genre.ARGUMENT and (quote := essay.quote(essay.praisable(answered))):
        text = f"You bring up the other side, and go on to answer it: {quote}"
        yield Remark("other side", text, True, lowest=LOW)


def _reason(essay: Analysis) -> Iterator[Remark]:
    reasons = (
        sentence
        for sentence in essay.having(cues.CAUSE)
        if len(sentence.words) <= _PLAIN and sentence.words.count("because") < 2
        if sentence in essay.claims and not sentence.has(cues.FIGURE) and not sentence.mistakes
        if "because" not in sentence.words[:3]
        if sentence.text[0].isupper() and not sentence.words[0].endswith("ing")
        if not (sentence.has(cues.OTHER_SIDE) or sentence.has(cues.LEANS_BACK))
    )
    if quote := essay.quote(essay.fullest(essay.praisable(reasons))):
        yield Remark("ideas", f"You give a reason for your point: {quote}", True, LOW)


def _signposts(essay: Analysis) -> Iterator[Remark]:
    firsts = [b for a, b in pairwise(essay.sentences) if a.paragraph != b.paragraph]
    firsts = [each for each in firsts if not essay.is_empty(each)]
    if len(signposts := essay.phrases(cues.POINT, firsts)) > 1:
        text = f"You guide the reader from point to point, with {listed(signposts)}."
        yield Remark("organisation", text, True, lowest=LOW)
