"""The text of a PDF, without page numbers and running heads."""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from aes_sdk.errors import InputError
from aes_sdk.io import limits
from aes_sdk.text.document import Document

_PAGE_NUMBER = re.compile(r"[-\s]*(page )?#( ?(of|/) ?#)?[-\s]*", re.IGNORECASE)
_LONGEST_RUNNING_HEAD = 10  # Words.
_LINE_END_HYPHEN = re.compile(r"\b(\w+)(?:\xad|-\n)\s*(\w+)")
_SCAN_WORDS, _SCAN_COVER, _SCANNED_PAGES = 20, 0.4, 0.3
_UNMAPPED_SHARE = 0.05
_PROBLEMS = {
    "locked": "It is locked with a password. Ask for a copy without one.",
    "long": f"It has over {limits.PDF_PAGES} pages, the limit. Check that it is one essay.",
    "damaged": "It is damaged, or past the limits on time and memory. Ask for the file again.",
}


def read_pdf(content: bytes) -> Document:
    pages = _in_a_process(content)
    scans = [
        len(page["text"].split()) < _SCAN_WORDS and page["covered"] > _SCAN_COVER for page in pages
    ]
    if any(scans) and sum(scans) >= _SCANNED_PAGES * len(pages):
        raise InputError("It is a scan, with no text layer to score. Ask for the typed essay.")
    text = _mended("\n".join(_without_furniture([page["text"] for page in pages])))
    if not text.strip():
        raise InputError(
            "It has no text layer: it is a scan, a drawing or empty. Ask for the typed essay."
        )
    if sum(page["unmapped"] for page in pages) > _UNMAPPED_SHARE * len(text):
        raise InputError("Its fonts do not say which letters they draw. Ask for it as .docx.")
    return Document(text, has_picture=any(page["covered"] for page in pages))


def _in_a_process(content: bytes) -> list[dict[str, Any]]:
    """A PDF can make its reader hang, crash or swallow all memory. That must cost only its row."""
    worker = Path(__file__).with_name("pdf_worker.py")
    command = [sys.executable, "-P", str(worker), str(limits.PDF_PAGES), str(limits.PDF_MEMORY)]
    try:
        done = subprocess.run(
            command, input=content, capture_output=True, timeout=limits.PDF_SECONDS
        )
        answer = json.loads(done.stdout)
    except (subprocess.TimeoutExpired, ValueError):
        answer = "damaged"
    if isinstance(answer, str):
        raise InputError(_PROBLEMS.get(answer, answer))
    return list(answer)


def _mended(text: str) -> str:
    """A hyphen at a line's end is the writer's own, unless the essay is seen to break words."""
    whole = set(re.findall(r"[\w-]+", text.lower()))
    breaks = [(a.lower(), b.lower()) for a, b in _LINE_END_HYPHEN.findall(text)]
    breaks_words = any(a + b in whole for a, b in breaks)

    def mend(match: re.Match[str]) -> str:
        hyphened = f"{match[1]}-{match[2]}"
        return match[1] + match[2] if breaks_words and hyphened.lower() not in whole else hyphened

    return _LINE_END_HYPHEN.sub(mend, text)


def _without_furniture(pages: list[str]) -> list[str]:
    """Drop short lines at a page's edge that are its number, or that recur on other pages."""
    lines = [[line for line in page.splitlines() if line.strip()] for page in pages]

    def shape(line: str) -> str:
        return re.sub(r"\d+", "#", line.strip())

    edges = Counter(kind for own in lines for kind in set(map(shape, own[:2] + own[-2:])))

    def is_furniture(line: str) -> bool:
        short = len(line.split()) <= _LONGEST_RUNNING_HEAD and not line.rstrip().endswith(".")
        recurs = edges[shape(line)] >= max(2, len(pages) - 1)
        only_head = len(pages) == 1 and re.fullmatch(r"\S+ 1\s*", line)  # As MLA's "Surname 1".
        return bool(_PAGE_NUMBER.fullmatch(shape(line)) or only_head) or (short and recurs)

    return [
        line
        for own in lines
        for at, line in enumerate(own)
        if 2 <= at < len(own) - 2 or not is_furniture(line)
    ]
