"""What can be said of a report on an experiment."""

from collections.abc import Iterator

from aes_sdk.core.feedback import cues
from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.sentences import quote_first
from aes_sdk.core.feedback.types import Remark


def report_remarks(report: Analysis) -> Iterator[Remark]:
    """The most telling praise and the most useful step first."""
    own = report.praisable(report.sentences, fewest_terms=2)
    doubts = report.having(cues.RELIABILITY)
    if quote := quote_first(each for each in own if each.has(cues.FLAW)):
        yield Remark("ideas", f"You think about how reliable your results are: {quote}", True)
    if quote := quote_first(each for each in own if len(cues.NUMBER.findall(each.plain)) > 1):
        yield Remark("evidence", f"You give exact measurements: {quote}", True)
    if not report.having(cues.NUMBER):
        text = "Give your measurements as numbers with units, so that the reader can compare them."
        yield Remark("evidence", text)
    if not (report.having(cues.GIVES_REASON) or report.having(cues.INTERPRETS)):
        yield Remark("ideas", "Add a sentence or two on the science that explains your results.")
    if not doubts:
        text = "Say what could have made your results less reliable, and how you would avoid it."
        yield Remark("ideas", text)
    text = "Use your results to predict a case that you did not test, and say how you would check."
    yield Remark("ideas", text)
