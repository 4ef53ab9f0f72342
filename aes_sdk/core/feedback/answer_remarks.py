"""What can be said of key points, of a short answer and of a summary."""

import math
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.points import Match, rarity
from aes_sdk.core.feedback.sentences import (
    MOST_QUOTED,
    closed,
    listed,
    quoted,
    sentences_in,
)
from aes_sdk.core.feedback.task import Genre
from aes_sdk.core.feedback.types import HIGH, LOW, Feedback, Remark
from aes_sdk.core.flags import Flag
from aes_sdk.core.text.spelling import dictionary, sound
from aes_sdk.core.text.terms import meaning
from aes_sdk.core.text.words import FUNCTION_WORDS, words

_FULL, _MOSTLY = 1.0, 0.5
_SURELY_MADE, _SURELY_ABSENT = 0.6, 0.3  # Shares of a point's weight.
_FRAGMENT, _ONE_STATEMENT = 5, 25  # Words.
_UNUSED = 0.1  # What a word counts for that no graded answer has, beside the share that have it.
_TELLING = 3.8  # The rarity of a word that points to one place in a text.
_NAME = 2  # How much better a hint the name of a thing is.
_WIDELY_USED, _CENTRAL = 0.15, 3  # A share of the graded essays, or with none, uses in the source.


def point_remarks(answer: Analysis) -> Iterator[Remark]:
    """On the teacher's key points or model answer, in any kind of writing."""
    matches = sorted(answer.matches, key=lambda match: -match.share)
    made = [match for match in matches if match.is_made and match.share >= _SURELY_MADE]
    turned = [m.sentence for m in matches if m.is_reversed and m.share >= _SURELY_MADE]
    turned = [sentence for sentence in turned if len(sentence.words) <= _ONE_STATEMENT]
    own = [m.sentence for m in made if not answer.is_copied(m.sentence)]
    own = [each for each in own if each not in turned]
    # Among several sentences, one without a stop is a heading.
    own = [each for each in own if each.plain[-1] in ".!" or len(answer.sentences) < 3]
    if quote := answer.quote(own):
        if not isinstance(answer.task.answer, str) and len(made) > 1:
            count = "every key point" if len(made) == len(matches) else "several key points"
            yield Remark("points", f"You make {count}, such as this one: {quote}", True, LOW)
        else:
            yield Remark("points", f"You have a key idea here: {quote}", True, LOW)
    near = (
        m for m in matches if m.share >= _SURELY_ABSENT and not (m.is_reversed or made or turned)
    )
    if quote := answer.quote(m.sentence for m in near if not answer.is_copied(m.sentence)):
        yield Remark("points", f"This is on the right track: {quote}", True, _FULL)
    opening = {*words(" ".join(answer.task.points))[:1], *answer.words[:1]}
    if quote := answer.quote(answer.sentences[:1] if opening == {"yes", "no"} else turned):
        text = f"Think again about whether this is so, and check it against your notes: {quote}"
        yield Remark("points", text, highest=HIGH)
    unmade = [match for match in answer.matches if not match.is_made]
    yield from _missing_point(answer, unmade)
    if unmade and (hint := _hint(answer)):
        question = _question(answer) if answer.genre is Genre.ANSWER else None
        text = f"Go back to the question: {question} {hint}" if question else hint
        yield Remark("points", text, highest=_FULL)


