"""What an argument, an explanation or an analysis does well."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.outline import Outline, stance
from aes_sdk.core.feedback.sentences import (
    Sentence,
    gist,
    listed,
    quotation_in,
    quote_first,
)
from aes_sdk.core.feedback.task import Genre
from aes_sdk.core.feedback.types import LOW, START, Remark

_ABOVE_NOTHING = 0.1  # Of the scale.
_FULL, _PLAIN, _LONG = 8, 25, 32  # Words.
_SCRAP = 35  # Characters of a quotation.
_REPLY = 3  # The sentences after an objection in which its answer is looked for.


def essay_praise(essay: Analysis) -> Iterator[Remark]:
    """The most telling first."""
    outline = Outline(essay)
    yield from _position(essay, outline.position)
    yield from source_praise(essay) if essay.has_source else ()
    yield from _support(essay)
    yield from _answered_objection(essay, outline)
    points = sorted(
        outline.points, key=lambda point: (len(point.claim.words) > _PLAIN, -point.size)
    )
    if quote := quote_first(_own_points(essay, (p.claim for p in points if len(p.support) > 1))):
        yield Remark("ideas", f"You make a point and go on to explain it: {quote}", True, LOW)
    claims = [point.claim for point in outline.points if not essay.is_empty(point.claim)]
    starts = [each for each in outline.openers or claims if not essay.is_empty(each)]
    if len(signposts := essay.phrases(cues.POINT, starts)) > 1:
        text = f"You guide the reader from point to point, with {listed(signposts)}."
        yield Remark("organisation", text, True, LOW)
    at = outline.position.index if outline.position else -1
    others = [each for each in essay.sentences if each.index != at]
    closing = [each for each in others if "conclusion" in each.parts and each.has(cues.VERDICT)]
    closing = [each for each in closing if essay.is_on_topic(each) and not each.has(cues.UNDECIDED)]
    if at >= 0 and (quote := quote_first(essay.praisable(closing, 0), cues.VERDICT)):
        yield Remark("organisation", f"Your ending comes back to your view: {quote}", True, LOW)
    points_made = essay.fullest(s for s in others if "claim" in s.parts or s.has(cues.CAUSE))
    if quote := quote_first(_own_points(essay, claims + points_made)):
        yield Remark(START, f"You make a relevant point here: {quote}", True, _ABOVE_NOTHING)


def _own_points(essay: Analysis, sentences: Iterable[Sentence]) -> list[Sentence]:
    """Where the source is not at hand, a plain statement may well be copied from it."""
    unfit = (cues.OTHER_SIDE, cues.LEANS_BACK, cues.THAT_IS_WHY)
    signs = (cues.VIEW, cues.VERDICT, cues.POINT, cues.SOURCE)
    may_be_copied = essay.has_source and not essay.task.sources
    return [
        sentence
        for sentence in essay.praisable(sentences, fewest_terms=2)
        if len(sentence.words) >= _FULL and not any(map(sentence.has, unfit))
        if not may_be_copied or any(map(sentence.has, signs))
    ]


def _position(essay: Analysis, position: Sentence | None) -> Iterator[Remark]:
    if not position:
        return
    quote = gist(position, cues.VIEW if position.has(cues.VIEW) else cues.VERDICT)
    if essay.genre is Genre.ARGUMENT:
        is_plain = stance(position) or position.has(cues.CAUSE)
        is_plain = is_plain and ("position" in position.parts or len(position.words) <= _PLAIN)
        why = ", and give a reason" if cues.CAUSE.search(quote) else ""
        if position.is_clear and is_plain and essay.is_on_topic(position):
            yield Remark("position", f"You take a clear position{why}: {quote}", True, LOW)
        if stance(position) or position.has(cues.CAUSE):
            yield Remark("position", f"You say where you stand{why}: {quote}", True)
    elif position.is_clear and len(position.words) <= _LONG and not essay.is_borrowed(position):
        when = "early" if position.index else "straight away"
        text = f"You give your main idea {when}: {quote}"
        yield Remark("main idea", text, True, _ABOVE_NOTHING)


def source_praise(essay: Analysis) -> Iterator[Remark]:
    """Evidence from a text. What is praised is the student's handling of it, not its words."""
    after = [b for a, b in pairwise(essay.sentences) if a.has(cues.QUOTATION) and a.counts]
    explaining = [each for each in after if each.has(cues.INTERPRETATION) and '"' not in each.plain]
    quoting = [each for each in essay.having(cues.QUOTATION) if each.counts and each.index]
    if quote := quote_first(essay.fullest(essay.praisable(explaining))):
        text = f"You quote the text, and then explain it in your own words: {quote}"
    elif quoting := [each for each in quoting if essay.is_borrowed(each) or not essay.task.sources]:
        best = max(
            quoting,
            key=lambda s: (
                s.has(cues.ATTRIBUTION),
                "…" not in (q := quotation_in(s)),
                len(q) > _SCRAP,
            ),
        )
        text = f"You back up your answer with the text's own words: {quotation_in(best)}"
    elif quote := quote_first(essay.details()[:1], cues.FIGURE):
        text = f"You draw on the text to make a point: {quote}"
    else:
        return
    yield Remark("evidence", text, True)


