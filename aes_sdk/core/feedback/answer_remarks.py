"""What can be said of key points, of a short answer and of a summary."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.analysis import Analysis, may_praise
from aes_sdk.core.feedback.points import Match, rarity
from aes_sdk.core.feedback.sentences import (
    MOST_QUOTED,
    closed,
    listed,
    quote_first,
    quoted,
    sentences_in,
)
from aes_sdk.core.feedback.types import HIGH, LOW, START, Feedback, Remark
from aes_sdk.core.flags import Flag
from aes_sdk.core.text.spelling import dictionary
from aes_sdk.core.text.terms import meaning
from aes_sdk.core.text.words import FUNCTION_WORDS, words

# No label before it, no formula in it, and no link to the sentence before.
_PLAIN_SENTENCE = re.compile(r"(?!Therefore|So |Thus|Then|However|Also)[A-Z][^:=\n]+\.")
_FULL, _MOSTLY = 1.0, 0.5
_SURELY_MADE, _SURELY_ABSENT = 0.6, 0.3  # Shares of a point's weight.
_FRAGMENT, _ONE_STATEMENT = 5, 30  # Words.
_UNUSED = 0.1  # What a word counts for that no graded answer has, beside the share that have it.
_TELLING = 3.5  # A word's rarity.
_OF_AN_IDEA = 2  # Central words.
_ABOVE_NOTHING = 0.2  # Of the scale.
_NAME = 2  # How much better a hint the name of a thing is.
_WIDELY_USED, _CENTRAL = 0.15, 3  # A share of the graded essays, or with none, uses in the source.


def point_remarks(answer: Analysis) -> Iterator[Remark]:
    """On the teacher's key points or model answer, in any kind of writing."""
    matches = sorted(answer.matches, key=lambda match: -match.share)
    made = [match for match in matches if match.is_made and match.share >= _SURELY_MADE]
    turned = [m.sentence for m in matches if m.is_reversed and m.share >= _SURELY_MADE]
    turned = [sentence for sentence in turned if len(sentence.words) <= _ONE_STATEMENT]
    # The "yes" or "disagree" that opens a model answer is no idea.
    ideas = [match for match in made if " " in match.point or len(matches) == 1]
    own = [m.sentence for m in ideas if not answer.is_copied(m.sentence)]
    own = [each for each in own if each not in turned]
    # Among several sentences, one without a stop is a heading.
    own = [each for each in own if each.plain[-1] in ".!" or len(answer.sentences) < 3]
    if quote := quote_first(own):
        if not isinstance(answer.task.answer, str) and len(made) > 1:
            count = "every key point" if len(made) == len(matches) else "several key points"
            yield Remark(
                "points", f"You make {count}, such as this one: {quote}", True, _ABOVE_NOTHING
            )
        else:
            yield Remark("points", f"You have a key idea here: {quote}", True, _ABOVE_NOTHING)
    opening = {*words(" ".join(answer.task.points))[:1], *answer.words[:1]}
    if quote := quote_first(answer.sentences[:1] if opening == {"yes", "no"} else turned):
        text = f"Think again about whether this is so, and check it against your notes: {quote}"
        yield Remark("points", text, highest=HIGH)
    unmade = [match for match in answer.matches if not match.is_made]
    yield from _missing_point(answer, unmade)
    if unmade and (hint := _hint(answer)):
        yield Remark("points", _said(answer) + hint, highest=LOW)
        yield Remark("points", hint, highest=_FULL)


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
        if said := _said(answer):
            text = (
                f"{said}Compare that with this idea: {point} Then answer again, in your own words."
            )
            yield Remark("points", text, highest=LOW)
        if is_listed or match.share < _SURELY_ABSENT:
            text = f"Make sure that this point comes across, in your own words: {point}"
            yield Remark("points", text, highest=_FULL)


def _is_statement(point: str) -> bool:
    """Whether a sentence of a model answer stands alone, and does not speak to the marker."""
    is_aside = cues.LEANS_BACK.search(point) or cues.MARKING.search(point)
    is_prose = sum(len(word) > 2 and word.isalpha() for word in words(point)) >= _FRAGMENT
    return is_prose and bool(_PLAIN_SENTENCE.fullmatch(point)) and not is_aside


