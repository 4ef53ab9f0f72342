"""What can be said of the language, in any kind of writing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.mistake_types import Mistake
from aes_sdk.core.feedback.sentences import closed, listed, quoted
from aes_sdk.core.feedback.task import Genre
from aes_sdk.core.feedback.types import Feedback, Remark
from aes_sdk.core.text.spelling import dictionary

_CATCH_ALLS = ("wording", "punctuation")  # These rules have nothing to teach.
_MOST_SPELLINGS, _CONTEXT = 3, 3  # Words.
_RUN_ON, _JOINS = 50, re.compile(r"\b(?:and|but|so|because|then)\b")
_OPENING_WORDS = 14
_SAME_OPENINGS, _SAME_OPENING_SHARE = 4, 0.35
_VAGUE, _VAGUE_USES, _VAGUE_SHARE = ("good", "bad", "things", "stuff", "really", "nice"), 5, 0.015
_WORD = re.compile(r"\S+")


def correction(feedback: Feedback) -> Remark | None:
    """The most frequent kind of mistake, with the student's own example and the rule."""
    by_rule = defaultdict(list)
    for mistake in feedback.mistakes:
        by_rule[mistake.rule].append(mistake)
    for rule, mistakes in sorted(by_rule.items(), key=lambda item: -len(item[1])):
        sure = [mistake for mistake in mistakes if mistake.suggestion and mistake.sure]
        if not sure or rule in _CATCH_ALLS:
            continue
        # A real word may be right elsewhere in the essay, so it is shown in its place.
        unknown = [m for m in sure if feedback.text[m.start : m.end].lower() not in dictionary()]
        if rule == "spelling" and unknown:
            changes = Counter(_change(feedback.text, mistake) for mistake in unknown)
            shown = [change for change, _ in changes.most_common(_MOST_SPELLINGS)]
            return Remark("conventions", f"Check your spelling: change {listed(shown)}.")
        mistake = sure[0]
        before, after = _context(feedback.text, mistake)
        written = quoted(before + feedback.text[mistake.start : mistake.end] + after)
        mended = closed(quoted(f"{before}{mistake.suggestion}{after}"))
        more = " Then look for the same thing elsewhere." if len(mistakes) > 2 else ""
        return Remark("conventions", f"Change {written} to {mended} {mistake.explanation}{more}")
    return None


def _change(text: str, mistake: Mistake) -> str:
    return f"{quoted(text[mistake.start : mistake.end])} to {quoted(mistake.suggestion or '')}"


def _context(text: str, mistake: Mistake) -> tuple[str, str]:
    """A few words on each side of a mistake, within its clause."""
    before = re.split(r"[.!?,;:\"“”\n]", text[max(mistake.start - 80, 0) : mistake.start])[-1]
    after = re.split(r"[.!?,;:\"“”\n]", text[mistake.end : mistake.end + 80])[0]
    starts = [word.start() for word in _WORD.finditer(before)][-_CONTEXT:]
    ends = [word.end() for word in islice(_WORD.finditer(after), _CONTEXT)]
    return before[min(starts, default=len(before)) :], after[: max(ends, default=0)]


def style_remarks(essay: Analysis) -> Iterator[Remark]:
    """Habits that are no mistakes, and that can be counted."""
    for sentence in sorted(essay.sentences, key=lambda each: -len(each.words))[:1]:
        is_built = any(sign in sentence.plain for sign in '";:') or not sentence.counts
        size = len(sentence.text.split())
        if size >= _RUN_ON and len(_JOINS.findall(sentence.plain)) >= 2 and not is_built:
            text = (
                f"The sentence that begins {quoted(sentence.text, _OPENING_WORDS)} runs on for "
                f"{size} words. Read it aloud, and end a sentence wherever one idea is complete."
            )
            yield Remark("sentences", text)
    if essay.genre is Genre.ANSWER or not essay.sentences:
        return
    [(word, uses)] = Counter(each.text.split()[0] for each in essay.sentences).most_common(1)
    is_habit = uses >= max(_SAME_OPENINGS, _SAME_OPENING_SHARE * len(essay.sentences))
    if is_habit and word.isalpha() and word not in ("The", "i"):
        text = f"You start {uses} sentences with {quoted(word)}. Start two of them in another way."
        yield Remark("style", text)
    counts = Counter(essay.words)
    word = max(_VAGUE, key=counts.__getitem__)
    is_habit = counts[word] >= max(_VAGUE_USES, _VAGUE_SHARE * len(essay.words))
    if is_habit and word not in essay.task.words:
        text = f"You use {quoted(word)} {counts[word]} times. Swap some of them for an exact word."
        yield Remark("style", text)
