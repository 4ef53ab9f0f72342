"""The rules that tell a student's prose from all else on the page. prose.md lists them.

They read only a Document's text, so an essay is judged alike in every format.
"""

from aes_sdk.core.text.document import Document, Span, blanked
from aes_sdk.core.text.normalise import normalise_plain
from aes_sdk.core.text.prepared import Prose
from aes_sdk.core.text.prose.bibliography import find_bibliography
from aes_sdk.core.text.prose.decoration import find_decoration, find_list_items
from aes_sdk.core.text.prose.headings import find_headings, find_signature
from aes_sdk.core.text.prose.lines import lines_of
from aes_sdk.core.text.prose.template import Template


class _Page:
    """A text from which passages are blanked out, so that each rule sees what the others left."""

    def __init__(self, document: Document) -> None:
        self.text = blanked(document, document.spans) if document.spans else document
        self.lines = lines_of(self.text)
        self.spans: list[Span] = []

    def leave_out(self, spans: list[Span]) -> None:
        if spans:
            self.spans += spans
            self.text = blanked(self.text, spans)
            self.lines = lines_of(self.text)


def find_prose(document: Document, template: Template) -> Prose:
    """Mark all that is not the student's prose, and normalise the rest."""
    page = _Page(document)
    page.leave_out(find_decoration(page.text, page.lines))
    # Both see the same text: either may need a line of which the other takes a part.
    teachers = template.find(page.text, page.lines)
    page.leave_out(find_headings(page.lines) + teachers)
    if teachers:
        page.leave_out(find_headings(page.lines))  # The student's heading may follow the template.
    page.leave_out(find_bibliography(page.lines))
    page.leave_out(find_signature(page.lines))
    markers, stops = find_list_items(page.lines)
    page.leave_out(markers)
    text = page.text
    if stops:
        text = ".".join(
            text[start:end] for start, end in zip([0, *stops], [*stops, None], strict=True)
        )
    marked = document.marked(_outermost(page.spans)) if page.spans else document
    return Prose(marked, normalise_plain(text))


def _outermost(spans: list[Span]) -> list[Span]:
    """Each character in one span at most: the first that reaches it."""
    kept, reached = [], 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.end > reached:
            kept.append(span._replace(start=max(span.start, reached)))
            reached = span.end
    return kept
