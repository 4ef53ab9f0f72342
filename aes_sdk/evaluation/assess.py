"""From a sample to its evaluation: the one path of `evaluate` and `aes evaluate`."""

from collections.abc import Mapping

from aes_sdk.evaluation.figures import measure
from aes_sdk.evaluation.notes import notes_on, warnings_on
from aes_sdk.evaluation.results import Evaluation, LeftOut, Seen
from aes_sdk.evaluation.sample import Cause, Sample
from aes_sdk.evaluation.training import Training
from aes_sdk.evaluation.verdict import judge

_NO_MODEL_TO_ASK = (
    "Scores alone do not tell which essays trained the model. If it is your own, leave those out "
    "yourself, or give the essays to `aes evaluate --model`."
)


def assess(
    sample: Sample,
    system: str,
    training: Training | None = None,
    criteria: Mapping[str, Sample] | None = None,
) -> Evaluation:
    """`training` is that of the model which has just scored the essays, if one has."""
    measured = measure(sample)
    trained_on = len(sample.omitted_for(Cause.TRAINED_ON))
    doubt = training.doubt(trained_on, len(sample.rows)) if training else None
    warnings = (*warnings_on(sample), *([doubt] if doubt else []))
    return Evaluation(
        system=system,
        verdict=judge(measured, flattered=doubt is not None),
        overall=measured.overall,
        prompts=measured.prompts,
        groups=measured.groups,
        left_out=tuple(LeftOut(row.id, row.reason) for row in sample.omitted),
        notes=(*warnings, *notes_on(sample)),
        criteria={name: measure(own).overall for name, own in (criteria or {}).items() if own.rows},
        seen=Seen(
            graded=len(sample.omitted_for(Cause.GRADED)),
            training=trained_on if training else None,
            warnings=warnings,
            caveat=training.caveat if training else _NO_MODEL_TO_ASK,
        ),
    )
