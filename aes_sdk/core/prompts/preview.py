"""How a stored prompt's agreement and scores would move under another model. It writes nothing."""

from dataclasses import dataclass

import numpy as np

from aes_sdk.core.prompts.definition import Definition
from aes_sdk.core.prompts.fitted import fit_added
from aes_sdk.core.prompts.learning import Learner
from aes_sdk.core.prompts.report import PromptReport
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.prompts.validation import held_out
from aes_sdk.core.scale import Floats


@dataclass(frozen=True)
class Preview:
    """One prompt under two models. Shifts are in score units, and None without essays."""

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
    """Compare the models on the prompt's essays. Graded essays get cross-validated scores."""
    old, old_scores = _scored(store, prompt, now)
    new, new_scores = _scored(store, prompt, then)
    shifts = (new_scores - old_scores).round(9)
    figures = old.qwk, new.qwk, old.reliable, new.reliable, int(np.count_nonzero(shifts))
    if not len(shifts):
        return Preview(prompt.name, 0, *figures, None, None)
    largest = float(max(shifts, key=abs))
    return Preview(prompt.name, len(shifts), *figures, float(shifts.mean()), largest)


def _scored(
    store: PromptStore, prompt: Definition, learner: Learner
) -> tuple[PromptReport, Floats]:
    bundle, learned = learner.bundle, learner.cached(prompt, store) or learner.learn(prompt, store)
    fitted, analysis = fit_added(bundle, learned), learned.analysis
    units = held_out(learned.training, bundle).tolist() if fitted.calibrated else []
    for entry in prompt.entries:
        if entry.digest in analysis.essays and not (fitted.calibrated and entry.is_graded):
            essay = analysis.essays[entry.digest]
            reading = bundle.read(analysis.embeddings[essay.text_key][None]).of_essay(0)
            reading = reading._replace(content=essay.content)
            units.append(fitted.estimator.estimate(reading).by_criterion)
    return learned.report, np.array(list(map(prompt.rubric.total_from_units, units)))
