"""What can be said of key points, of a short answer and of a summary."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.analysis import Analysis, may_praise
from aes_sdk.core.feedback.essay_praise import source_praise
from aes_sdk.core.feedback.points import match_points, rarity
from aes_sdk.core.feedback.sentences import (
    MOST_QUOTED,
    Sentence,
    closed,
    quote_first,
    quoted,
    sentences_in,
)
from aes_sdk.core.feedback.types import HIGH, LOW, START, Feedback, Remark
from aes_sdk.core.flags import Flag
from aes_sdk.core.text.spelling import dictionary
from aes_sdk.core.text.terms import meaning
from aes_sdk.core.text.words import FUNCTION_WORDS, words

_LABEL = re.compile(r"^(?:[\W\d]+|(?:[\w-]+ ?){1,5}: +)+")
_CLAUSES = re.compile(r"; |,? (?:because|which means) |, (?:so|but|and) ")
_LINKED = re.compile(r"(?:Therefore|So|Thus|Then|However|Also|Further)\b|.*(?:=|:$)")
_FULL, _MOSTLY = 1.0, 0.5
_SURELY_MADE = 0.6  # A share of a point's weight.
_FRAGMENT, _ONE_STATEMENT = 5, 30  # Words.
_MOST_GIVEN = 0.6  # Of a model answer's words.
_TELLING = 4  # A word's rarity.
_OF_AN_IDEA = 2  # Central words.
_ABOVE_NOTHING = 0.2  # Of the scale.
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
    if quote := quote_first(own, cues.GIVES_REASON):
        text = "You have a key idea here:"
        if isinstance(answer.task.answer, str) and len({*own}) > 1:
            text = "You give several of the key ideas, such as this one:"
        elif not isinstance(answer.task.answer, str) and len(made) > 1:
            count = "every key point" if len(made) == len(matches) else "several key points"
            text = f"You make {count}, such as this one:"
        yield Remark("points", f"{text} {quote}", True, _ABOVE_NOTHING)
    elif quote := quote_first(_nearest(answer, turned)):
        yield Remark(START, f"You are on the right track here: {quote}", True, _MOSTLY)
    opening = {*answer.task.answer_words[:1], *[w for w in answer.words if w != "i"][:1]}
    differs = opening in ({"yes", "no"}, {"agree", "disagree"})
    if quote := quote_first(answer.sentences[:1] if differs else turned):
        text = f"Think again about whether this is so, and check it against your notes: {quote}"
        yield Remark("points", text, highest=2 if differs else HIGH)
    if idea := _missing_idea(answer):
        text = f"Compare your answer with this idea: {idea} Then make sure that yours says it"
        yield Remark("points", f"{text} clearly, in your own words.", highest=_FULL)
        if not (quote_first(own) and may_praise(answer.feedback)):
            yield Remark("points", f"To go further, make this clear in your own words: {idea}")
    elif thing := _missing_thing(answer):
        text = f"Your answer does not mention {quoted(thing)} yet. Explain how that comes into it."
        yield Remark("points", text, highest=_FULL)


def _nearest(answer: Analysis, turned: list[Sentence]) -> list[Sentence]:
    """The sentences with words of the model answer that the question does not give."""
    wanted = {meaning(word) for word in answer.task.answer_words if word not in FUNCTION_WORDS}
    wanted -= answer.task.meanings
    own = [each for each in answer.praisable(answer.sentences, 1) if each not in turned]
    shared = {each: len(wanted & {*map(meaning, each.words)}) for each in own}
    return sorted((each for each in own if shared[each] >= _OF_AN_IDEA), key=lambda s: -shared[s])


def _missing_idea(answer: Analysis) -> str | None:
    """Give only one, and none that is most of the answer. It may have been made in other words."""
    ideas = unmade = [match.point for match in answer.matches if not match.is_made]
    if isinstance(answer.task.answer, str) or len(answer.matches) == 1:
        most = min(_MOST_GIVEN * len(answer.task.answer_words), _ONE_STATEMENT)
        whole = [_LABEL.sub("", point) for point in unmade]
        ideas = [i for s in whole for i in ([s] if len(words(s)) <= most else _CLAUSES.split(s))]
        ideas = [idea for idea in ideas if len(words(idea)) <= most and _is_statement(idea)]
    ideas = [idea for idea in ideas if {*map(meaning, words(idea))} - answer.task.meanings]
    matches = match_points(ideas, answer.sentences, answer.task.assignment)
    matches = [match for match in matches if not match.is_made]
    match = min(matches, key=lambda match: match.share, default=None)
    return closed(quoted(match.point)) if match else None


def _missing_thing(answer: Analysis) -> str | None:
    """The rarest thing that the model answer names, and the student does not."""
    said, rarities = set(map(meaning, answer.words)), {}
    for thing in cues.THING.findall("\n".join(m.point for m in answer.matches if not m.is_made)):
        name = words(thing)[1:]
        is_new = (
            meaning(name[-1]) not in said and {*map(meaning, name)} - said - answer.task.meanings
        )
        if (
            is_new
            and FUNCTION_WORDS.isdisjoint(name)
            and 2 * len(name) < len(answer.task.answer_words)
        ):
            rarities[thing] = sum(map(rarity, name))
    telling = (thing for thing in rarities if rarities[thing] >= _TELLING)
    return max(telling, key=rarities.__getitem__, default=None)


def _is_statement(idea: str) -> bool:
    """Whether a piece of a model answer stands alone, and does not speak to the marker."""
    is_aside = cues.LEANS_BACK.search(idea) or cues.MARKING.search(idea) or _LINKED.match(idea)
    return sum(len(word) > 2 for word in words(idea)) >= _FRAGMENT - 1 and not is_aside


def answer_remarks(answer: Analysis) -> Iterator[Remark]:
    """On a short answer, where the key points leave something to say."""
    reasons = answer.having(cues.GIVES_REASON)
    # Where there is a model answer, a reason that makes none of its points may be a wrong one.
    own = answer.praisable(reasons if not answer.matches else (), fewest_terms=1)
    if praised := quote_first(s for s in answer.fullest(own) if "because" in s.words):
        yield Remark(START, f"You give a reason for your answer: {praised}", True, LOW)
    if answer.has_source and not answer.matches:
        yield from (each._replace(lowest=_ABOVE_NOTHING) for each in source_praise(answer))
    asking = " ".join(each.plain for each in answer.task.asked if each.has(cues.ASKS))
    if _FRAGMENT < len(asking.split()) <= MOST_QUOTED:
        text = f"Look again at what the question asks: {closed(quoted(asking))} Answer that"
        yield Remark(
            "ideas", f"{text} as exactly as you can, and explain how you know.", highest=_FULL
        )
    is_bare = not reasons and len(answer.words) <= _ONE_STATEMENT
    if len(answer.words) < _FRAGMENT - 1:
        ask = "write a full sentence that uses the question's words, and add how you know."
    elif answer.having(cues.QUOTATION_MARKS):
        ask = "add a sentence in your own words on how your quotation supports your answer."
    elif answer.has_source:
        ask = "quote a few words of the text, and explain how they support your answer."
    elif is_bare:
        ask = "add a sentence that says why this is so, or how you know."
    elif not reasons and (quote := quote_first(answer.praisable(answer.sentences))):
        ask = f"explain how you know this: {quote}"
    else:
        ask = "add one exact detail that supports your answer, and say what it shows."
    quote = quote_first(answer.fullest(answer.sentences))
    where = "the text" if answer.has_source else "your notes"
    check = f"Check this against {where}: {quote} Then read" if quote else "Read"
    yield Remark("ideas", f"{check} the question again, and answer each part of it.", highest=LOW)
    yield Remark("ideas", ask[0].upper() + ask[1:], highest=HIGH)
    # An answer that has all its marks needs no more, unless there is nothing else to say.
    is_praised = praised or any(each.is_praise for each in point_remarks(answer))
    is_done = is_praised and may_praise(answer.feedback) and not is_bare
    yield Remark("ideas", f"To go further, {ask}", highest=_FULL if is_done else 2)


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
    near = [
        s for s in summary.praisable(summary.sentences, 1) if central.keys() & map(meaning, s.words)
    ]
    if quote := quote_first(s for s in summary.fullest(near) if '"' not in s.plain):
        yield Remark(START, f"You pick up something that matters in the text: {quote}", True, 0.1)
    if summary.cited_share() > _MOSTLY:
        text = "Much of your summary is quoted. Keep one short quotation, and reword the rest."
        yield Remark("own words", text)
    if passage := _left_out(summary, central):
        text = f"Say more about this part of the text: {passage} Put it in your own words."
        yield Remark("points", text, highest=HIGH)
    is_cited = summary.having(cues.ATTRIBUTION) or any('"' in s.plain for s in summary.sentences)
    quote = quote_first(s for s in summary.fullest(summary.sentences) if '"' not in s.plain)
    anchor = f": {quote}" if quote else "."
    if not is_cited and cues.ASKS_CITATION.search(summary.task.assignment):
        text = f"The task asks you to cite evidence, so back up this point{anchor}"
        yield Remark("evidence", f"{text} Quote a few words of the text that show it.")
    text = f"Make this more exact{anchor} Add the one detail from the text that shows it best."
    yield Remark("ideas", text, highest=HIGH)
    text = "To go further, see whether you can say the same in fewer words, and lose no main idea."
    yield Remark("ideas", text)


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
        if {"this", "these"} & {*words(text)[:_FRAGMENT]}:  # It cannot be understood alone.
            continue
        terms = {meaning(word): word for word in words(quote) if meaning(word) in central}
        had = {
            t
            for t, word in terms.items()
            if t in said or get_close_matches(word, misspelled, 1, 0.7)
        }
        lacking = sum(central[term] for term in terms.keys() - had)
        every = {meaning(word) for word in words(quote) if word not in FUNCTION_WORDS}
        is_absent = len(had) <= len(terms) // 3 and len(every & said) <= len(every) // 3
        if len(terms) - len(had) > 1 and is_absent:
            asked = len(every & summary.task.meanings)  # A passage on the question comes first.
            worth[quote] = (lacking - sum(central[term] for term in had)) * (1 + asked)
    return max(worth, key=worth.__getitem__, default=None)
