"""What a reader must know about a sample before believing its figures."""

from collections.abc import Iterator

import numpy as np

from aes_sdk.evaluation.figures import mixed_scales
from aes_sdk.evaluation.sample import Sample
from aes_sdk.flags import Flag
from aes_sdk.io.essays import some_of
from aes_sdk.scale import on_grid


def notes_on(sample: Sample) -> Iterator[str]:
    yield from sample.notes
    rows = sample.rows
    if sample.left_out:
        ids = some_of([row["id"] for row in sample.left_out])
        yield f"Left out {len(sample.left_out)} row(s) with no human or system score (id {ids})."
    if mixed_scales(rows):
        yield "The prompts have different scales. Overall and group figures use scores put on 0-1."
    if between := sum(not on_grid(np.array(row.human), row.scale) for row in rows):
        yield (
            f"{between} human score(s) lie between the steps of the scale and can never be matched "
            "exactly. If you grade in smaller steps, give --scale that step."
        )
    if beyond := sum(
        not r.scale.min - r.scale.step <= r.raw <= r.scale.max + r.scale.step for r in rows
    ):
        yield (
            f"{beyond} predicted score(s) lie more than a step outside the scale and were cut off "
            "at its ends. Check that both columns use the same scale."
        )
    if not any(row.words for row in rows):
        yield "The file holds no essays, so there is no word-count baseline."
    if taught := sum(row.result.graded for row in rows if row.result):
        yield (
            f"{taught} essay(s) are among the prompt's own graded essays, which flatters every "
            "figure here. Evaluate on essays that the prompt has not seen."
        )
    if general := sum(Flag.UNCALIBRATED in row.result.flags for row in rows if row.result):
        yield (
            f"{general} essay(s) were scored without graded essays for their prompt. Add some with "
            "`aes prompt add`, and name the prompt with --prompt."
        )
