"""`aes_sdk.evaluate`: scores that are given in Python, as `aes evaluate` judges those of a file."""

import math
import sys
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from aes_sdk.core.errors import InputError
from aes_sdk.core.grading import Grading, GradingLike, as_grading
from aes_sdk.core.result import Result
from aes_sdk.core.scale import Scale, format_number, from_unit, to_unit
from aes_sdk.evaluation.assess import assess
from aes_sdk.evaluation.results import Evaluation
from aes_sdk.evaluation.sample import NO_GROUP, Row, collect, mostly_codes, on_even_steps
from aes_sdk.formats.records import Record
from aes_sdk.formats.tables.columns import Rating, called, read_score

Scores = Iterable[float | str | None]
Labels = Iterable[object]


def evaluate(
    human: Scores,
    predicted: Iterable[Result | float | str | None],
    scale: GradingLike | None = None,
    second: Scores | None = None,
    groups: Labels | Mapping[str, Labels] | None = None,
) -> Evaluation:
    """Compare a system's scores with human ones, and hold that against the usual thresholds.

    Each sequence has one item for each essay, in the same order: a list, a numpy array or a pandas
    Series. A row without both scores (None, NaN), or with a rater's code such as "OT", is left out
    and named in `left_out` by its position, counted from 1.

    Args:
        human: The human scores.
        predicted: Numbers, best unrounded, or `Result`s. A `Result` that is `graded` is left out.
        scale: That of the human scores: numbers or levels, as for a prompt. By default the
            Results' own, or for numbers the narrowest that holds them. Results on another are
            converted.
        second: A second rater's scores, missing where an essay had only one.
        groups: A label for each essay, or a mapping or DataFrame of several such columns by name.
    """
    grading = None if scale is None else as_grading(scale)
    grouped = _groups_by_name(groups)
    given: dict[str, Any] = {"human": human, "predicted": predicted}
    if second is not None:
        given["second"] = second
    columns = _aligned(given | {f"groups[{name!r}]": labels for name, labels in grouped.items()})
    predictions = _on_one_scale(columns["predicted"], grading.scale if grading else None)
    results = [item if isinstance(item, Result) else None for item in predictions]
    columns["predicted"] = [p.raw if isinstance(p, Result) else p for p in predictions]
    ratings = {name: _ratings(columns.pop(name), name, grading) for name in given}
    rows = []
    for index, result in enumerate(results):
        scores: dict[str, Any] = {name: column[index] for name, column in ratings.items()}
        labels = tuple(_label(column[index]) for column in columns.values())
        row = Row(id=str(index + 1), where=f"Essay {index + 1}", groups=labels, **scores)
        row = row.with_result(result) if result else row
        rows.append(on_even_steps(row, grading) if grading else row)
    sample = collect(rows, tuple(grouped), grading.grid if grading else None)
    sample.check_comparable("The input", "Check {human} and {predicted}.")
    models = " and ".join(dict.fromkeys(result.model for result in results if result))
    return assess(sample, f"the model {models}" if models else "the scores in `predicted`")


def _groups_by_name(groups: Any) -> dict[str, Any]:
    if groups is None:
        return {}
    if isinstance(groups, Mapping) or (hasattr(groups, "columns") and hasattr(groups, "items")):
        return {str(name): labels for name, labels in groups.items()}
    name = getattr(groups, "name", None)
    return {name if isinstance(name, str) and name else "group": groups}


def _aligned(given: dict[str, Any]) -> dict[str, list[Any]]:
    """Each argument as a list. Raise InputError if their lengths or orders differ."""
    columns = {name: _as_column(items, name) for name, items in given.items()}
    count = len(columns["human"])
    for name, items in columns.items():
        if len(items) != count:
            raise InputError(
                f"`human` has {count} items but `{name}` has {len(items)}. Give one for each "
                "essay, and None where there is no value."
            )
    if not count:
        raise InputError("There are no scores to compare. Give one for each essay.")
    _check_same_order(given)
    return columns


