"""An essay's mistakes in spelling, grammar and punctuation."""

from aes_sdk.core.feedback.mistakes.finder import Mistake, find_mistakes

__all__ = ["Mistake", "find_mistakes"]
