"""Finds the mistakes and missing parts that are common enough in a class to teach."""

from collections import Counter
from collections.abc import Sequence, Set
from typing import NamedTuple

from aes_sdk.classroom.model import Json
from aes_sdk.core.feedback.language_remarks import as_shown
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.core.model.parts import PARTS

_FEWEST_ESSAYS, _SHARE_OF_A_WORD, _SHARE_OF_A_KIND = 2, 0.02, 0.25  # For a fault to be common.
_MOST_WORDS, _MOST_RULES = 12, 5
_CATCH_ALLS = {"wording", "punctuation"}  # No lesson can be made of these rules.
_WRONG_ANYWHERE = {"informal", "irregular_verb", "uncountable"}


class Faults(NamedTuple):
    """What one essay adds to the class's common faults."""

    is_read: bool
    kinds: set[str]
    rules: set[str]
    fixes: set[tuple[str, str, str]]  # What was written, the suggestion and the rule.
    parts: set[str]

    @classmethod
    def of(cls, feedback: Feedback) -> "Faults":
        """From the essay's feedback."""
        fixes = set()
        for mistake in feedback.mistakes:
            if mistake.kind == "grammar" and mistake.rule not in _WRONG_ANYWHERE:
                continue  # "is → are" teaches nothing without its sentence.
            written, fix = as_shown(feedback.text, mistake)
            if fix and written.lower() != fix.lower():
                fixes.add((written.lower(), fix if fix[:2] == "I'" else fix.lower(), mistake.rule))
            elif fix == "I":  # Other capitals depend on the word's position.
                fixes.add((written, fix, mistake.rule))
        is_read = bool(feedback.result.words) and not feedback.result.concerns
        kinds = {mistake.kind for mistake in feedback.mistakes}
        rules = {mistake.rule for mistake in feedback.mistakes} - _CATCH_ALLS
        return cls(is_read, kinds, rules, fixes, {part.kind for part in feedback.parts})


def common_faults(essays: Sequence[Faults], expected: Set[str]) -> Json:
    """Count each fault once per essay. `expected` has the parts that the better essays have."""
    kinds = Counter(sorted(kind for essay in essays for kind in essay.kinds))
    rules = Counter(sorted(rule for essay in essays for rule in essay.rules))
    fixes = Counter(sorted(fix for essay in essays for fix in essay.fixes))
    missing = Counter(kind for essay in essays for kind in expected - essay.parts)
    for_a_kind = max(_FEWEST_ESSAYS, _SHARE_OF_A_KIND * len(essays))
    for_a_word = max(_FEWEST_ESSAYS, _SHARE_OF_A_WORD * len(essays))
    return {
        "essays": len(essays),
        "mistakes": [{"kind": k, "essays": n} for k, n in kinds.most_common() if n >= for_a_kind],
        "rules": [
            {"kind": rule, "essays": count}
            for rule, count in rules.most_common(_MOST_RULES)
            if count >= for_a_kind
        ],
        "words": [
            {"written": written, "suggestion": suggestion, "rule": rule, "essays": count}
            for (written, suggestion, rule), count in fixes.most_common(_MOST_WORDS)
            if count >= for_a_word
        ],
        "missing": [{"kind": k, "essays": missing[k]} for k in PARTS if missing[k] >= for_a_kind],
    }