def _missing_point(answer: Analysis, unmade: list[Match]) -> Iterator[Remark]:
    """Name only one, and none that is most of the answer. It may have been made in other words."""
    is_listed = isinstance(answer.task.answer, tuple) and len(answer.matches) > 1
    most = MOST_QUOTED if is_listed else min(len(answer.task.answer_words) // 2, MOST_QUOTED)
    short = [match for match in unmade if len(words(match.point)) <= most]
    if not is_listed:
        short = [match for match in short if _is_statement(match.point)]
    if match := min(short, key=lambda match: match.share >= _SURELY_ABSENT, default=None):
        point = closed(quoted(match.point))
        if match.share < _SURELY_ABSENT and is_listed:
            text = f"A full answer makes this point too: {point} Explain it in your own words."
            yield Remark("points", text, highest=HIGH)
        text = f"Make sure that this point comes across, in your own words: {point}"
        yield Remark("points", text, highest=_FULL)


def _is_statement(point: str) -> bool:
    """Whether a sentence of a model answer stands alone, and does not speak to the marker."""
    is_aside = cues.LEANS_BACK.search(point) or cues.MARKING.search(point) or point[0] in "[("
    return len(point.split()) > _FRAGMENT and point.endswith(".") and not is_aside


def _hint(answer: Analysis) -> str:
    if not (terms := _key_terms(answer)):
        return ""
    those = "those words" if len(terms) > 1 or " " in terms[0] else "that word"
    return (
        f"Think about {listed(list(map(quoted, terms)))}, and use {those} to explain your answer."
    )


def _key_terms(answer: Analysis) -> list[str]:
    """One or two of the teacher's terms that the answer lacks. They never give all of it away."""

    def is_name(phrase: str) -> bool:
        return " " in phrase or phrase.lower() in nouns

    def worth(phrase: str) -> float:
        word = [word for word in words(phrase) if meaning(word) not in said][-1]
        weight = _NAME if is_name(phrase) else 1
        return weight * rarity(word) ** 2 * math.sqrt(answer.task.share_of(word) + _UNUSED)

    nouns = set(words(" ".join(cues.NOUN.findall(" ".join(answer.task.points).lower()))))
    said = set(map(meaning, answer.words))
    lacking = {phrase.lower(): phrase for match in answer.matches for phrase in match.lacking}
    new = [text for text in lacking.values() if {*map(meaning, words(text))} - said]
    new = [text for text in new if all(word in dictionary() for word in words(text))]
    new = [text for text in new if is_name(text) or answer.task.share_of(text) >= _WIDELY_USED]
    new = [text for text in new if not text.endswith("ing")]
    chosen: list[str] = []
    for phrase in sorted(new, key=worth, reverse=True):
        size, allowed = len(words(" ".join([*chosen, phrase]))), len(answer.task.answer_words) // 2
        is_fresh = {*map(meaning, words(phrase))}.isdisjoint(map(meaning, words(" ".join(chosen))))
        if is_fresh and size <= allowed and len(chosen) < 2:
            chosen.append(phrase)
    return chosen


def answer_remarks(answer: Analysis) -> Iterator[Remark]:
    """On a short answer, where the key points leave something to say."""
    reasons = answer.having(cues.CAUSE)
    if not answer.matches and (quote := answer.quote(answer.praisable(reasons))):
        yield Remark("ideas", f"You give a reason for your answer: {quote}", True, LOW)
    if not answer.matches and (
        quote := answer.quote(answer.praisable(answer.having(cues.FIGURE), fewest_terms=2))
    ):
        yield Remark("evidence", f"You use an exact detail: {quote}", True, LOW)
    fullest = answer.fullest(each for each in answer.sentences if each.stems)
    fullest.sort(key=lambda each: each.has(cues.ATTRIBUTION))
    quote = answer.quote(fullest, again=True)
    if question := _question(answer):
        said = f"You wrote {quote} " if quote else ""
        text = f"{said}Read the question again: {question} Answer just what it asks, and say why."
        yield Remark("ideas", text, highest=LOW)
    if len(answer.words) <= _FRAGMENT:
        ask = "Make it a full sentence that uses the question's words, and add how you know."
    elif answer.having(cues.QUOTATION):
        ask = "Add a sentence in your own words on how your quotation supports your answer."
    elif answer.has_source:
        ask = "Add one exact detail from the text, and explain how it supports your answer."
    elif len(answer.matches) > 1 and all(match.is_made for match in answer.matches):
        ask = "Think of another case where the same idea applies, and explain that one too."
    elif not (reasons or "because" in answer.words):
        ask = "Add one more sentence that says why this is so, or how you know."
    else:
        ask = "Add one more exact detail or example that shows it."
    which = "this" if len(answer.sentences) == 1 else "one of your points, such as this one"
    yield Remark("ideas", f"Go further with {which}: {quote} {ask}" if quote else ask)


def _question(answer: Analysis) -> str | None:
    """The sentences of the assignment that ask for something, if they are short."""
    asking = " ".join(each.plain for each in answer.task.asked if each.has(cues.ASKS))
    return closed(quoted(asking)) if _FRAGMENT < len(asking.split()) <= MOST_QUOTED else None


def copying_remarks(feedback: Feedback) -> Iterator[Remark]:
    """On words of the source that stand without quotation marks, in any kind of writing."""
    spans = [span for span in feedback.ignored if span.kind == "source"]
    copied = [each for _, start, end in spans for each in sentences_in(feedback.text[start:end])]
    if copied:
        shown = max(copied, key=lambda each: each.is_whole and len(each.words) > 2 * _FRAGMENT)
        much = "Much" if Flag.COPIED_SOURCE in feedback.result.flags else "Some"
        text = (
            f"{much} of your wording is taken from the text, such as {closed(shown.quote)} Cover "
            "the text and say the idea in your own words. Where you need its exact words, put them "
            "in quotation marks."
        )
        yield Remark("own words", text)


def fact_remarks(essay: Analysis) -> Iterator[Remark]:
    """Where the essay may say the opposite of its source."""
    if Flag.CONTRADICTION in essay.feedback.result.flags and essay.task.sources:
        read = {stem for sentence in essay.task.read for stem in sentence.stems}
        closest = sorted(essay.sentences, key=lambda each: -len(each.stems & read))
        start = f", starting with {quote}" if (quote := essay.quote(closest)) else "."
        text = f"Put the text beside your answer, and check that each fact is what it says{start}"
        yield Remark("ideas", text, highest=HIGH)


def summary_remarks(summary: Analysis) -> Iterator[Remark]:
    """On a summary: its own words, opinions, and what it leaves out."""
    read = {stem for sentence in summary.task.read for stem in sentence.stems}
    own = [each for each in summary.praisable(summary.sentences) if '"' not in each.plain]
    own = [each for each in own if len(summary.own_terms(each) & read) >= 2 or not read]
    if quote := summary.quote(summary.fullest(own)):
        how = "in your own words" if read else "briefly"
        yield Remark("ideas", f"You put an idea from the text {how}: {quote}", True)
    if quote := summary.quote(each for each in summary.having(cues.VIEW) if '"' not in each.plain):
        text = (
            f"A summary keeps to what the author says, so take your own view out of this: {quote}"
        )
        yield Remark("ideas", text)
    if summary.cited_share() > _MOSTLY:
        quote = summary.quote(summary.having(cues.QUOTATION), again=True)
        text = (
            f"Much of your summary is in the text's words{f', as here: {quote}' if quote else '.'}"
        )
        yield Remark(
            "own words", f"{text} Keep one short quotation, and say the rest your own way."
        )
    if len(left_out := _left_out(summary)) > 1:
        text = (
            f"The text also speaks of {listed(list(map(quoted, left_out)))}. Reread those parts, "
            "and add what helps to answer the task, in your own words."
        )
        yield Remark("points", text, highest=HIGH)
    is_cited = summary.having(cues.ATTRIBUTION) or any('"' in s.plain for s in summary.sentences)
    quote = summary.quote(summary.fullest(summary.sentences), again=True)
    anchor = f": {quote}" if quote else "."
    if not is_cited and cues.ASKS_CITATION.search(summary.task.assignment):
        text = f"The task asks you to cite evidence, so back up this point{anchor}"
        yield Remark("evidence", f"{text} Quote a few words of the text that show it.")
    text = f"Make this point more exact{anchor} Add the one detail from the text that shows it best"
    yield Remark("ideas", f"{text}, in your own words.", highest=HIGH)
    text = (
        "To tighten your summary, cut any detail that a reader can follow the main ideas without."
    )
    yield Remark("ideas", text)


def _left_out(summary: Analysis) -> list[str]:
    """Things in the source that many graded summaries name, and this one does not."""
    said, task = set(map(meaning, summary.words)) | summary.task.meanings, summary.task
    written = sorted(word for word in set(summary.words) if word not in dictionary())
    uses = Counter(word for sentence in task.read for word in sentence.words)
    said |= set(map(sound, written))
    things = cues.NOUN.findall(" ".join(each.plain.lower() for each in task.read))
    weights = {}
    for thing in reversed(things):  # The first wording of each is kept.
        word = thing.split()[-1]
        share = task.share_of(word) if task.terms else _WIDELY_USED * uses[word] / _CENTRAL
        is_telling = share >= _WIDELY_USED and rarity(word) >= _TELLING
        if (
            is_telling
            and said.isdisjoint((meaning(word), sound(word.removesuffix("s"))))
            and not get_close_matches(word, written, 1, 0.6)
        ):
            name = thing if FUNCTION_WORDS.isdisjoint(thing.split()) else word
            weights[meaning(word)] = share * rarity(word) ** 2, name
    return [name for _, name in sorted(weights.values(), reverse=True)[:3]]
