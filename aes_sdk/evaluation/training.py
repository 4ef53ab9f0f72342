"""Which essays a model has learned from, as far as its bundle can tell."""

from aes_sdk.core.scoring.engine import Engine

_FINGERPRINTS = "seen_essays"  # A bundle without this array knows only its references.
# With a larger share of essays that chose the epoch, a pass would be partly their doing.
_HARMLESS_SHARE = 0.1


class Training:
    """Recognises a model's training essays, and says which ones it cannot."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        facts = engine.bundle.manifest.provenance
        self._trained: int = facts.get("training_essays", 1)
        # A method without epochs lets its validation essays choose nothing.
        chose_epoch = facts.get("validation_qwk_by_epoch")
        unrecorded = chose_epoch and _FINGERPRINTS not in engine.bundle.arrays
        self._unrecorded: int = facts.get("validation_essays", 0) if unrecorded else 0

    def holds(self, essay: str) -> bool:
        """Whether the model learned from this essay."""
        return self._engine.trained_on(essay)

    @property
    def caveat(self) -> str | None:
        """Which essays shaped the model and would go unnoticed."""
        if not self._unrecorded:
            return None
        return (
            f"This model holds no record of the {self._unrecorded:,} validation essays that chose "
            "its epoch. If they are among these, the figures are too good."
        )

    def doubt(self, found: int, others: int) -> str | None:
        """Why the `others` cannot pass, in a file in which so many training essays were `found`.

        Validation essays are split off the training file, so they come with it in proportion.
        """
        likely = min(round(found * self._unrecorded / self._trained), self._unrecorded, others)
        if likely <= _HARMLESS_SHARE * others:
            return None
        return (
            f"About {likely:,} of the {others:,} other(s) may be the validation essays that chose "
            "the model's epoch, so they cannot earn a pass. Use a file with no training essays."
        )
