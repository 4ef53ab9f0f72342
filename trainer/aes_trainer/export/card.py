"""The model card: README.md in every bundle."""

import re
from collections.abc import Iterator

from aes_sdk.core.model.manifest import Manifest
from aes_sdk.evaluation.tables import show
from aes_trainer.corpus import Corpus
from aes_trainer.figures import HeldOut
from aes_trainer.methods import METHODS
from aes_trainer.model import Trained

_NOT_STATED = "Not stated by whoever trained this model."
_LIMITS = """\
- The scores imitate the raters of the training essays, with their biases. They lean on length, and
  do not check that an essay is true, original or well reasoned.
- Do not let a score decide a grade that matters, a placement or an admission without a person who
  reads the essay. Read every essay that needs review.
- On another prompt, add graded essays with `aes prompt add`, and check with `aes evaluate`."""
_NO_ORDER = "- Unlike a reader, this model does not flag shuffled words."
_CUT = "- It reads only an essay's first window, and flags a longer essay as truncated."
_MEASURED = """\
That is this bundle's quadratic weighted kappa on the test essays, prompt given, as a Fisher-z mean
over the prompts. They had no part in its weights, its epoch or its intervals."""
_NOT_MEASURED = """\
The validation essays helped to make this model, so a figure on them would flatter it. Measure it
with `aes evaluate`, on graded essays that it has not seen."""


def render_card(
    manifest: Manifest, trained: Trained, held_out: HeldOut | None, fp32_gap: float, cost: float
) -> str:
    """`fp32_gap` and `cost` are what the export's checks found."""
    settings, corpus = trained.settings, trained.corpus
    facts = "\n".join(f"| {name} | {fact} |" for name, fact in _facts(manifest, trained))
    source = "scikit-learn" if trained.estimators else "PyTorch"
    checks = [
        f"In fp32 the bundle differs from {source} by at most {fp32_gap:.0e} on essays of several "
        "lengths."
    ]
    if manifest.precision != "fp32":
        checks.append(f"{manifest.precision} costs {cost:z.4f} QWK on unrounded validation scores.")
    limits = [_LIMITS]
    if not manifest.signals:
        limits.append(_NO_ORDER)
    if settings.truncates:
        limits.append(_CUT)
    blocks = [
        f"# Essay scoring model: {_text(manifest.name)}",
        f"A bundle for aes-sdk, which holds no essay's text.\n{METHODS[settings.method].SUMMARY}",
        f"| | |\n| --- | --- |\n{facts}",
        "## Data",
        f"{len(corpus.train):,} training essays, {len(corpus.validation):,} validation essays and "
        f"{len(corpus.test):,} test essays.\n{settings.data.strip()}",
        f"**Credit.** {settings.credit.strip() or _NOT_STATED}",
        f"**Terms.** {settings.terms.strip() or _NOT_STATED}",
        "## Figures",
        f"{headline(held_out)}.",
        _MEASURED if held_out else _NOT_MEASURED,
        _prompts_table(corpus, held_out),
        "\n".join(checks),
        "## Limits",
        "\n".join([*limits, settings.limits.strip()]),
    ]
    return "\n\n".join(block.rstrip() for block in blocks) + "\n"


def headline(held_out: HeldOut | None) -> str:
    """The figure in one line, for the card and the terminal alike."""
    if held_out is None:
        return "Held-out QWK: not measured, as too few essays were set aside to test on"
    line = (
        f"Held-out QWK: {show(held_out.qwk)} (word count alone: {show(held_out.word_count)}) "
        f"on {held_out.essays:,} essays that chose nothing"
    )
    if held_out.interval is None:
        return line
    low, high = held_out.interval
    return f"{line}, 95% interval {low:z.2f} to {high:z.2f}"


def _prompts_table(corpus: Corpus, held_out: HeldOut | None) -> str:
    header = ["Prompt", "Title", "Scale", "Training", "Validation"]
    if held_out:
        header += ["Test", "QWK", "Word count alone"]
    rows = [header, ["---"] * len(header)]
    for index, prompt in enumerate(corpus.prompts):
        row = [_text(prompt.name), _text(prompt.title or ""), _text(str(prompt.rubric.total))]
        row += [str(len(split.of_prompt(index))) for split in (corpus.train, corpus.validation)]
        if held_out:
            figures = held_out.by_prompt.get(prompt.name)
            row.append(str(len(corpus.test.of_prompt(index))))
            row += map(show, figures) if figures else ["too few essays"] * 2
        rows.append(row)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _facts(manifest: Manifest, trained: Trained) -> Iterator[tuple[str, str]]:
    settings, provenance = trained.settings, manifest.provenance
    if manifest.is_convolutional:
        table = _text(provenance["encoder"])
        yield (
            "Encoder",
            f"{provenance['layers']} convolutions over a narrowed token table of {table}",
        )
    elif trained.backbone:
        reads = "the first" if settings.truncates else "windows of"
        name, layers = _text(provenance["encoder"]), provenance["layers"]
        yield "Encoder", f"{name}, {layers} layer(s), {reads} {settings.window} tokens"
    if settings.teacher:
        teacher = _text(provenance["teacher"])
        yield "Distilled", f"from the model {teacher}, {settings.distil_steps:,} steps"
    if settings.language_steps:
        stage = f"{settings.language_steps:,} steps"
        if settings.feed_forward:
            stage += f", then feed-forward blocks narrowed to {settings.feed_forward} neurons"
        yield "Language stage", stage
    if history := trained.history:
        objective = "classes" if trained.classifiers else f"{settings.pairing} pairs"
        weights = "fine-tuned" if settings.fine_tune else "frozen"
        epoch = f"epoch {history.index(max(history)) + 1} of {len(history)}"
        yield "Training", f"{objective}, encoder {weights}, {epoch}, seed {settings.seed}"
    yield from ((name, _text(fact)) for name, fact in trained.facts.items())
    if settings.bins:
        yield "Classes", f"{settings.bins} equal bins of each scale"
    yield "Scoring", f"{manifest.scoring}, {manifest.precision}"
    yield "Language of the essays", "English" if manifest.language == "en" else "not English"


def _text(name: str) -> str:
    """A user's name as Markdown text, not markup."""
    return re.sub(r"([\\`*_\[\]<>|&#])", r"\\\1", " ".join(name.split()))
