"""What a reader must know about a sample before believing its figures."""

from collections.abc import Iterator

import numpy as np

from aes_sdk.core.flags import Flag
from aes_sdk.core.scale import on_grid
from aes_sdk.evaluation.sample import Cause, Omitted, Sample
from aes_sdk.formats.essays import some_of

_LEARNED_FROM = {
    Cause.GRADED: "the prompt's own graded essays",
    Cause.TRAINED_ON: "the model's training essays",
}
_LEFT_OUT = {
    (Cause.UNREADABLE, Cause.NO_SCORE): "with no human or system score",
    (Cause.NO_ESSAY,): "whose essay is a link, a picture, without words or too long",
}


def warnings_on(sample: Sample) -> Iterator[str]:
    """Say which essays were left out because the system had learned from them."""
    for cause, essays in _LEARNED_FROM.items():
        if seen := sample.omitted_for(cause):
            yield (
                f"{len(seen)} essay(s) are among {essays}. Agreement on them proves nothing, so "
                f"they were left out (id {_ids(seen)}). {_remaining(len(sample.rows))} Evaluate "
                "on essays that it has not seen."
            )
    if returned := sample.omitted_for(Cause.RETURNED):
        yield (
            f"{len(returned)} grade(s) are the program's own, from an upload, and were left out "
            f"(id {_ids(returned)}). If you gave or checked them, add --all-rows."
        )


def notes_on(sample: Sample) -> Iterator[str]:
    """All else that bears on the figures."""
    rows = sample.rows
    if sample.scales_inferred:
        found = "each prompt's scale" if sample.mixed_scales else f"the scale {rows[0].scale}"
        yield f"No --scale was given, so {found} was taken from the scores."
    yield from _left_out(sample)
    if sample.mixed_scales:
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
    if rows and not any(row.given.words for row in rows):
        yield "The file holds no essays, so there is no word-count baseline."
    results = [row.given.result for row in rows if row.given.result]
    if general := sum(Flag.UNCALIBRATED in result.flags for result in results):
        yield (
            f"{general} essay(s) were scored without graded essays for their prompt. Add some with "
            "`aes prompt add`, and name the prompt with --prompt."
        )


def _left_out(sample: Sample) -> Iterator[str]:
    for causes, kind in _LEFT_OUT.items():
        if omitted := sample.omitted_for(*causes):
            yield f"Left out {len(omitted)} row(s) {kind} (id {_ids(omitted)})."
    by_code: dict[str, list[Omitted]] = {}
    for row in sample.omitted_for(Cause.CODE):
        by_code.setdefault(row.reason, []).append(row)
    for reason, omitted in by_code.items():
        code = reason.removeprefix("It has ").removesuffix(".")
        yield f"Left out {len(omitted)} row(s) with {code} (id {_ids(omitted)})."


def _ids(omitted: list[Omitted]) -> str:
    return some_of([row.id for row in omitted])


def _remaining(count: int) -> str:
    return f"The figures rest on {count} other(s)." if count else "No other essay is left."
