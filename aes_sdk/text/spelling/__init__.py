"""English spelling, American and British, by the word lists of symspellpy and pyspellchecker."""

from aes_sdk.text.spelling.corrections import correction
from aes_sdk.text.spelling.lexicon import dictionary, is_british, is_misspelled

__all__ = ["correction", "dictionary", "is_british", "is_misspelled"]