def _said(answer: Analysis) -> str:
    """A sentence that quotes all of a short answer. Empty for a longer one."""
    is_short = 0 < len(answer.words) <= _ONE_STATEMENT and all(s.is_whole for s in answer.sentences)
    text = " ".join(sentence.text for sentence in answer.sentences)
    return f"You wrote {closed(quoted(text))} " if is_short else ""


def _hint(answer: Analysis) -> str:
    if not (terms := _key_terms(answer)):
        return ""
    those = "those words" if len(terms) > 1 or " " in terms[0] else "that word"
    return f"Think about {listed(list(map(quoted, terms)))}, and answer again with {those}."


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
    # A word on its own says little if it is a common one, or one of many.
    is_short = len(answer.task.answer_words) <= MOST_QUOTED // 2
    new = [text for text in new if " " in text or (is_short and rarity(text.lower()) >= _TELLING)]
    chosen: list[str] = []
    for phrase in sorted(new, key=worth, reverse=True):
        size, allowed = len(words(" ".join([*chosen, phrase]))), len(answer.task.answer_words) // 2
        is_fresh = {*map(meaning, words(phrase))}.isdisjoint(map(meaning, words(" ".join(chosen))))
        if is_fresh and size <= allowed and len(chosen) < 2:
            chosen.append(phrase)
    return chosen


def answer_remarks(answer: Analysis) -> Iterator[Remark]:
    """On a short answer, where the key points leave something to say."""
    reasons = answer.having(cues.GIVES_REASON)
    # Where there is a model answer, a reason that makes none of its points may be a wrong one.
    own = [each for each in reasons if "because" in each.words and not answer.matches]
    if praised := quote_first(answer.fullest(answer.praisable(own, fewest_terms=1))):
        yield Remark(START, f"You give a reason for your answer: {praised}", True, LOW)
    if question := _question(answer):
        text = (
            f"Read the question again: {question} Then give an exact answer, and say how you know."
        )
        yield Remark("ideas", _said(answer) + text, highest=LOW)
        text = f"Read the question again: {question} Check that you answer all of it exactly."
        yield Remark("ideas", _said(answer) + text, highest=_FULL)
    is_bare = not reasons and len(answer.words) <= _ONE_STATEMENT
    if len(answer.words) <= _FRAGMENT:
        ask = "Make it a full sentence that uses the question's words, and add how you know."
    elif answer.having(cues.QUOTATION):
        ask = "Add a sentence in your own words on how your quotation supports your answer."
    elif answer.has_source:
        ask = "Add one exact detail from the text, and explain how it supports your answer."
    elif is_bare:
        ask = "Add a sentence that says why this is so, or how you know."
    else:
        ask = "Add one exact detail or example, and say what it shows."
    fullest = answer.fullest(each for each in answer.sentences if not each.has(cues.QUOTATION))
    quote = quote_first(fullest)
    check = "Check your answer against the question and your notes."
    yield Remark("ideas", f"{_said(answer)}{check} {ask}", highest=LOW)
    # An answer that has all its marks needs no more, unless there is nothing else to say.
    is_praised = praised or any(each.is_praise for each in point_remarks(answer))
    is_done = is_praised and may_praise(answer.feedback) and not is_bare
    text = f"Take this further: {quote} {ask}" if quote else ask
    if len(answer.sentences) == 1:
        text = f"{'' if is_praised else _said(answer)}To go further, {ask[0].lower()}{ask[1:]}"
    yield Remark("ideas", text, highest=_FULL if is_done else 2)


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
    """Where the essay may say the opposite of its source or of the model answer."""
    if Flag.CONTRADICTION not in essay.feedback.result.flags:
        return
    if not essay.task.sources:  # The flag is often on a right answer in other words.
        text = "Check each statement against your notes, and make sure that it says what you mean."
        yield Remark("ideas", _said(essay) + text, lowest=LOW)
    else:
        text = "Put the text beside your answer, and check that each fact is what the text says."
        yield Remark("ideas", text)


