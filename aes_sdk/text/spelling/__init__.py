"""English spelling, American and British, by the word lists of symspellpy and pyspellchecker."""

from aes_sdk.text.spelling.lexicon import dictionary, is_misspelled

__all__ = ["dictionary", "is_misspelled"]
