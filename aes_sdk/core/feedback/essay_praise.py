"""What an argument, an explanation or an analysis does well.

A part that the model has found is named only if the sentence's own words bear it out.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.analysis import Analysis, Genre
from aes_sdk.core.feedback.sentences import listed, quoted
from aes_sdk.core.feedback.types import HIGH, LOW, Remark

_OPENING = 3  # Sentences.
_FULL_EXAMPLE = 5  # Terms of the student's own.
_PLAIN_REASON = 28  # Words.


def essay_praise(essay: Analysis) -> Iterator[Remark]:
    """The most telling first."""
    yield from _position(essay) if essay.genre is Genre.ARGUMENT else _main_idea(essay)
    yield from _reading(essay) if essay.has_source else _support(essay)
    yield from _answered_objection(essay)
    yield from _reason(essay)
    yield from _signposts(essay)
    on_topic = (each for each in essay.sentences if essay.is_on_topic(each))
    own = [each for each in (*essay.claims, *on_topic) if not each.has(cues.OTHER_SIDE)]
    # A fact from a text that is not at hand may be copied.
    own = [each for each in own if '"' not in each.plain and not each.has(cues.FIGURE)]
    if quote := essay.quote(essay.promising(own)):
        yield Remark("ideas", f"You have an idea here to build on: {quote}", True, highest=HIGH)


def _position(essay: Analysis) -> Iterator[Remark]:
    """The sentence that takes a side: where the model finds one, or else early or late."""
    found = [each for each in essay.sentences if each.part == "position"]
    views = [s for s in essay.having(cues.VIEW) if s.index < _OPENING or s.part == "conclusion"]
    taking = [
        sentence
        for sentence in sorted({*found, *views}, key=lambda each: each.index)
        if sentence.has(cues.VIEW) or sentence.has(cues.VERDICT)
        if not (sentence.has(cues.UNDECIDED) or sentence.has(cues.OTHER_SIDE))
        if essay.is_on_topic(sentence)
        if not (sentence.has(cues.QUOTATION) or sentence.has(cues.LEANS_BACK))
        # Taking a side is worth noticing even in a sentence with mistakes.
        if essay.is_presentable(replace(sentence, mistakes=0))
    ]
    if quote := essay.quote(taking):
        yield Remark("position", f"You take a clear position: {quote}", True, lowest=LOW)
        yield Remark("position", f"You tell the reader what you think: {quote}", True, highest=LOW)


def _main_idea(essay: Analysis) -> Iterator[Remark]:
    opening = (
        sentence
        for sentence in essay.sentences
        if sentence.part == "position" and sentence.index < 2 * _OPENING
        if essay.is_on_topic(sentence) and not sentence.has(cues.UNDECIDED)
        if not (sentence.has(cues.QUOTATION) or sentence.has(cues.LEANS_BACK))
    )
    if quote := essay.quote(essay.praisable(opening, fewest_terms=2)):
        yield Remark("main idea", f"You state your main idea early: {quote}", True, lowest=LOW)


def _reading(essay: Analysis) -> Iterator[Remark]:
    """Evidence from a text. Where the text is not at hand, what is unattributed may be copied."""
    own = essay.praisable(essay.sentences)
    after = {b for a, b in pairwise(essay.sentences) if a.has(cues.QUOTATION)}
    explaining = [each for each in own if each in after and each.has(cues.INTERPRETATION)]
    if quote := essay.quote(essay.fullest(each for each in explaining if '"' not in each.plain)):
        text = f"You quote the text, and then explain it in your own words: {quote}"
        yield Remark("evidence", text, True)
    elif essay.task.sources and essay.having(cues.QUOTATION):
        # Its words are the source's, so the remark shows only how the student leads into them.
        lead_in = essay.having(cues.QUOTATION)[0].plain.partition('"')[0].strip(" ,:")
        if cues.ATTRIBUTION.search(lead_in) and len(lead_in.split()) <= 2 * _FULL_EXAMPLE:
            text = f"You quote the text as evidence, and lead into it with {quoted(lead_in)}."
            yield Remark("evidence", text, True)
    elif quote := essay.quote(s for s in own if s.has(cues.QUOTATION) and s.has(cues.ATTRIBUTION)):
        yield Remark("evidence", f"You back up a point by quoting the text: {quote}", True)
    elif quote := essay.quote(
        each for each in own if each.has(cues.FIGURE) and each.has(cues.ATTRIBUTION)
    ):
        yield Remark("evidence", f"You use an exact fact from your reading: {quote}", True)


def _support(essay: Analysis) -> Iterator[Remark]:
    body = (each for each in essay.sentences if each.part in ("evidence", "claim", None))
    own = essay.fullest(each for each in essay.praisable(body) if not each.has(cues.OTHER_SIDE))
    full = [each for each in own if len(essay.own_terms(each)) >= _FULL_EXAMPLE]
    exact = [
        each
        for each in full
        if len(cues.FIGURE.findall(each.plain)) > 1
        or each.has(cues.STATISTIC)
        or each.has(cues.NAME)
    ]
    kinds = (
        (cues.OWN_LIFE, own, "You bring in a real case from your own life:"),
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
        if len(sentence.words) <= _PLAIN_REASON and sentence.words.count("because") < 2
        if sentence.part not in ("conclusion", "counterclaim") and '"' not in sentence.plain
        if sentence.text[0].isupper() and not sentence.words[0].endswith("ing")
        if not (sentence.has(cues.OTHER_SIDE) or sentence.has(cues.LEANS_BACK))
    )
    if quote := essay.quote(essay.fullest(essay.praisable(reasons))):
        yield Remark("ideas", f"You give a reason that the reader can follow: {quote}", True)


def _signposts(essay: Analysis) -> Iterator[Remark]:
    firsts = [b for a, b in pairwise(essay.sentences) if a.paragraph != b.paragraph]
    found = (cues.POINT.match(each.plain) for each in firsts if each.counts)
    signposts = list(dict.fromkeys(quoted(match[0].rstrip(",")) for match in found if match))
    if len(signposts) >= 2:
        text = f"You guide the reader from point to point, with {listed(signposts[:3])}."
        yield Remark("organisation", text, True, lowest=LOW)
