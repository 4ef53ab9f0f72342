"""The model card: README.md in every bundle."""

import re
from collections.abc import Iterator

from aes_sdk.evaluation.tables import show
from aes_sdk.metrics import fisher_mean
from aes_sdk.model.manifest import Manifest
from aes_trainer.export.check import HeldOut
from aes_trainer.model import Trained

_NOT_STATED = "Not stated by whoever trained this model."
_LIMITS = """\
- The scores imitate the raters of the training essays, with their biases. They lean on length, and
  do not check that an essay is true, original or well reasoned.
- Do not let a score decide a grade that matters, a placement or an admission without a person who
  reads the essay. Read every essay that needs review.
- On another prompt, add graded essays with `aes prompt add`, and check with `aes evaluate`."""
_NO_ORDER = """
- Trained without the language stage, this model does not flag shuffled words."""
_CUT = """
- It reads only an essay's first window, and flags a longer essay as truncated."""
_METHODS = {
    "similarity": "It scores an essay by comparing it with graded reference essays, whose\n"
    "embeddings and scores it holds (Bexte, Ding and Horbach 2025).",
    "instance": "It classifies an essay with a head on a transformer's embedding.",
    "ngram": "It classifies an essay by its n-grams, with Naive Bayes (Mayfield and Black 2020).",
    "glove": "It classifies an essay by its mean word vector (Mayfield and Black 2020).",
    "bert-features": "It classifies an essay by a frozen [CLS] vector (Mayfield and Black 2020).",
}


def render_card(manifest: Manifest, trained: Trained, held_out: HeldOut, fp32_gap: float) -> str:
    settings, corpus = trained.settings, trained.corpus
    figures = held_out.bundle, held_out.original, held_out.word_count
    rows = [
        [_text(prompt.name), _text(prompt.title or ""), str(prompt.scale),
         str(len(corpus.train.of_prompt(index))), str(len(corpus.validation.of_prompt(index))),
         *(show(qwks.get(prompt.name, float("nan"))) for qwks in figures)]
        for index, prompt in enumerate(corpus.prompts)
    ]  # fmt: skip
    rows.append(["**Fisher-z mean**", *[""] * 4, *(show(fisher_mean(q.values())) for q in figures)])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    facts = "\n".join(f"| {name} | {fact} |" for name, fact in _facts(manifest, trained))
    chose = " They also chose the epoch,\nso these figures may be a little high." * bool(
        trained.history
    )
    cost = f"\n{manifest.precision} costs {held_out.qwk_cost:z.4f} QWK on unrounded scores."
    source = "scikit-learn" if settings.is_classical else "PyTorch"
    return (
        f"""\
# Essay scoring model: {_text(manifest.name)}

A bundle for aes-sdk, which holds no essay's text.
{_METHODS[settings.method]}

| | |
| --- | --- |
{facts}
| Language of the essays | {"English" if manifest.language == "en" else "not English"} |

## Data

{len(corpus.train):,} training essays and {len(corpus.validation):,} validation essays.
{settings.data.strip()}

**Credit.** {settings.credit.strip() or _NOT_STATED}

**Terms.** {settings.terms.strip() or _NOT_STATED}

## Figures

Quadratic weighted kappa (QWK) on the validation essays, prompt given.{chose}

| Prompt | Title | Scale | Training | Validation | This bundle | {source} | Word count alone |
| --- | --- | --- | --- | --- | --- | --- | --- |
{table}

In fp32 the bundle differs from {source} by at most {fp32_gap:.0e} on essays of several lengths.\
{"" if manifest.precision == "fp32" else cost}

## Limits

{_LIMITS}{"" if manifest.signals else _NO_ORDER}{_CUT if settings.truncates else ""}
{settings.limits.strip()}
""".rstrip()
        + "\n"
    )


def _facts(manifest: Manifest, trained: Trained) -> Iterator[tuple[str, str]]:
    settings, provenance = trained.settings, manifest.provenance
    if settings.teacher:
        table, teacher = _text(provenance["encoder"]), _text(provenance["teacher"])
        yield (
            "Encoder",
            f"{provenance['layers']} convolutions over a narrowed token table of {table}",
        )
        yield "Distilled", f"from the model {teacher}, {settings.distil_steps:,} steps"
    elif settings.has_encoder:
        reads = "the first" if settings.truncates else "windows of"
        name, layers = _text(provenance["encoder"]), provenance["layers"]
        yield "Encoder", f"{name}, {layers} layer(s), {reads} {settings.window} tokens"
    if settings.language_steps:
        narrowed = f", then feed-forward blocks narrowed to {settings.feed_forward} neurons"
        yield (
            "Language stage",
            f"{settings.language_steps:,} steps{narrowed * bool(settings.feed_forward)}",
        )
    if history := trained.history:
        lesson = "classes" if trained.classifiers else f"{settings.pairing} pairs"
        weights = "fine-tuned" if settings.fine_tune else "frozen"
        epoch = f"epoch {history.index(max(history)) + 1} of {len(history)}"
        yield "Training", f"{lesson}, encoder {weights}, {epoch}, seed {settings.seed}"
    if settings.method == "ngram":
        yield "N-grams", "words, characters" + ", and spaCy's part-of-speech tags" * settings.tags
    if trained.vectors:
        yield (
            "Word vectors",
            f"{_text(provenance['vectors'])}, {len(trained.vectors.words):,} words",
        )
    if settings.bins:
        yield "Classes", f"{settings.bins} equal bins of each scale"
    yield "Scoring", f"{manifest.scoring}, {manifest.precision}"


def _text(name: str) -> str:
    """A user's name as Markdown text, not markup."""
    return re.sub(r"([\\`*_\[\]<>|&#])", r"\\\1", " ".join(name.split()))
