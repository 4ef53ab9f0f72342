"""What can be said of the language, in any kind of writing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.mistake_types import Mistake
from aes_sdk.core.feedback.sentences import MOST_QUOTED, closed, listed, quoted
from aes_sdk.core.feedback.task import Genre
from aes_sdk.core.feedback.types import Feedback, Remark
from aes_sdk.core.text.spelling import dictionary

_CATCH_ALLS = ("wording", "punctuation")  # These rules have nothing to teach.
_SLIGHT = ("comma", "capital")  # These count half, as they are many and seldom hide the meaning.
_MOST_SPELLINGS, _MOST_TRIED = 3, 20
_REACH = 200  # Characters on each side of a mistake.
_JOINING = r"\s(?=(?:because|but|and (?:i|we|he|she|they|then))\s)"
_BEFORE_CLAUSE = re.compile(rf'(?<!Mr)(?<!Mrs)(?<!Dr)[.!?,;:]\s|["“”\n]|{_JOINING}')
_AFTER_CLAUSE = re.compile(rf'(?<!Mr)(?<!Mrs)(?<!Dr)[.!?,;:](?!\w)|["“”\n]|{_JOINING}')
_RUN_ON, _JOINS = 50, re.compile(r"\b(?:and|but|so|because|then)\b")
_OPENING_WORDS = 14
_SAME_OPENINGS, _SAME_OPENING_SHARE = 4, 0.35
_VAGUE, _VAGUE_USES, _VAGUE_SHARE = ("good", "bad", "things", "stuff", "really", "nice"), 5, 0.015


def correction(feedback: Feedback) -> Remark | None:
    """The most frequent kind of mistake, with the student's own example and the rule."""
    by_rule = defaultdict(list)
    for mistake in feedback.mistakes:
        by_rule[mistake.rule].append(mistake)
    weights = {rule: len(some) / (1 + (rule in _SLIGHT)) for rule, some in by_rule.items()}
    for rule in sorted(weights, key=lambda rule: -weights[rule]):
        sure = [mistake for mistake in by_rule[rule] if mistake.suggestion and mistake.sure]
        if rule == "capital":  # A symbol such as "cwnd" keeps its case.
            sure = [m for m in sure if feedback.text[m.start : m.end].lower() in dictionary()]
        if not sure or rule in _CATCH_ALLS or weights[rule] < 1:
            continue
        # A real word may be right elsewhere in the essay, so it is shown in its place.
        unknown = [m for m in sure if feedback.text[m.start : m.end].lower() not in dictionary()]
        if rule == "spelling" and unknown:
            changes = Counter(correcting(feedback.text, mistake) for mistake in unknown)
            shown = [change for change, _ in changes.most_common(_MOST_SPELLINGS)]
            return Remark("conventions", f"Check your spelling: change {listed(shown)}.")
        place, mistake = _clearest(feedback, sure[:_MOST_TRIED])
        text = f"In {quoted(place)}, change {closed(correcting(feedback.text, mistake))}"
        more = " Then look for the same thing elsewhere." if len(sure) > 1 else ""
        return Remark("conventions", f"{text} {mistake.explanation}{more}")
    return None


def as_shown(text: str, mistake: Mistake) -> tuple[str, str | None]:
    """What was written, and its correction. A stop or a comma comes with the word before it."""
    written, lead = text[mistake.start : mistake.end], ""
    if not written[:1].isalnum():
        lead = text[max(mistake.start - _REACH, 0) : mistake.start].rpartition(" ")[2]
    return lead + written, mistake.suggestion and lead + mistake.suggestion


def correcting(text: str, mistake: Mistake) -> str:
    """What to change to what, both in quotation marks."""
    written, suggestion = as_shown(text, mistake)
    return f"{quoted(written)} to {quoted(suggestion or '')}"


def _clearest(feedback: Feedback, mistakes: list[Mistake]) -> tuple[str, Mistake]:
    """The mistake whose clause is easiest to take in, and that clause."""
    ranked = []
    for mistake in mistakes:
        start, end = _clause(feedback.text, mistake)
        clause = feedback.text[start:end].strip()
        uses = clause.split().count(feedback.text[mistake.start : mistake.end])
        others = sum(start <= other.start < end for other in feedback.mistakes)
        size = len(clause.split())
        ranked.append(
            ((not 3 <= size <= MOST_QUOTED, uses > 1, 4 * others + size), clause, mistake)
        )
    return min(ranked, key=lambda each: each[0])[1:]


def _clause(text: str, mistake: Mistake) -> tuple[int, int]:
    """From the stop or joining word before a mistake to the one after it."""
    first, last = max(mistake.start - _REACH, 0), mistake.end + _REACH
    starts = [found.end() for found in _BEFORE_CLAUSE.finditer(text, first, mistake.start)]
    after = _AFTER_CLAUSE.search(text, mistake.end + 1, last)
    start = starts[-1] if starts else max(text.rfind(" ", 0, first + 1), 0)
    if text[mistake.end : mistake.end + 1] in '.!?,;:"”\n':
        return start, mistake.end
    cut = len(text) if last >= len(text) else max(text.rfind(" ", mistake.end, last), mistake.end)
    return start, after.start() if after else cut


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
