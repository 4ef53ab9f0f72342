"""English spelling, American and British, by the word lists of symspellpy and pyspellchecker."""

from aes_sdk.core.text.spelling.corrections import correction
from aes_sdk.core.text.spelling.lexicon import dictionary, is_british, is_misspelled

__all__ = ["correction", "dictionary", "is_british", "is_misspelled"]
