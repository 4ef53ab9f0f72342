"""Compares two drafts: what the student did, what it changed, and what to do next."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from aes_sdk.core.feedback import amend, cues
from aes_sdk.core.feedback.comment import next_steps
from aes_sdk.core.feedback.criteria import marks_of, shown_parts
from aes_sdk.core.feedback.edits import Edits
from aes_sdk.core.feedback.factors import CONTENT
from aes_sdk.core.feedback.language_remarks import as_shown, correcting
from aes_sdk.core.feedback.sentences import Sentence, closed, quoted, sentences_of
from aes_sdk.core.feedback.types import OVERALL, Comparison, Factors, Feedback, Span
from aes_sdk.core.result import FrozenDict
from aes_sdk.core.scale import span

_NOISE = 0.05  # Of a scale. Edits that change nothing of substance move a raw score by less.
_LONGER = 1.05  # Times the words.
_NEW = 0.6  # The share of a passage that must be new for it to count as added.
_FEWEST_NEW_TERMS, _MOST_GENERAL = 2, 0.5  # Of a sentence that adds something.
_REWRITTEN = 0.3  # With less than this share of its words in common, a draft is a new piece.
_DETAILS = (cues.FIGURE, cues.OWN_LIFE, cues.OPENS_EXAMPLE, cues.SENSES)
_SUPPORT = (*_DETAILS, cues.QUOTATION, cues.CAUSE, cues.POINT, cues.CAPITALISED)
# The parts that an essay needs once: how to notice each, and the words that bear it out.
_FIRST = {
    "position": ("You now state your position:", (cues.VIEW, cues.VERDICT)),
    "counterclaim": ("You now bring in the other side:", (cues.OTHER_SIDE, cues.CONCESSION)),
    "conclusion": ("You have added an ending:", (cues.ENDING, cues.VIEW)),
}


def compare(before: Feedback, after: Feedback) -> Comparison:
    """From the feedback on two drafts, made on the same prompt and scale."""
    comparison, noticed = changes(before, after)
    after = comparison.after
    if not noticed:  # One of them has no comment of its own.
        return replace(comparison, comment="" if before.result.concerns else after.comment)
    steps = next_steps(after) if after.remarks and after.next_steps else after.next_steps
    step = ["Next step:", steps[0]] if steps else []
    return replace(comparison, comment=" ".join([*noticed, *step]))


def changes(before: Feedback, after: Feedback) -> tuple[Comparison, list[str]]:
    """The comparison without its comment, and what to tell the student of the work done."""
    results = before.result, after.result
    if any(result.concerns or result.score is None for result in results):
        return Comparison(before=before, after=after), []
    edits = Edits(before, after)
    if edits.kept_share < _REWRITTEN:
        change = FrozenDict(_moved(before, after))
        noticed = ["This draft is mostly new writing."] if after.remarks else []
        return Comparison(before=before, after=after, moved=change), noticed
    mended, new_mistakes = tuple(edits.mended()), tuple(edits.new_mistakes())
    if edits.only_correct() and len(new_mistakes) <= len(mended):
        after = _no_lower(after, before)
    written = [each for each in edits.new_sentences if edits.new_share(each.start, each.end) > _NEW]
    saying = _saying_something(written, edits, after)
    added, moved = _added(before, after, written, saying), _moved(before, after)
    is_longer = len(after.text.split()) > _LONGER * len(before.text.split())
    if is_longer and not (saying or added or after.result.graded):  # That is no gain.
        moved = {name: change for name, change in moved.items() if change < 0}
    comparison = Comparison(
        before=before,
        after=after,
        mended=mended,
        new_mistakes=new_mistakes,
        added=added,
        moved=FrozenDict(moved),
    )
    if after.result.needs_review and not after.remarks:
        return comparison, []
    noticed = [*_on_ideas(comparison, written, saying), *_on_language(comparison, edits)]
    return comparison, noticed or [_on_other_changes(edits)]


def _no_lower(after: Feedback, before: Feedback) -> Feedback:
    """Corrections move the model's score a little either way, which must not cost the student."""
    old, new = before.result, after.result
    assert old.raw is not None and new.raw is not None
    pairs = ((c, old.criteria[name]) for name, c in new.criteria.items() if name in old.criteria)
    dips = any(later.score < earlier.score for later, earlier in pairs)
    if new.graded or ((new.score, new.raw) >= (old.score, old.raw) and not dips):
        return after
    criteria = FrozenDict((name, replace(c, graded=False)) for name, c in old.criteria.items())
    kept = {name: getattr(old, name) for name in ("score", "raw", "interval", "label", "points")}
    after = amend.with_decision(after, replace(new, criteria=criteria, **kept))
    if not criteria:  # The one scale's levels may be on another scale than these results.
        placed = {
            name: c._replace(spans=after.criteria[name].spans)
            for name, c in before.criteria.items()
        }
        after = replace(after, criteria=FrozenDict(placed))
    if CONTENT not in (factors := after.factors):
        return after
    return replace(
        after, factors=Factors(factors | {CONTENT: factors[CONTENT] + old.raw - new.raw})
    )


def _saying_something(new: list[Sentence], edits: Edits, after: Feedback) -> list[Sentence]:
    """The new sentences with a detail or a reason, on the subject or within an old paragraph."""
    known = set[str]().union(*(each.stems for each in edits.old_sentences)) - cues.GENERAL
    tied = {s.paragraph for s in edits.new_sentences if s not in new or s.stems & known}
    return [
        sentence
        for sentence in new
        if sentence.counts and len(sentence.stems - known - cues.GENERAL) >= _FEWEST_NEW_TERMS
        if len(sentence.stems & cues.GENERAL) < _MOST_GENERAL * len(sentence.stems)
        if sentence.paragraph in tied and any(map(sentence.has, _SUPPORT))
        if not any(start < sentence.end and sentence.start < end for _, start, end in after.empty)
    ]


