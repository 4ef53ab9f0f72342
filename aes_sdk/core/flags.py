"""What a result can be flagged for, and how to say each to a teacher."""

from enum import StrEnum
from typing import NamedTuple

MAX_CHARACTERS = 200_000


class Flag(StrEnum):
    """A reason for care with a result. It equals its string, so `"blank" in result.flags` works."""

    CONCERN = "concern"
    BLANK = "blank"
    TOO_LONG = "too_long"
    UNREADABLE = "unreadable"
    TOO_SHORT = "too_short"
    REPETITIVE = "repetitive"
    GIBBERISH = "gibberish"
    NOT_ENGLISH = "not_english"
    OFF_TOPIC = "off_topic"
    COPIED_PROMPT = "copied_prompt"
    UNUSUAL_LENGTH = "unusual_length"
    TRUNCATED = "truncated"
    LOW_CONFIDENCE = "low_confidence"
    SEVERAL_FILES = "several_files"
    UNCALIBRATED = "uncalibrated"
    HIDDEN_TEXT = "hidden_text"
    DUPLICATE = "duplicate"
    PADDING = "padding"
    WORD_LIMIT = "word_limit"
    COPIED_SOURCE = "copied_source"
    CONTRADICTION = "contradiction"

    def __repr__(self) -> str:
        return repr(self.value)

    @property
    def reason(self) -> str:
        """One sentence that a teacher can read."""
        return _REASONS[self]


class Concern(StrEnum):
    """Why an essay is flagged `concern`. Equal to its string."""

    SELF_HARM = "self_harm"
    HARMED = "harmed"
    THREAT = "threat"
    ABUSIVE = "abusive"

    def __repr__(self) -> str:
        return repr(self.value)

    @property
    def reason(self) -> str:
        """One sentence for the teacher, and never for the student."""
        return _CONCERNS[self]


class Passage(NamedTuple):
    """A concern's words. Its positions are in the document, and equal if the text was hidden."""

    kind: Concern
    start: int
    end: int
    text: str


_CONCERNS = {
    Concern.SELF_HARM: "The student may be telling of self-harm or of wanting to die.",
    Concern.HARMED: "The student may be telling of being hurt, neglected or unsafe.",
    Concern.THREAT: "The student may be telling of meaning to hurt someone.",
    Concern.ABUSIVE: "The essay may insult or demean someone.",
}
_REASONS = {
    Flag.CONCERN: "A passage may mean that someone is at risk, or may be abusive. Read it today.",
    Flag.BLANK: "There are no words to score.",
    Flag.TOO_LONG: f"The text is over {MAX_CHARACTERS:,} characters long and was not scored.",
    Flag.UNREADABLE: "The essay could not be read and was not scored.",
    Flag.TOO_SHORT: "The essay is too short for its score to be trusted.",
    Flag.REPETITIVE: "A large part of the essay repeats itself; the repeats were not scored.",
    Flag.GIBBERISH: "Much of the text reads as random letters or words in random order.",
    Flag.NOT_ENGLISH: "Much of the text does not seem to be English, which this model scores.",
    Flag.OFF_TOPIC: "The essay, or a large part of it, seems to be about something else.",
    Flag.COPIED_PROMPT: "Much of the essay is copied from the assignment.",
    Flag.UNUSUAL_LENGTH: "The essay is far shorter or longer than the graded ones.",
    Flag.TRUNCATED: "The essay is longer than this model reads, and its end was not scored.",
    Flag.LOW_CONFIDENCE: (
        "The graded essays say too little about an essay like this one, as when it scores well "
        "above or below them all, or the model does not agree with their scores."
    ),
    Flag.SEVERAL_FILES: "The student handed in several files, and this is only one of them.",
    Flag.UNCALIBRATED: (
        "There are no graded essays for this prompt, so the score is a rough guide and does not "
        "follow your rubric."
    ),
    Flag.HIDDEN_TEXT: "It holds text that a reader cannot see, which was not scored.",
    Flag.DUPLICATE: "Much of this essay is also in another student's.",
    Flag.CONTRADICTION: "It has the words of the answer or the source, but may say the opposite.",
    Flag.PADDING: (
        "Some of the text seems to say nothing or not to belong with the rest, and may not have "
        "been scored."
    ),
    Flag.WORD_LIMIT: "The essay has fewer or more words than the task allows.",
    Flag.COPIED_SOURCE: "Much of the essay is taken from the source text.",
}
