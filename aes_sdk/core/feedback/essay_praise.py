"""What an argument, an explanation or an analysis does well."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.outline import Outline, stance
from aes_sdk.core.feedback.sentences import Sentence, listed, quotation_in, quote_first
from aes_sdk.core.feedback.task import Genre
from aes_sdk.core.feedback.types import LOW, START, Remark

_ABOVE_NOTHING = 0.1  # Of the scale.
_FULL, _PLAIN = 8, 25  # Words.
_REPLY = 3  # The sentences after an objection in which its answer is looked for.


def essay_praise(essay: Analysis) -> Iterator[Remark]:
    """The most telling first."""
    outline = Outline(essay)
    yield from _position(essay, outline.position)
    yield from source_praise(essay) if essay.has_source else _support(essay)
    yield from _answered_objection(essay, outline)
    claims = [point.claim for point in outline.points if not essay.is_empty(point.claim)]
    starts = [each for each in outline.openers or claims if not essay.is_empty(each)]
    if len(signposts := essay.phrases(cues.POINT, starts)) > 1:
        text = f"You guide the reader from point to point, with {listed(signposts)}."
        yield Remark("organisation", text, True, LOW)
    points = sorted(outline.points, key=lambda point: -point.size)
    if quote := quote_first(_own_points(essay, (p.claim for p in points if len(p.support) > 1))):
        yield Remark("ideas", f"You make a point and go on to explain it: {quote}", True, LOW)
    reasons = [each for each in essay.sentences if each.has(cues.CAUSE) or "claim" in each.parts]
    reasons = _own_points(essay, filter(essay.is_on_topic, claims + essay.fullest(reasons)))
    if quote := quote_first(reasons):
        yield Remark(START, f"You make a relevant point here: {quote}", True, _ABOVE_NOTHING)
    if len(links := essay.phrases(cues.TIME, essay.sentences)) > 1 and not essay.has_source:
        yield Remark(START, f"You show the order of your ideas, with {listed(links)}.", True, LOW)


def _own_points(essay: Analysis, sentences: Iterable[Sentence]) -> list[Sentence]:
    """Where the source is not at hand, a plain statement may well be copied from it."""
    unfit, signs = (
        (cues.OTHER_SIDE, cues.LEANS_BACK),
        (cues.VIEW, cues.VERDICT, cues.POINT, cues.SOURCE),
    )
    may_be_copied = essay.has_source and not essay.task.sources
    return [
        sentence
        for sentence in essay.praisable(sentences, fewest_terms=2)
        if len(sentence.words) >= _FULL and not any(map(sentence.has, unfit))
        if not may_be_copied or any(map(sentence.has, signs))
    ]


def _position(essay: Analysis, position: Sentence | None) -> Iterator[Remark]:
    if not (position and (quote := quote_first([position]))):
        return
    if essay.genre is Genre.ARGUMENT:
        is_plain = stance(position) or position.has(cues.CAUSE)
        is_plain = is_plain and ("position" in position.parts or len(position.words) <= _PLAIN)
        if position.is_clear and is_plain and essay.is_on_topic(position):
            yield Remark("position", f"You take a clear position: {quote}", True, lowest=LOW)
        yield Remark("position", f"You tell the reader what you think: {quote}", True)
    elif position.is_clear and not essay.is_borrowed(position):
        when = "early" if position.index else "straight away"
        text = f"You give your main idea {when}: {quote}"
        yield Remark("main idea", text, True, _ABOVE_NOTHING)


def source_praise(essay: Analysis) -> Iterator[Remark]:
    """Evidence from a text. What is praised is the student's handling of it, not its words."""
    after = [b for a, b in pairwise(essay.sentences) if a.has(cues.QUOTATION) and a.counts]
    explaining = [each for each in after if each.has(cues.INTERPRETATION) and '"' not in each.plain]
    quoting = [each for each in essay.having(cues.QUOTATION) if each.counts and each.index]
    lead_ins = essay.phrases(cues.NAMES_SOURCE, essay.sentences)
    if quote := quote_first(essay.fullest(essay.praisable(explaining))):
        text = f"You quote the text, and then explain it in your own words: {quote}"
    elif quote := quote_first(
        essay.praisable(s for s in quoting if s.has(cues.SAYS_WHAT_IT_SHOWS))
    ):
        text = f"You quote the text, and say what it shows: {quote}"
    elif named := essay.phrases(cues.NAMES_SOURCE, quoting):
        text = f"You quote the text as evidence, and lead into it with {listed(named[:2])}."
    elif quoting and not essay.task.sources:
        text = f"You choose a quotation from the text as evidence: {quotation_in(quoting[0])}"
    elif len(lead_ins) > 1:
        text = f"You tell the reader where your facts come from, with {listed(lead_ins)}."
    else:
        return
    yield Remark("evidence", text, True)


def _support(essay: Analysis) -> Iterator[Remark]:
    unfit = {"position", "counterclaim", "conclusion"}
    own = essay.fullest(each for each in essay.praisable(essay.sentences) if '"' not in each.plain)
    own = [each for each in own if unfit.isdisjoint(each.parts) and not each.has(cues.OTHER_SIDE)]
    real = [each for each in own if "if" not in each.words and not each.has(cues.LEANS_BACK)]
    examples = [each for each in own if each.has(cues.OPENS_EXAMPLE) and not each.has(cues.STUDIES)]
    examples = [each for each in examples if len(each.words) >= 2 * _FULL]
    kinds = (
        (
            cues.OWN_LIFE,
            [each for each in real if each.has(cues.SELF) and len(each.words) > _FULL],
            "You draw on your own life to make a point:",
        ),
        (cues.STATISTIC, real, "You give the reader an exact figure to weigh:"),
        (cues.CAPITALISED, examples, "You back up a point with a specific example:"),
        (cues.IMAGINED, own, "You help the reader to picture a case:"),
    )
    for cue, sentences, text in kinds:
        if quote := quote_first(each for each in sentences if each.has(cue)):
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
    if essay.genre is Genre.ARGUMENT and (quote := quote_first(answered)):
        text = f"You bring up the other side, and go on to answer it: {quote}"
        yield Remark("other side", text, True, lowest=LOW)