def _added(
    before: Feedback, after: Feedback, new: list[Sentence], saying: list[Sentence]
) -> tuple[Span, ...]:
    """The new key points, and the parts in new sentences whose words bear them out."""
    had = {point.text for point in before.points if point.made}
    added = {point.span for point in after.points if point.span and point.text not in had}
    kinds = {part.kind for part in before.parts}
    for part in shown_parts(after):
        within = [each for each in new if part.start < each.end and each.start < part.end]
        if part.kind in _FIRST:
            signs = _FIRST[part.kind][1] if part.kind not in kinds else ()
            is_borne_out = any(each.has(sign) for each in within for sign in signs)
        else:
            is_borne_out = any(each in saying for each in within)
        if is_borne_out:
            start, end = max(part.start, within[0].start), min(part.end, within[-1].end)
            added.add(Span(part.kind, start, end))
    # The model misses most objections, so one that is answered is also known by its words.
    if "counterclaim" not in kinds | {span.kind for span in added}:
        for sentence, following in pairwise([*new, *new[-1:]]):
            reply = [each for each in (sentence, following) if each.has(cues.TURNS)]
            if sentence.has(cues.OTHER_SIDE) and any(each in saying for each in reply):
                added.add(Span("counterclaim", sentence.start, sentence.end))
    return tuple(sorted(added, key=lambda span: (span.start, span.end, span.kind)))


def _moved(before: Feedback, after: Feedback) -> dict[str, float]:
    earlier, moved = {OVERALL: before.result, **marks_of(before.result)}, {}
    for name, new in {OVERALL: after.result, **marks_of(after.result)}.items():
        old = earlier.get(name)
        if old is None or old.scale != new.scale or old.score is None or new.score is None:
            continue
        change, shift = round(new.score - old.score, 9), (new.raw or 0) - (old.raw or 0)
        is_clear = change * shift > 0 and abs(shift) >= _NOISE * span(new.scale)
        if change and (is_clear or (old.graded and new.graded)):
            moved[name] = change
    return moved


def _on_ideas(comparison: Comparison, new: list[Sentence], saying: list[Sentence]) -> Iterator[str]:
    after, shown = comparison.after, [each for each in new if each.is_whole]
    may_praise = not after.result.needs_review
    said = {}  # By sentence, so that none is quoted twice.
    for kind, start, end in comparison.added if may_praise else ():
        within = [s for s in sentences_of(after) if s.start < end and start < s.end and s.is_whole]
        if kind == "point" and within:
            said[within[0].start] = f"You now make one more key point: {closed(within[0].quote)}"
        elif kind in _FIRST:
            for first in [s for s in within if any(map(s.has, _FIRST[kind][1]))][:1]:
                said[first.start] = f"{_FIRST[kind][0]} {closed(first.quote)}"
        elif kind == "claim" and within and within[0].start in {each.start for each in new}:
            said[within[0].start] = f"You have added a new point: {closed(within[0].quote)}"
    # A quotation may be the source's words, which are not the student's to be praised for.
    own = [each for each in saying if each.is_whole and not each.has(cues.QUOTATION) and may_praise]
    if best := next((each for each in own if any(map(each.has, _DETAILS))), None):
        said.setdefault(best.start, f"You have added a specific detail: {closed(best.quote)}")
    elif best := next((each for each in own if each.has(cues.CAUSE)), None):
        said.setdefault(best.start, f"You have added a reason: {closed(best.quote)}")
    yield from list(said.values())[:2]
    if new and not said:
        where = f", such as {closed(shown[0].quote)}" if shown else "."
        yield (
            f"This draft has new wording{where} Check that each new sentence tells the reader "
            "something exact, and cut any that does not."
        )


def _on_language(comparison: Comparison, edits: Edits) -> Iterator[str]:
    before, mended = comparison.before, comparison.mended
    if mended:
        shown = max(
            mended, key=lambda mistake: (mistake.kind == "spelling", mistake.end - mistake.start)
        )
        written, right = as_shown(before.text, shown)
        now = f" (now {quoted(right)})" if right and right in comparison.after.text else ""
        example = closed(quoted(written) + now)
        many = f"{len(mended)} mistakes, such as" if len(mended) > 1 else "a mistake:"
        yield f"You have corrected {many} {example}"
    slips = (mistake for mistake in comparison.new_mistakes if mistake.sure and mistake.suggestion)
    if slip := next(slips, None):
        change = closed(correcting(comparison.after.text, slip))
        yield f"Proofread your new wording too: change {change}"
    old, new = ({s.paragraph for s in each} for each in (edits.old_sentences, edits.new_sentences))
    if len(old) == 1 < len(new) and not edits.edits:
        yield f"You have divided your writing into {len(new)} paragraphs."


def _on_other_changes(edits: Edits) -> str:
    old, new = (
        [" ".join(s.text.split()) for s in each]
        for each in (edits.old_sentences, edits.new_sentences)
    )
    if old == new:
        return "This draft has the same words as the one before it."
    if len(new) < len(old) and set(new) <= set(old):
        return "You have cut some sentences since the last draft."
    if not edits.edits:
        return "You have moved or repeated some sentences, and added nothing new."
    return "You have made small changes to the wording since the last draft."
