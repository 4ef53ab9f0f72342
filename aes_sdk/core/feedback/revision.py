"""Compares two drafts: what the student did, what it changed, and what to do next."""

from collections.abc import Iterator
from dataclasses import replace

from aes_sdk.core.feedback import amend, cues
from aes_sdk.core.feedback.criteria import marks_of
from aes_sdk.core.feedback.edits import Edits
from aes_sdk.core.feedback.factors import CONTENT
from aes_sdk.core.feedback.language_remarks import correcting
from aes_sdk.core.feedback.sentences import Sentence, closed, quoted, sentences_of
from aes_sdk.core.feedback.types import OVERALL, Comparison, Factors, Feedback, Span
from aes_sdk.core.result import FrozenDict
from aes_sdk.core.scale import span

_NOISE = 0.05  # Of a scale. Edits that change nothing of substance move a raw score by less.
_LONGER = 1.05  # Times the words.
_NEW = 0.6  # The share of a passage that must be new for it to count as added.
_FEWEST_NEW_TERMS, _MOST_GENERAL = 2, 0.5  # Of a sentence that adds something.
_DETAILS = (cues.FIGURE, cues.OWN_LIFE, cues.OPENS_EXAMPLE)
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
    step = ["Next step:", after.next_steps[0]] if after.next_steps else []
    return replace(comparison, comment=" ".join([*noticed, *step]))


def changes(before: Feedback, after: Feedback) -> tuple[Comparison, list[str]]:
    """The comparison without its comment, and what to tell the student of the work done."""
    results = before.result, after.result
    if any(result.concerns or result.score is None for result in results):
        return Comparison(before=before, after=after), []
    edits = Edits(before, after)
    mended, new_mistakes = tuple(edits.mended()), tuple(edits.new_mistakes())
    if edits.only_correct() and len(new_mistakes) <= len(mended):
        after = _no_lower(after, before)
    written = [each for each in edits.new_sentences if edits.new_share(each.start, each.end) > _NEW]
    saying = _saying_something(written, edits.old_sentences, after)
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
    if new.graded or (new.score, new.raw) >= (old.score, old.raw):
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


def _saying_something(new: list[Sentence], old: list[Sentence], after: Feedback) -> list[Sentence]:
    """The new sentences that add to the subject. None if most of what is new does not."""
    known = set[str]().union(*(sentence.stems for sentence in old)) - cues.GENERAL
    saying = [
        sentence
        for sentence in new
        if sentence.counts and len(sentence.stems - known - cues.GENERAL) >= _FEWEST_NEW_TERMS
        if len(sentence.stems & cues.GENERAL) < _MOST_GENERAL * len(sentence.stems)
        if sentence.stems & known or any(map(sentence.has, _DETAILS))
        if not any(start < sentence.end and sentence.start < end for _, start, end in after.empty)
    ]
    is_exact = any(each.has(cues.FIGURE) or each.has(cues.OWN_LIFE) for each in saying)
    return saying if is_exact or 2 * len(saying) >= len(new) else []


def _added(
    before: Feedback, after: Feedback, new: list[Sentence], saying: list[Sentence]
) -> tuple[Span, ...]:
    """The new key points, and the parts in new sentences whose words bear them out."""
    had = {point.text for point in before.points if point.made}
    added = {point.span for point in after.points if point.span and point.text not in had}
    kinds = {part.kind for part in before.parts}
    for part in after.parts:
        within = [each for each in new if part.start < each.end and each.start < part.end]
        if part.kind in _FIRST:
            is_borne_out = part.kind not in kinds and any(map(_is_first, within))
        else:
            is_borne_out = bool(within) and (
                len(saying) > 1 or any(each in saying and _is_support(each) for each in within)
            )
        if is_borne_out:
            start, end = max(part.start, within[0].start), min(part.end, within[-1].end)
            added.add(Span(part.kind, start, end))
    return tuple(sorted(added, key=lambda span: (span.start, span.end, span.kind)))


def _is_first(sentence: Sentence) -> bool:
    """Whether it has the words of its part, which is one that an essay needs once."""
    return sentence.part in _FIRST and any(map(sentence.has, _FIRST[sentence.part][1]))


def _is_support(sentence: Sentence) -> bool:
    signs = (*_DETAILS, cues.QUOTATION, cues.CAUSE, cues.POINT, cues.EXAMPLE, cues.REPLY)
    return any(map(sentence.has, signs))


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
        elif first := next((each for each in within if _is_first(each) and kind in _FIRST), None):
            said[first.start] = f"{_FIRST[kind][0]} {closed(first.quote)}"
        elif kind == "claim" and within and within[0].start in {each.start for each in new}:
            said[within[0].start] = f"You have added a new point: {closed(within[0].quote)}"
    # A quotation may be the source's words, which are not the student's to be praised for.
    own = [each for each in saying if each.is_whole and not each.has(cues.QUOTATION) and may_praise]
    if best := next((each for each in own if any(map(each.has, _DETAILS))), None):
        said.setdefault(best.start, f"You have added a specific detail: {closed(best.quote)}")
    elif best := next((each for each in own if each.has(cues.CAUSE)), None):
        said.setdefault(best.start, f"You have added a reason: {closed(best.quote)}")
    elif own and not said and comparison.added:
        said[own[0].start] = f"You have added support, such as {closed(own[0].quote)}"
    yield from list(said.values())[:2]
    if new and not said:
        where = f", such as {closed(shown[0].quote)}" if shown else "."
        yield (
            f"This draft has new wording{where} Check that each new sentence gives a fact, an "
            "example or a reason, and cut any that does not."
        )


def _on_language(comparison: Comparison, edits: Edits) -> Iterator[str]:
    before, mended = comparison.before, comparison.mended
    if mended:
        shown = max(
            mended, key=lambda mistake: (mistake.kind == "spelling", mistake.end - mistake.start)
        )
        example = closed(quoted(before.text[shown.start : shown.end]))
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
