"""Bexte et al., Figure 4: how far the prompts lie apart after either kind of pairing."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

from aes_sdk.core.model.features import SURFACE_SIZE, Embeddings
from aes_sdk.core.scale import Floats
from aes_trainer.experiments.cells import Cell, Outcome, Results
from aes_trainer.experiments.datasets import Task
from aes_trainer.experiments.mixed_prompts import mixed_place
from aes_trainer.experiments.plan import Experiment
from aes_trainer.experiments.plots import panels
from aes_trainer.experiments.tables import Figure, mean_of, table
from aes_trainer.model import Fitted

_NEIGHBOURS, _PERPLEXITY = 10, 30


def separation(vectors: Embeddings, prompts: NDArray[np.int64]) -> float:
    """The share of each essay's nearest neighbours that answer the same prompt."""
    search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(vectors) - 1)).fit(vectors)
    return float((prompts[search.kneighbors(return_distance=False)] == prompts[:, None]).mean())


def _space(fitted: Fitted, task: Task, _: Floats) -> Outcome:
    vectors, prompts = fitted.embed(task.test)[:, SURFACE_SIZE:], task.test.prompts
    flat = TSNE(perplexity=min(_PERPLEXITY, len(vectors) - 1), random_state=0).fit_transform(
        vectors
    )
    counts = np.bincount(prompts)
    return {
        "separation": separation(vectors, prompts),
        "chance": float((counts * (counts - 1)).sum() / (len(prompts) * (len(prompts) - 1))),
        "points": flat.astype(float).round(2).tolist(),
        "prompts": prompts.tolist(),
    }


class EmbeddingSpace(Experiment):
    """`aes experiment embedding-space`."""

    def cells(self) -> Iterator[Cell]:
        """Both kinds of pairing on both corpora."""
        for dataset in (self.plan.asap, self.plan.persuade):
            for pairing in ("standard", "generalize"):
                settings = self.plan.similarity(dataset, pairing, fine_tune=True)
                place, task = (
                    mixed_place(dataset, dataset.names),
                    partial(dataset.mixed, dataset.names),
                )
                yield Cell(f"fine-tuned-{pairing}", place, settings, dataset, task, _space)

    def report(self, results: Results, picture: Path) -> Iterator[str]:
        """A t-SNE plot and a separation for each cell."""
        yield (
            "# Embedding spaces\n\nBexte et al. (2025), Figure 4. The encoder is fine-tuned on a "
            "mix of all prompts, and embeds the test essays. Separation is the share of an essay's "
            "ten nearest neighbours that answer its own prompt, taken before t-SNE."
        )
        rows = []
        with panels(picture, 2, 2, (9, 8)) as axes:
            for panel, cell in zip(axes, self.cells(), strict=True):
                labels = [cell.dataset.name.upper(), cell.settings.pairing]
                panel.set(title=", ".join(labels), xticks=[], yticks=[])
                figures: list[Figure] = [None] * 4
                if outcome := results.get(cell):
                    means = (mean_of(outcome[name].values()) for name in ("qwk", "word_count"))
                    figures = [outcome["separation"], outcome["chance"], *means]
                    _draw(panel, outcome)
                rows.append([*labels, *figures])
        yield table(["Corpus", "Pairs", "Separation", "By chance", "QWK", "Word count alone"], rows)


def _draw(panel: Any, outcome: Outcome) -> None:
    prompts = np.array(outcome["prompts"])
    colours = colormaps["tab20"]((2 * prompts + prompts // 10) % 20)
    panel.scatter(*np.array(outcome["points"]).T, c=colours, s=9, linewidths=0)
    panel.set_xlabel(f"A colour for each prompt. Separation {outcome['separation']:.2f}")