def _as_column(items: Any, name: str) -> list[Any]:
    """Refuse what would be misread: a string by letter, a dict or table by key, a set unordered."""
    flat = len(getattr(items, "shape", (0,))) == 1
    if isinstance(items, str | bytes | Mapping | Set) or not (flat and isinstance(items, Iterable)):
        shape = "" if flat else f" of shape {items.shape}"
        raise InputError(
            f"`{name}` is a {type(items).__name__}{shape}. Give a list or a single column, with "
            "one item for each essay."
        )
    return list(items)


def _check_same_order(given: dict[str, Any]) -> None:
    """Refuse Series with the same index in different orders, as items pair by position."""
    pandas = sys.modules.get("pandas")
    series = {name: s for name, s in given.items() if pandas and isinstance(s, pandas.Series)}
    orders: dict[frozenset[object], tuple[str, list[object]]] = {}
    for name, values in series.items():
        order = list(values.index)
        other, expected = orders.setdefault(frozenset(order), (name, order))
        if order != expected:
            raise InputError(
                f"`{other}` and `{name}` have the same index in different orders. Match them with "
                ".reindex(), or give .to_numpy() of each to pair them by position."
            )


def _on_one_scale(predicted: list[Any], scale: Scale | None) -> list[Any]:
    if not any(isinstance(item, Result) for item in predicted):
        return predicted
    for number, item in enumerate(predicted, 1):
        if not (isinstance(item, Result) or _is_missing(item)):
            raise InputError(
                f"Essay {number}: `predicted` has a {type(item).__name__} among its Results. "
                "Give only Results, or only numbers."
            )
    results = [_on_scale(item, scale) if isinstance(item, Result) else None for item in predicted]
    scales: dict[str | None, Scale] = {}
    for result in results:
        if result and scales.setdefault(result.prompt, result.scale) != result.scale:
            raise InputError(
                f"The Results of one prompt are on the scales {scales[result.prompt]} and "
                f"{result.scale}. Evaluate them apart, or give `scale`, that of the human scores."
            )
    return results


def _on_scale(result: Result, scale: Scale | None) -> Result:
    """The result with its `raw` and `interval` converted to `scale`."""
    if scale is None or scale == result.scale:
        return result

    def convert(value: Any) -> Any:
        return None if value is None else round(from_unit(to_unit(value, result.scale), scale), 9)

    interval = result.interval and (convert(result.interval[0]), convert(result.interval[1]))
    return replace(result, raw=convert(result.raw), interval=interval, scale=scale)


def _ratings(items: list[Any], name: str, grading: Grading | None) -> list[Rating]:
    ratings = [_rating(item, name, f"Essay {n}", grading) for n, item in enumerate(items, 1)]
    if codes := mostly_codes(ratings):
        examples = ", ".join(map(repr, list(dict.fromkeys(codes))[:4]))
        raise InputError(
            f"`{name}` holds mostly words ({examples}). Give numbers, or give `scale` the levels."
        )
    return ratings


def _rating(item: object, name: str, where: str, grading: Grading | None) -> Rating:
    if grading and isinstance(item, str) and (level := grading.level(item)) is not None:
        return level
    if _is_missing(item):
        return None
    if isinstance(item, bool) or not isinstance(item, str | Real | Decimal):
        kind = type(item).__name__
        raise InputError(f"{where}: the {name} score is a {kind}. Give a number, or None.")
    if isinstance(item, str):
        return read_score(called("cell", f"{name} score"), Record(where, {"cell": item}))
    try:
        # A float32's 0.3 is not the float 0.3, and would lie beside the scale's step or end.
        number = float(str(item) if isinstance(item, np.floating) else item)
    except OverflowError:
        number = math.inf
    if math.isinf(number):
        raise InputError(f"{where}: the {name} score is not finite. Give a number, or None.")
    return number


def _label(item: object) -> str:
    if _is_missing(item):
        return NO_GROUP
    # pandas makes floats of a column of school years as soon as one is missing.
    return (format_number(item) if isinstance(item, float) else str(item).strip()) or NO_GROUP


def _is_missing(item: object) -> bool:
    if isinstance(item, Decimal):
        return item.is_nan()
    if isinstance(item, float | np.floating):
        return math.isnan(item)
    return item is None or type(item).__name__ in ("NAType", "NaTType", "MaskedConstant")