def _support(essay: Analysis) -> Iterator[Remark]:
    if named := essay.phrases(cues.NAMES_AUTHORITY, essay.sentences):
        yield Remark(
            "evidence", f"You say where your facts come from, with {listed(named[:2])}.", True
        )
    unfit = {"position", "counterclaim", "conclusion"}
    own = essay.fullest(
        each for each in essay.praisable(essay.sentences, 2) if '"' not in each.plain
    )
    own = [each for each in own if unfit.isdisjoint(each.parts) and not each.has(cues.OTHER_SIDE)]
    real = [each for each in own if "if" not in each.words and not each.has(cues.LEANS_BACK)]
    examples = [each for each in own if len(each.words) >= 2 * _FULL or each.has(cues.CAPITALISED)]
    examples = [each for each in examples if not each.has(cues.STUDIES)]
    lived = [each for each in real if each.has(cues.SELF) and len(each.words) > _FULL]
    kinds = (
        (cues.OWN_LIFE, lived, "You draw on your own life to make a point:"),
        (cues.OPENS_EXAMPLE, examples, "You back up a point with an example:"),
        (cues.STATISTIC, real, "You give the reader an exact figure to weigh:"),
        (cues.IMAGINED, own, "You help the reader to picture a case:"),
    )
    # In writing on a text, a figure is the text's, and "I" may be a role.
    for cue, sentences, text in kinds[1:2] if essay.has_source else kinds:
        if quote := quote_first((each for each in sentences if each.has(cue)), cue):
            yield Remark("evidence", f"{text} {quote}", True)
            return


def _answered_objection(essay: Analysis, outline: Outline) -> Iterator[Remark]:
    def is_answered(objection: Sentence) -> bool:
        near = essay.sentences[objection.index :][: _REPLY + 1]
        near = [each for each in near if each.paragraph == objection.paragraph]
        return any("rebuttal" in each.parts or each.has(cues.REPLY) for each in near)

    def is_raised(sentence: Sentence) -> bool:
        turns = any(each.has(cues.TURNS) for each in essay.sentences[sentence.index :][:2])
        return "counterclaim" in sentence.parts or (sentence in outline.openers and turns)

    raised = filter(is_raised, essay.having(cues.OTHER_SIDE))
    answered = essay.praisable(filter(is_answered, raised), fewest_terms=1)
    if essay.genre is Genre.ARGUMENT and (quote := quote_first(answered, cues.OTHER_SIDE)):
        text = f"You bring up the other side, and go on to answer it: {quote}"
        yield Remark("other side", text, True, lowest=LOW)