def summary_remarks(summary: Analysis) -> Iterator[Remark]:
    """On a summary: its own words, opinions, and what it leaves out."""
    central = _central(summary)
    own = [each for each in summary.praisable(summary.sentences) if '"' not in each.plain]
    own = [each for each in own if not each.has(cues.LEANS_BACK) and not each.has(cues.VIEW)]
    worth = {each: len(central.keys() & map(meaning, each.words)) for each in own}
    own = [each for each in own if worth[each] >= _OF_AN_IDEA or not central]
    if quote := quote_first(sorted(own, key=lambda each: 2 * each.mistakes - worth[each])):
        how = "in your own words" if summary.task.read else "briefly"
        yield Remark("ideas", f"You put an idea from the text {how}: {quote}", True, _ABOVE_NOTHING)
    things = set(cues.NOUN.findall(" ".join(each.plain.lower() for each in summary.task.read)))
    named = {meaning(word): word for word in summary.words if word in things}
    if len(best := sorted(named.keys() & central, key=lambda term: (-central[term], term))) > 1:
        shown = listed([quoted(named[term]) for term in best[:2]])
        yield Remark(START, f"You pick out details from the text, such as {shown}.", True)
    if quote := quote_first(each for each in summary.having(cues.VIEW) if '"' not in each.plain):
        text = (
            f"A summary keeps to what the author says, so take your own view out of this: {quote}"
        )
        yield Remark("ideas", text)
    if summary.cited_share() > _MOSTLY:
        quote = quote_first(summary.having(cues.QUOTATION))
        text = (
            f"Much of your summary is in the text's words{f', as here: {quote}' if quote else '.'}"
        )
        yield Remark(
            "own words", f"{text} Keep one short quotation, and say the rest your own way."
        )
    if passage := _left_out(summary, central):
        text = f"Say more about this part of the text: {passage} Put it in your own words."
        yield Remark("points", text, highest=HIGH)
    is_cited = summary.having(cues.ATTRIBUTION) or any('"' in s.plain for s in summary.sentences)
    quote = quote_first(s for s in summary.fullest(summary.sentences) if '"' not in s.plain)
    anchor = f": {quote}" if quote else "."
    if not is_cited and cues.ASKS_CITATION.search(summary.task.assignment):
        text = f"The task asks you to cite evidence, so back up this point{anchor}"
        yield Remark("evidence", f"{text} Quote a few words of the text that show it.")
    text = f"Make this point more exact{anchor} Add the one detail from the text that shows it best"
    yield Remark("ideas", f"{text}, in your own words.", highest=HIGH)
    longest = sorted(summary.sentences, key=lambda each: ('"' in each.plain, -len(each.words)))
    which = f"this in fewer words: {quote}" if (quote := quote_first(longest)) else "less."
    yield Remark("ideas", f"To tighten your summary, say {which} Keep only what the task asks.")


def _central(summary: Analysis) -> dict[str, float]:
    """The source's telling words that many graded summaries use, by meaning, with their weights."""
    task, weights = summary.task, {}
    for word, uses in Counter(word for sentence in task.read for word in sentence.words).items():
        share = task.share_of(word) if task.terms else _WIDELY_USED * uses / _CENTRAL
        is_telling = word not in FUNCTION_WORDS and meaning(word) not in task.meanings
        if share >= _WIDELY_USED and is_telling:
            weights[meaning(word)] = share * rarity(word) / math.sqrt(uses)
    return weights


def _left_out(summary: Analysis, central: dict[str, float]) -> str | None:
    """Quote a passage of the source that is central, and of which the summary has no trace."""
    said = set(map(meaning, summary.words))
    misspelled = sorted(word for word in set(summary.words) if word not in dictionary())
    worth = {}
    for text in (text for each in summary.task.read for text in re.split("[;:] ", each.text)):
        quote = closed(quoted(text))
        terms = {meaning(word): word for word in words(quote) if meaning(word) in central}
        had = {
            t
            for t, word in terms.items()
            if t in said or get_close_matches(word, misspelled, 1, 0.7)
        }
        lacking = sum(central[term] for term in terms.keys() - had)
        if len(terms) - len(had) > 1 and len(had) <= len(terms) // 3:
            worth[quote] = lacking - sum(central[term] for term in had)
    return max(worth, key=worth.__getitem__, default=None)
