"""What can be said of a story, a description or a personal letter."""

import re
from collections.abc import Iterator

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.sentences import Sentence, closed, listed, quote_first, quoted
from aes_sdk.core.feedback.types import HIGH, START, Remark

_FIRST = 3  # Sentences.
_OPENING = 8  # Words.
_DOING = cues.PAST - {"was", "were", "had", "wasn't", "didn't", "couldn't", "knew"}
_PERSONS = frozenset("i we he she they my".split())
_VIVID = re.compile(f"{cues.SENSES.pattern}|{cues.SIMILE.pattern}", re.IGNORECASE)
_PLAIN = 25  # Words.
_FEW_EVENTS = 0.25  # Of the sentences.
_TURN = 0.6  # How far through a story its turn mostly comes.


def story_praise(story: Analysis) -> Iterator[Remark]:
    """The most telling first."""
    own = story.praisable(story.sentences)
    vivid = [each for each in own if _senses(each) and _is_event(each)]
    if quote := quote_first(sorted(vivid, key=lambda each: each.mistakes - _senses(each)), _VIVID):
        yield Remark("detail", f"This detail helps the reader to picture the moment: {quote}", True)
    spoken = (each for each in story.having(cues.SPEECH) if each.has(cues.SPOKEN))
    if quote := quote_first(story.praisable(spoken, fewest_terms=2)):
        yield Remark("speech", f"You bring a moment to life by letting us hear it: {quote}", True)
    if quote := quote_first(each for each in own if each.index == 0 and _is_event(each)):
        yield Remark("organisation", f"Your first sentence sets the scene: {quote}", True)
    if len(links := story.phrases(cues.TIME, story.sentences)) > 1:
        text = f"You help the reader to follow the order of events, with {listed(links)}."
        yield Remark("organisation", text, True, highest=HIGH)
    own = [s for s in story.sentences if s in own or not (s.is_whole or story.is_empty(s))]
    own = [] if _general(story) else [s for s in own if s.counts and not s.has(cues.GRIEF)]
    own.sort(key=lambda each: not (each.has(cues.TIME) and each.index < _FIRST))
    for first in [each for each in own if cues.PAST.intersection(each.words[:_OPENING])][:1]:
        quote = closed(quoted(first.text, _PLAIN))
        yield Remark(START, f"You choose a particular time to tell about: {quote}", True)


def story_steps(story: Analysis) -> Iterator[Remark]:
    """The most useful first."""
    general = [each for each in story.fullest(_general(story)) if not each.has(cues.LEANS_BACK)]
    if quote := quote_first(sorted(general, key=lambda each: not each.has(cues.SELF))):
        text = (
            f"Turn this into a story: {quote} Choose one time when it happened, and tell that "
            "step by step: where it was, who was there, and what they did and said."
        )
        yield Remark("detail", text)
    # Nobody is asked to dwell on a loss.
    events = [each for each in _events(story) if not (_senses(each) or each.has(cues.GRIEF))]
    told = [each for each in events if each.has(cues.FEELING) and "if" not in each.words]
    told = [each for each in told if not any(map(_senses, story.sentences[each.index :][:3]))]
    if quote := quote_first(told, cues.FEELING):
        text = (
            f"Show this feeling as well as naming it: {quote} Add what someone did or said, or how "
            "their face or body changed, so that the reader can feel it too."
        )
        yield Remark("detail", text)
    if quote := quote_first(_moments(story, events)):
        text = (
            f"Slow down at this moment: {quote} Add one or two more things that "
            "could be seen, heard or felt just then."
        )
    else:
        text = "Find the moment that matters most, and add what could be seen, heard or felt in it."
    yield Remark("detail", text)


def description_remarks(piece: Analysis) -> Iterator[Remark]:
    """On a description, or a letter to someone the student knows."""
    own = piece.fullest(piece.praisable(piece.sentences, fewest_terms=2))
    if quote := quote_first(sorted(filter(_senses, own), key=_senses, reverse=True) or own[:1]):
        yield Remark("detail", f"This detail helps your reader to picture it: {quote}", True)
    asking = (each for each in piece.sentences if each.plain.endswith("?") and "you" in each.words)
    if piece.is_letter and (quote := quote_first(asking)):
        yield Remark("speech", f"You give your reader something to reply to: {quote}", True)
    plain = (each for each in piece.sentences[1:] if not (_senses(each) or "?" in each.text))
    quote = quote_first(piece.fullest(plain))
    ask = "Add a sentence or two on what you can see, hear or smell, or on how it makes you feel."
    yield Remark("detail", f"Tell your reader more about this: {quote} {ask}" if quote else ask)


def _general(story: Analysis) -> list[Sentence]:
    """The sentences about life in general, if they are most of it or nothing happens."""
    if not _events(story):
        return story.sentences[1:]
    general = [each for each in story.sentences if each.has(cues.IN_GENERAL)]
    is_told = len(_events(story)) >= _FEW_EVENTS * len(story.sentences)
    return general if 2 * len(general) > len(story.sentences) and not is_told else []


def _events(story: Analysis) -> list[Sentence]:
    """The sentences that narrate, from where a story mostly turns outwards."""
    turn, events = len(story.sentences) * _TURN, filter(_is_event, story.sentences)
    return sorted(events, key=lambda each: abs(each.index - turn))


def _moments(story: Analysis, events: list[Sentence]) -> list[Sentence]:
    """The events that are told plainly, with the best to build on first."""
    plain = [each for each in events if each in story.sentences[1:-1]]
    plain = [each for each in plain if any(w in _DOING or w.endswith("ed") for w in each.words)]
    plain = [each for each in plain if not _PERSONS.isdisjoint(each.words)] or plain
    full = story.praisable(plain) or story.praisable(plain, 1)
    return sorted(
        full, key=lambda s: (len(s.words) > _PLAIN, not (s.has(cues.TURN) or s.has(cues.ACTION)))
    )


def _senses(sentence: Sentence) -> int:
    return len(_VIVID.findall(sentence.plain))


def _is_event(sentence: Sentence) -> bool:
    """Whether it narrates, and is no speech or general remark."""
    is_past = any(word in cues.PAST or word.endswith("ed") for word in sentence.words)
    return is_past and '"' not in sentence.plain and cues.PRESENT.isdisjoint(sentence.words)
