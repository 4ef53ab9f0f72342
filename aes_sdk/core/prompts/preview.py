"""How a stored prompt's agreement and scores would move under another model. It writes nothing."""

from dataclasses import dataclass

import numpy as np

from aes_sdk.core.estimators.teachers import FEWEST_TO_FIT
from aes_sdk.core.prompts import keeping
from aes_sdk.core.prompts.agreement import held_out
from aes_sdk.core.prompts.definition import Definition
from aes_sdk.core.prompts.fitted import fit_users
from aes_sdk.core.prompts.learning import Learner
from aes_sdk.core.prompts.report import PromptReport
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.scale import Floats


@dataclass(frozen=True)
class Preview:
    """Shifts are in the units of the prompt's scale, and None if it has no essays."""

    prompt: str
    essays: int  # Those whose scores were compared.
    qwk: float | None
    new_qwk: float | None
    reliable: bool
    new_reliable: bool
    changed: int  # How many get another score.
    mean_shift: float | None
    largest_shift: float | None


def preview(store: PromptStore, prompt: Definition, now: Learner, then: Learner) -> Preview:
    """On the prompt's own essays. A graded one is scored without its grade, as a new one is."""
    (report, scores), (new_report, new_scores) = (_tried(store, prompt, own) for own in (now, then))
    shifts = (new_scores - scores).round(9)
    return Preview(
        prompt.name,
        len(shifts),
        report.qwk,
        new_report.qwk,
        report.reliable,
        new_report.reliable,
        int(np.count_nonzero(shifts)),
        float(shifts.mean()) if len(shifts) else None,
        float(max(shifts, key=abs)) if len(shifts) else None,
    )


def _tried(store: PromptStore, prompt: Definition, learner: Learner) -> tuple[PromptReport, Floats]:
    bundle, rubric = learner.bundle, prompt.rubric
    learned = keeping.cached(store, prompt, learner) or keeping.learn(store, prompt, learner)
    given, studied = learned.given(bundle), learned.studied
    is_fitted = given.is_graded.sum() >= FEWEST_TO_FIT
    units = list(held_out(given, rubric, bundle)) if is_fitted else []
    estimator = fit_users(bundle, learned).estimator
    for entry, own in zip(prompt.entries, studied.of(prompt), strict=True):
        if not own.refusal and not (is_fitted and entry.is_graded):
            reading = bundle.read(studied.embeddings[own.text_key][None]).of_essay(0)
            estimate = estimator.estimate(reading)
            units.append([each.score for each in estimate.criteria or [estimate]])
    return learned.report, np.array(list(map(rubric.total_from_units, units)))
