"""The model card: README.md in every bundle."""

import re

from aes_sdk.evaluation.tables import show
from aes_sdk.metrics import fisher_mean
from aes_sdk.model.manifest import Manifest
from trainer.checkpoint import Trained
from trainer.export.check import HeldOut

_NOT_STATED = "Not stated by whoever trained this model."
_LIMITS = """\
- The scores imitate the raters of the training essays, with their biases. They lean on length, and
  do not check that an essay is true, original or well reasoned.
- Do not let a score decide a grade that matters, a placement or an admission without a person who
  reads the essay. Read every essay that needs review.
- On another prompt, add graded essays with `aes prompt add`, and check with `aes evaluate`."""
_NO_ORDER = """
- Trained without the language stage, this model does not flag shuffled words."""


def render_card(manifest: Manifest, trained: Trained, held_out: HeldOut, fp32_gap: float) -> str:
    settings, corpus = trained.settings, trained.corpus
    figures = held_out.bundle, held_out.pytorch, held_out.word_count
    rows = [
        [_text(prompt.name), _text(prompt.title or ""), str(prompt.scale),
         str(len(corpus.train.of_prompt(index))), str(len(corpus.validation.of_prompt(index))),
         *(show(qwks.get(prompt.name, float("nan"))) for qwks in figures)]
        for index, prompt in enumerate(corpus.prompts)
    ]  # fmt: skip
    rows.append(["**Fisher-z mean**", *[""] * 4, *(show(fisher_mean(q.values())) for q in figures)])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    language = f"{settings.language_steps:,} steps" if settings.language_steps else "none"
    if settings.feed_forward:
        language += f", then feed-forward blocks narrowed to {settings.feed_forward} neurons"
    weights = "fine-tuned" if settings.fine_tune else "frozen"
    best = trained.history.index(max(trained.history)) + 1
    return (
        f"""\
# Essay scoring model: {_text(manifest.name)}

A bundle for aes-sdk. It scores an essay by comparing it with graded reference essays (Bexte, Ding
and Horbach 2025). It holds the references' embeddings and scores, and none of their text.

| | |
| --- | --- |
| Encoder | {_text(manifest.provenance["encoder"])}, {manifest.provenance["layers"]} layers, \
windows of {settings.window} tokens |
| Language stage | {language} |
| Pair training | {settings.pairing} pairs, encoder {weights}, \
epoch {best} of {settings.epochs}, seed {settings.seed} |
| Scoring | {manifest.scoring}, {manifest.precision} |
| Language of the essays | {"English" if manifest.language == "en" else "not English"} |

## Data

{len(corpus.train):,} training essays and {len(corpus.validation):,} validation essays.
{settings.data.strip()}

**Credit.** {settings.credit.strip() or _NOT_STATED}

**Terms.** {settings.terms.strip() or _NOT_STATED}

## Figures

Quadratic weighted kappa (QWK) on the validation essays, prompt given. They also chose the epoch,
so these figures may be a little high.

| Prompt | Title | Scale | Training | Validation | This bundle | PyTorch | Word count alone |
| --- | --- | --- | --- | --- | --- | --- | --- |
{table}

The fp32 graph differs from PyTorch by at most {fp32_gap:.0e} on essays of several lengths.
{manifest.precision} costs {held_out.qwk_cost:z.4f} QWK on unrounded scores.

## Limits

{_LIMITS}{"" if manifest.signals else _NO_ORDER}
{settings.limits.strip()}
""".rstrip()
        + "\n"
    )


def _text(name: str) -> str:
    """A user's name as Markdown text, not markup."""
    return re.sub(r"([\\`*_\[\]<>|&#])", r"\\\1", " ".join(name.split()))
