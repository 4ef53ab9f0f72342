"""The mistakes and missing parts that are common enough in a class to teach."""

from collections import Counter
from collections.abc import Sequence, Set
from typing import Any

from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.model.marks import PARTS

_FEWEST, _SHARE_OF_A_WORD, _SHARE_OF_A_KIND = 2, 0.02, 0.25
_MOST_WORDS = 12


def common_faults(feedbacks: Sequence[Feedback], expected: Set[str]) -> dict[str, Any]:
    """Each is counted once for an essay. `expected` are the parts that the better essays have."""
    read = [own for own in feedbacks if own.result.words and not own.result.concerns]
    kinds = Counter(kind for own in read for kind in {mistake.kind for mistake in own.mistakes})
    fixes = Counter(fix for own in read for fix in _fixes(own))
    missing = Counter(kind for own in read for kind in expected - {part.kind for part in own.parts})
    for_a_kind = max(_FEWEST, _SHARE_OF_A_KIND * len(read))
    commonest = sorted(fixes.items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST_WORDS]
    return {
        "essays": len(read),
        "mistakes": [
            {"kind": kind, "essays": count}
            for kind, count in sorted(kinds.items(), key=lambda pair: (-pair[1], pair[0]))
            if count >= for_a_kind
        ],
        "words": [
            {"written": written, "suggestion": suggestion, "essays": count}
            for (written, suggestion), count in commonest
            if count >= max(_FEWEST, _SHARE_OF_A_WORD * len(read))
        ],
        "missing": [
            {"kind": kind, "essays": missing[kind]} for kind in PARTS if missing[kind] >= for_a_kind
        ],
    }


def _fixes(feedback: Feedback) -> set[tuple[str, str]]:
    fixes = set()
    for _, start, end, suggestion in feedback.mistakes:
        written = feedback.text[start:end]
        if suggestion and written.lower() != suggestion.lower():
            fixes.add(
                (written.lower(), suggestion if suggestion[:2] == "I'" else suggestion.lower())
            )
        elif suggestion == "I":  # Any other capital is for the word's place, and not for the word.
            fixes.add((written, suggestion))
    return fixes
