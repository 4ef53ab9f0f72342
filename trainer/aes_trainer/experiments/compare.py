"""What `aes compare` does: trains each method on a user's essays, and weighs QWK against cost."""

import json
import math
import time
import warnings
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

import click
import numpy as np

from aes_sdk import AesError, InputError, PromptWarning, Scorer
from aes_sdk.cli.terminal import note, warn
from aes_sdk.core.model.manifest import read_manifest
from aes_sdk.core.scale import Floats, from_unit
from aes_sdk.core.system.files import atomic_path
from aes_trainer.configure import make_settings, used, uses
from aes_trainer.corpus import Corpus
from aes_trainer.experiments.compare_report import WORD_COUNT, Row, draw, held_out_qwk, print_rows
from aes_trainer.export.bundle import export_bundle
from aes_trainer.export.check import bundle_scores
from aes_trainer.feature_cache import FeatureCache, fingerprint
from aes_trainer.methods import METHODS
from aes_trainer.neural.loop import pick_device
from aes_trainer.predict import word_count_baseline
from aes_trainer.settings import Given, Settings, recipes
from aes_trainer.splitting import HELD_OUT_ONE_IN, divide, one_in
from aes_trainer.train import finish, fit

SHIPPED = "shipped"
_CHEAPEST_FIRST = tuple(
    dict.fromkeys((SHIPPED, "ngram", "glove", "similarity", "bert-features", *METHODS))
)
_TIMED_ESSAYS = 30

Systems = dict[str, Settings | None]  # The shipped model has no settings.


def choose_systems(listed: str | None, encoder: str | None, vectors: str | None) -> Systems:
    """From --methods: the settings of each method or recipe, by its label."""
    names = [name.strip() for name in listed.split(",")] if listed else list(_CHEAPEST_FIRST)
    if not (listed or vectors):
        names = [name for name in names if not _reads_vectors(name)]
        note(f"Without --vectors, {', '.join(filter(_reads_vectors, METHODS))} is left out.")
    systems: Systems = {}
    for name in names:
        if name not in (SHIPPED, *METHODS, *recipes()) and not Path(name).is_file():
            known = ", ".join((*_CHEAPEST_FIRST, *recipes()))
            raise InputError(f"Unknown method {name!r}. Give a recipe file, or use: {known}.")
        label = Path(name).stem
        if label in systems:
            raise InputError(f"--methods names {label!r} twice. Give each once.")
        systems[label] = None if name == SHIPPED else _settings(name, encoder, vectors)
    return systems


def _reads_vectors(name: str) -> bool:
    return name in METHODS and "vectors" in METHODS[name].SETTINGS


def _settings(name: str, encoder: str | None, vectors: str | None) -> Settings:
    recipe = None if name in METHODS else name
    options: Given = {} if recipe else {"method": name}
    if _reads_vectors(name):
        options["vectors"] = vectors
    if uses(make_settings(recipe, options), "encoder"):
        options["encoder"] = encoder
    return make_settings(recipe, options)


def run_comparison(
    given: Corpus, systems: Systems, folder: Path, device_name: str, as_json: bool
) -> bool:
    """Return whether every system has run."""
    if not given.test:
        held = one_in(HELD_OUT_ONE_IN, given.train, given, 0)
        given = replace(given, train=given.train.without(held), test=given.train.take(held))
    corpus = divide(given, 0, warn, find_test=False)
    if len(test := corpus.test) < 2:
        raise InputError("Fewer than 2 different essays are left to judge on. Add other essays.")
    cache = FeatureCache(folder / "work", pick_device(device_name))
    cache.folder.mkdir(parents=True, exist_ok=True)
    note(
        f"{len(corpus.train):,} essays to train on, {len(corpus.validation):,} to pick epochs and "
        f"{len(test):,} to judge on. If this is stopped, the same command resumes from {folder}."
    )
    baseline = word_count_baseline(corpus, corpus.prompts, test)
    rows = [Row(WORD_COUNT, *held_out_qwk(corpus, baseline))]
    for name, settings in systems.items():
        note(f"{name}:")
        try:
            if settings is None:
                scorer, seconds, bundle = *_shipped_with_prompts(corpus), None
            else:
                seconds, bundle = _train(corpus, settings, cache, folder / name), str(folder / name)
                scorer = Scorer(bundle, device="cpu")
        except AesError as error:
            warn(f"{name} is not run: {error}")
            rows.append(Row(name, error=str(error)))
            continue
        scores, latency = _score(scorer, corpus)
        rows.append(Row(name, *held_out_qwk(corpus, scores), seconds, latency, bundle))

    report = json.dumps({"test_essays": len(test), "methods": list(map(asdict, rows))}, indent=2)
    with atomic_path(folder / "comparison.json") as scratch:
        scratch.write_text(report + "\n")
    draw(rows, folder / "comparison.png")
    click.echo(report) if as_json else print_rows(rows, len(test))
    note(f"Wrote {folder / 'comparison.png'}. The bundles beside it work with --model.")
    return not any(row.error for row in rows)


def _shipped_with_prompts(corpus: Corpus) -> tuple[Scorer, float]:
    scorer, train, began = Scorer(device="cpu"), corpus.train, time.perf_counter()
    for index, prompt in enumerate(corpus.prompts):
        graded = train.take(train.of_prompt(index))
        scores = from_unit(graded.scores, prompt.scale).round(9)
        with warnings.catch_warnings(action="ignore", category=PromptWarning):
            scorer.add_prompt(
                prompt.name, scale=prompt.scale, essays=graded.texts, scores=scores, replace=True
            )
    return scorer, time.perf_counter() - began


def _train(corpus: Corpus, settings: Settings, cache: FeatureCache, bundle: Path) -> float:
    """Return the seconds of feature extraction and training, also if an earlier run spent them."""
    vectors = Path(settings.vectors)
    changed = vectors.stat().st_mtime_ns if vectors.is_file() else None
    key = fingerprint(used(settings), changed, corpus.to_json(), corpus.test.to_json())
    receipt = cache.folder / f"{key}.json"
    with suppress(OSError, ValueError, AesError):
        model_id, seconds = json.loads(receipt.read_bytes())
        if model_id == read_manifest(bundle).model_id:
            return float(seconds)
    fitted = fit(corpus, settings, cache)
    seconds = fitted.seconds[-1]
    if not (settings.fine_tune and fitted.model.classifiers):
        seconds += cache.cost(fitted.extractor, corpus.train.essays)
    export_bundle(finish(fitted), bundle.resolve())
    with atomic_path(receipt) as scratch:
        scratch.write_text(json.dumps([read_manifest(bundle).model_id, seconds]))
    return float(seconds)


def _score(scorer: Scorer, corpus: Corpus) -> tuple[Floats, float]:
    """Scores on 0-1, and the median milliseconds of one essay alone."""
    test, times = corpus.test, []
    scores, _ = bundle_scores(scorer, corpus.prompts, test)
    for index in range(0, len(test), math.ceil(len(test) / _TIMED_ESSAYS)):
        began = time.perf_counter()
        scorer.score(test.texts[index], corpus.prompts[test.prompts[index]].name)
        times.append(1000 * (time.perf_counter() - began))
    return scores, float(np.median(times))
