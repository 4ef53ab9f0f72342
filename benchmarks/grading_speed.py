"""What criteria and one more grade cost, as ratios within one run. Needs a quiet machine."""

import tempfile
import warnings
from functools import partial
from statistics import median

from aes_sdk import PromptWarning, Scorer
from aes_sdk.cli.bench import milliseconds
from benchmarks import common
from benchmarks.criteria import ELLIPSE_TRAITS, traits

_GRADED, _TIMED, _ADDED = 100, 300, 30


def _one_more_grade(scorer: Scorer, prompt: str, marks: dict[str, object]) -> float:
    """The median, each time on a prompt of the same size."""

    def add(text: str) -> None:
        scorer.add_grades(prompt, essays=[text], scores=[marks[text]], ids=["new"])

    times = []
    for text in marks:
        times.append(milliseconds(add, text))
        scorer.remove_grades(prompt, ["new"])
    return median(times)


def _row(model: str, folder: str | None) -> list[object]:
    everyone = common.everyone(common.load("ellipse", "sample"))
    (graded, rest), marks = common.draw(everyone, _GRADED, 0), traits("ELLIPSE")
    scorer, scale, texts = (
        Scorer(model, prompts_dir=folder),
        common.ELLIPSE_SCALE,
        common.texts(graded),
    )
    common.teach(scorer, "one", graded, scale)
    scores = [marks[essay.id] for essay in graded]
    scorer.add_prompt("six", scale=scale, criteria=ELLIPSE_TRAITS, essays=texts, scores=scores)
    # Each has its own word caches, so that neither gains from the other's turn.
    other = Scorer(model, prompts_dir=folder)
    if folder is None:
        common.teach(other, "one", graded, scale)
    runs = {"one": partial(other.score, prompt="one"), "six": partial(scorer.score, prompt="six")}
    one, six = map(median, common.in_turns(runs, common.texts(rest[:_TIMED])).values())
    new = rest[_TIMED : _TIMED + 2 * _ADDED]
    plain = _one_more_grade(scorer, "one", {e.text: e.score for e in new[:_ADDED]})
    by_criteria = _one_more_grade(scorer, "six", {e.text: marks[e.id] for e in new[_ADDED:]})
    costs = (f"{ms:.0f} ms ({ms / one:.1f})" for ms in (plain, by_criteria))
    return [f"{model}, in {'a folder' if folder else 'memory'}", f"{six / one:.2f}", *costs]


def main() -> None:
    """Measure, and print the figures as docs/benchmarks.md has them."""
    warnings.simplefilter("ignore", PromptWarning)
    rows = []
    for model in common.SHIPPED:
        with tempfile.TemporaryDirectory() as folder:
            rows += [_row(model, None), _row(model, folder)]
    header = ["Six criteria over one", "One more grade (in essays scored)", "With six criteria"]
    common.print_table(["Model and store", *header], rows)


if __name__ == "__main__":
    main()
