"""What can be said of a story, or of an account of something that happened."""

from collections.abc import Iterator

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.sentences import Sentence, listed, quoted
from aes_sdk.core.feedback.types import HIGH, Remark

_ENDING = 3  # Sentences.
_TURN = 0.6  # How far through a story its turn mostly comes.


def story_praise(story: Analysis) -> Iterator[Remark]:
    """The most telling first."""
    own = story.praisable(story.sentences)
    vivid = [each for each in own if _senses(each) and _is_event(each)]
    if quote := story.quote(sorted(vivid, key=lambda each: each.mistakes - _senses(each))):
        yield Remark("detail", f"This detail helps the reader to picture the moment: {quote}", True)
    spoken = (each for each in story.having(cues.SPEECH) if each.plain.count('"') >= 2)
    if quote := story.quote(story.praisable(spoken, fewest_terms=2)):
        yield Remark("speech", f"You bring a moment to life by letting us hear it: {quote}", True)
    ending = story.sentences[-_ENDING:]
    if quote := story.quote(each for each in own if each in ending and each.has(cues.LESSON)):
        yield Remark("organisation", f"Your ending tells us why it mattered: {quote}", True)
    if quote := story.quote(each for each in own if each.index == 0 and _is_event(each)):
        yield Remark("organisation", f"Your first sentence sets the scene: {quote}", True)
    found = (cues.TIME.match(each.plain) for each in story.sentences if each.counts)
    links = list(dict.fromkeys(quoted(match[0]) for match in found if match))
    if len(links) >= 2:
        text = f"You help the reader to follow the order of events, with {listed(links[:3])}."
        yield Remark("organisation", text, True, highest=HIGH)


def story_steps(story: Analysis) -> Iterator[Remark]:
    """The most useful first."""
    turn = len(story.sentences) * _TURN
    events = [each for each in story.sentences if _is_event(each) and not _senses(each)]
    events.sort(key=lambda each: abs(each.index - turn))
    told = [each for each in events if each.has(cues.FEELING)]
    if quote := story.quote(told):
        text = (
            f"Show this feeling as well as naming it: {quote} Add what someone did or said, or how "
            "their face or body changed, so that the reader can feel it too."
        )
        yield Remark("detail", text)
    is_silent = not any('"' in each.plain for each in story.sentences)
    if is_silent and (quote := story.quote(each for each in events if each.has(cues.REPORTED))):
        text = (
            f"Let us hear this moment: {quote} Write the words that were said, in quotation marks."
        )
        yield Remark("speech", text)
    full = [each for each in events if len(story.own_terms(each)) >= 2]
    turning = [each for each in full if each.has(cues.TURN)]
    if quote := story.quote((*turning, *full), again=True):
        text = (
            f"Slow down at this moment: {quote} Add two sentences on what could be seen, heard or "
            "felt just then."
        )
        yield Remark("detail", text)
    else:
        text = (
            "Choose one moment that really happened, and tell it step by step: where it was, who "
            "was there, and what they did and said."
        )
        yield Remark("detail", text)


def _senses(sentence: Sentence) -> int:
    return len(cues.SENSES.findall(sentence.plain))


def _is_event(sentence: Sentence) -> bool:
    """Whether it narrates, and is no speech or general remark."""
    is_past = any(word in cues.PAST or word.endswith("ed") for word in sentence.words)
    return is_past and '"' not in sentence.plain and cues.PRESENT.isdisjoint(sentence.words)
