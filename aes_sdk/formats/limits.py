"""Size limits, far above what a school needs. Larger input is refused before it is read."""

from aes_sdk.core.errors import InputError

MB = 2**20

ESSAY_FILE = 100 * MB  # Including its pictures.
MARKUP = 30 * MB  # An HTML or RTF essay, or the XML inside a document.
XML_ELEMENTS, XML_DEPTH = 1_000_000, 200
PDF_PAGES, PDF_SECONDS, PDF_MEMORY = 200, 30, 1024 * MB

ZIP_ENTRIES = 50_000
ZIP_INDEX = 16 * MB  # The zip's list of names, which is read whole.
ZIP_UNPACKED = 20_480 * MB
# Text and pictures compress far less than this, so only a zip bomb reaches it.
ZIP_RATIO, ZIP_RATIO_FROM = 200, 32 * MB
FOLDER_DEPTH = 32

LINE_OR_CELL = 64 * MB
WHOLE_TABLE = 512 * MB  # A JSON document, or an xlsx unpacked.


def in_words(size: int) -> str:
    """A limit as messages give it."""
    return f"{size // MB // 1024} GB" if size >= 1024 * MB else f"{size // MB} MB"


def check_size(size: int, most: int) -> None:
    """Refuse an essay file of over `most` bytes."""
    if size > most:
        raise InputError(
            f"It is too large: the limit is {in_words(most)}. Save the essay without pictures."
        )
