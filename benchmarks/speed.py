"""QWK against latency: the shipped models beside their peers, in one run. Needs a quiet machine."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import click
import numpy as np
import tokenizers
from sklearn.linear_model import RidgeCV

from aes_sdk import Scale, Scorer
from aes_sdk.core.metrics import fisher_mean, qwk, word_count_scores
from aes_sdk.core.scale import Floats, snap
from aes_sdk.core.system.threads import available_cpus
from aes_sdk.lms.graded.reading import Graded
from benchmarks import common, peers
from benchmarks.common import human, texts, word_counts

_SCALE, _PROMPT = Scale(1, 6), "persuade-3"
_DISTILBERT, _MINILM = "DistilBERT, PyTorch", "MiniLM, fp32"
_OURS = {"aes-sdk default": "default", "aes-sdk fast": "fast"}
_PAIRED = f"{peers.PAIRS} pairs, uncached"

# A prompt's name, its training essays and its test essays, to scores.
Predict = Callable[[str, list[Graded], list[Graded]], Floats]


@dataclass(frozen=True)
class System:
    """One row of the table."""

    run: Callable[[str], object]
    predict: Predict | None = None


def _by_scorer(scorer: Scorer) -> Predict:
    return lambda name, _, test: common.raws(scorer.score_batch(texts(test), name))


def _by_ridge(label: str, embed: peers.Embed) -> Predict:
    """A ridge on the embedding and the length, stretched to the scores' spread as our fit is."""

    def predict(_: str, train: list[Graded], test: list[Graded]) -> Floats:
        vectors = peers.remembered(label, embed, texts(train + test))
        length = np.log(word_counts(train + test))
        features = np.column_stack([vectors, length, length**2])
        features = (features - features[: len(train)].mean(0)) / features[: len(train)].std(0)
        features[:, :-2] /= np.sqrt(vectors.shape[1])  # All dimensions together weigh as much.
        ridge = RidgeCV(np.logspace(-2, 3, 16)).fit(features[: len(train)], human(train))
        known, new = np.split(ridge.predict(features), [len(train)])
        return np.asarray(known.mean() + (new - known.mean()) * human(train).std() / known.std())

    return predict


def _by_pairs(scorer: Scorer) -> Predict:
    def predict(_: str, train: list[Graded], test: list[Graded]) -> Floats:
        references = common.draw(train, peers.PAIRS, 0)[0]
        score = partial(
            peers.paired_score, scorer._engine.bundle, references=references, scale=_SCALE
        )
        return np.array(list(map(score, texts(test))))

    return predict


def _by_word_count(_: str, train: list[Graded], test: list[Graded]) -> Floats:
    return word_count_scores(word_counts(train), human(train), word_counts(test), _SCALE)


def _qwk(predict: Predict) -> float:
    train, test = common.load("persuade", "train"), common.load("persuade", "test")
    return fisher_mean(
        qwk(human(essays), snap(predict(name, train[name], essays), _SCALE))
        for name, essays in test.items()
    )


def _systems() -> dict[str, System]:
    minilm, remembering = peers.MiniLM(), common.remembering_scorer("default")
    static = peers.model2vec(minilm)
    references = common.draw(common.load("persuade", "train")[_PROMPT], peers.PAIRS, 0)[0]
    bundle = Scorer(device="cpu")._engine.bundle
    paired = partial(peers.paired_score, bundle, references=references, scale=_SCALE)
    systems = {
        _PAIRED: System(paired, _by_pairs(remembering)),
        _DISTILBERT: System(peers.distilbert()),
        _MINILM: System(minilm, _by_ridge("minilm", minilm)),
        "N-grams": System(
            partial(peers.ngrams().score, prompt=_PROMPT), _by_scorer(peers.ngrams())
        ),
        "model2vec": System(static, _by_ridge("model2vec", static)),
    }
    for label, model in _OURS.items():
        predict = _by_scorer(common.remembering_scorer(model))
        for suffix, threads in (("", None), (", one thread", 1)):
            run = partial(Scorer(model, device="cpu", threads=threads).score, prompt=_PROMPT)
            systems[label + suffix] = System(run, None if suffix else predict)
    return systems


def _plot(medians: dict[str, float], qwks: dict[str, float], counted: float, path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, figure_of in qwks.items():
        colour, point = "#2563b4" if name in _OURS else "#555555", (medians[name], figure_of)
        axes.plot(*point, "o", color=colour, markersize=9 if name in _OURS else 6)
        label = name.replace(", ", ",\n")
        axes.annotate(label, point, (0, 9), textcoords="offset points", ha="center", color=colour)
    note = {"color": "#777777", "fontsize": 9, "textcoords": "offset points"}
    axes.axhline(counted, color="#999999", linestyle="--", linewidth=1)
    axes.annotate("Word count alone", (4, counted), (0, 4), **note)  # type: ignore[arg-type]
    axes.axvline(medians[_DISTILBERT], color="#999999", linestyle=":", linewidth=1)
    place, label = (medians[_DISTILBERT], 0.64), f"{_DISTILBERT}\n(time only)"
    axes.annotate(label, place, (-5, 5), ha="right", **note)  # type: ignore[arg-type]
    axes.set(
        xscale="log",
        xlim=(min(medians.values()) / 3, 5 * max(medians.values())),
        ylim=(0.64, 0.8),
        ylabel="QWK on PERSUADE's test split",
    )
    axes.set_xlabel(f"Median milliseconds for one essay, on {available_cpus()} CPU cores")
    axes.set_xticks([0.1, 1, 10, 100, 1000], ["0.1", "1", "10", "100", "1,000"])
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


@click.command(help=__doc__)
@click.option("--essays", "count", default=150, show_default=True, help="To time each system on.")
@click.option("--picture", default="docs/researchers/qwk-latency.png", show_default=True)
def main(count: int, picture: str) -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    systems = _systems()
    times = common.in_turns({name: s.run for name, s in systems.items()}, common.timed(count))
    medians = {name: float(np.median(taken)) for name, taken in times.items()}
    qwks = {name: _qwk(s.predict) for name, s in systems.items() if s.predict}
    print(f"{available_cpus()} cores, {count} essays, tokenizers {tokenizers.__version__}\n")
    common.print_table(
        ["System", "QWK", "Median", "95th percentile", "Against DistilBERT", "Against MiniLM"],
        [
            [name, qwks.get(name, ""),
             *(f"{ms:,.{2 if ms < 10 else 1}f} ms" for ms in np.quantile(taken, [0.5, 0.95])),
             *(f"{medians[peer] / medians[name]:,.1f}" for peer in (_DISTILBERT, _MINILM))]
            for name, taken in times.items()
        ],
    )  # fmt: skip
    _plot(medians, qwks, _qwk(_by_word_count), picture)


if __name__ == "__main__":
    main()
