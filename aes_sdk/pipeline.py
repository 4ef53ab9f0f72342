"""An essay's way from text to Result, and how threads or a GPU share that work.

All ways on the CPU give the same result, to the last bit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from aes_sdk.flags import MAX_CHARACTERS, Flag
from aes_sdk.model.bundle import Bundle
from aes_sdk.model.encoder import Embeddings, Inputs, SimilarityModel
from aes_sdk.model.workers import ONE_THREAD, Turns, Workers
from aes_sdk.prompts.rubric import Rubric
from aes_sdk.result import Result
from aes_sdk.review import review, text_flags
from aes_sdk.scale import Floats, Scale, from_unit, snap
from aes_sdk.text.markup import visible
from aes_sdk.text.normalise import normalise_plain
from aes_sdk.text.prepared import Prepared, without_repeats
from aes_sdk.text.surface import surface_features

_ESSAYS_FOR_A_GPU, _ESSAYS_IN_A_TURN = 256, 8
_FEWEST_TURNS = 8  # For each thread. One stands idle during the first turn, and one at the end.


def not_text(value: object) -> str:
    return f"The essay is a {type(value).__name__}, not text. Give a str."


@dataclass(frozen=True)
class Pipeline:
    bundle: Bundle
    rubric: Rubric
    prompt: str | None
    scale: Scale

    def score_all(self, texts: Sequence[object], workers: Workers) -> list[Result]:
        model, distilled = self.bundle.model, self.bundle.manifest.distilled
        if model.batches:
            scored = [self._score(workers, some) for some in _chunks(texts, _ESSAYS_FOR_A_GPU)]
        elif len(texts) == 1:
            if distilled and workers.threads > 1 and isinstance(model, SimilarityModel):
                return [self._overlapped(texts[0], model, workers)]
            return self._score(workers, texts)  # The threads share its windows.
        elif distilled:  # Half of its time is Python's, which only one thread can run at once.
            size = min(_ESSAYS_IN_A_TURN, len(texts) // (_FEWEST_TURNS * workers.threads) or 1)
            scored = workers.map(partial(self._in_turns, Turns()), _chunks(texts, size))
        else:
            scored = workers.map(partial(self._score, ONE_THREAD), _chunks(texts, 1))
        return [result for some in scored for result in some]

    def _score(self, workers: Workers, texts: Sequence[object]) -> list[Result]:
        read = map(self._read, texts)
        return self._finish(
            [without_repeats(r) if isinstance(r, str) else r for r in read], workers
        )

    def _in_turns(self, turns: Turns, texts: Sequence[object]) -> list[Result]:
        with turns:
            return self._score(turns, texts)

    def _overlapped(self, text: object, model: SimilarityModel, workers: Workers) -> Result:
        """One core encodes the whole text, while another finds out whether all of it counts."""
        whole = self._read(text)
        if isinstance(whole, Result):
            return whole
        ids = model.tokenize(whole)
        windows = model.windowing.split(ids)

        def study() -> tuple[Prepared, tuple[Floats, set[Flag]] | None]:
            essay = without_repeats(whole)
            if essay.text != whole or not essay.words:
                return essay, None
            return essay, (surface_features(essay, len(ids)), self._flags(essay))

        vectors, outcome = workers.both(lambda: list(map(model.run, windows)), study)
        essay, studied = outcome
        if studied is None:
            return self._finish([essay], workers)[0]
        surface, flags = studied
        return self._judge(essay, Inputs(windows, surface).embedding(vectors), flags)

    def _read(self, text: object) -> str | Result:
        """The normalised text, or the result that says why there is none."""
        if not isinstance(text, str):
            return self._unscored(Flag.UNREADABLE, not_text(text))
        seen = visible(text)
        if len(seen.text) > MAX_CHARACTERS:
            return self._unscored(
                Flag.TOO_LONG,
                f"The essay is too long: over {MAX_CHARACTERS:,} characters. "
                "Check that it is one essay, and shorten or split it.",
            )
        if problem := seen.problem:
            return self._unscored(Flag.UNREADABLE, problem)
        return normalise_plain(seen.text)

    def _finish(self, read: list[Prepared | Result], workers: Workers) -> list[Result]:
        read = [
            self._unscored(Flag.BLANK) if isinstance(item, Prepared) and not item.words else item
            for item in read
        ]
        essays = [item for item in read if isinstance(item, Prepared)]
        flags = list(map(self._flags, essays))
        judged = map(self._judge, essays, self.bundle.model.embed_all(essays, workers), flags)
        return [item if isinstance(item, Result) else next(judged) for item in read]

    def _flags(self, essay: Prepared) -> set[Flag]:
        return text_flags(essay, self.rubric, self.bundle.manifest)

    def _judge(self, essay: Prepared, embedding: Embeddings, flags: set[Flag]) -> Result:
        features, merits = self.bundle.features(embedding[None])
        estimate = self.rubric.estimator.estimate(features[0], merits[0], embedding)
        centre, margin = _clip(estimate.score), estimate.margin * self.rubric.interval_factor
        raw, low, high = (
            # Rounded, so that float noise can neither leave the scale nor tip a tie.
            round(from_unit(_clip(unit), self.scale), 9)
            for unit in (centre, centre - margin, centre + margin)
        )
        score = float(snap(raw, self.scale))
        return Result(
            score=score,
            raw=raw,
            interval=(min(low, score), max(high, score)),
            scale=self.scale,
            prompt=self.prompt,
            flags=review(flags, essay, embedding, estimate, self.rubric, self.bundle.manifest),
            model=self.bundle.model_id,
        )

    def _unscored(self, flag: Flag, error: str | None = None) -> Result:
        model = self.bundle.model_id
        return Result(scale=self.scale, prompt=self.prompt, flags=(flag,), model=model, error=error)


def _chunks(texts: Sequence[object], size: int) -> list[Sequence[object]]:
    return [texts[start : start + size] for start in range(0, len(texts), size)]


def _clip(unit: float) -> float:
    return min(max(unit, 0.0), 1.0)
