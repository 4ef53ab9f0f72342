"""`EssayScorer` among scikit-learn's own tools."""

import pickle

import essays
import numpy as np
import pandas as pd
import pytest
from conftest import FIXTURES
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from aes_sdk import InputError
from aes_sdk.sklearn import EssayScorer

pytestmark = pytest.mark.slow

SMALL = FIXTURES / "bundle-v1"
TABLE = pd.DataFrame(essays.graded("space", 42, seed=1))


def test_it_is_cross_validated_on_a_list_or_a_column():
    estimator = EssayScorer(SMALL, scale=(0, 3, 0.5))
    both = {"qwk": EssayScorer.score, "r2": "r2"}
    framed = cross_validate(estimator, TABLE[["text"]], TABLE.score, cv=3, scoring=both)
    listed = cross_val_score(estimator, list(TABLE.text), list(TABLE.score), cv=3)
    assert list(listed) == list(framed["test_qwk"])
    assert min(*listed, *framed["test_r2"]) > 0.6


def test_it_works_in_a_pipeline_and_a_clone_is_unfitted():
    pipeline = make_pipeline(FunctionTransformer(lambda table: table["text"]), EssayScorer(SMALL))
    fitted = pipeline.fit(TABLE, TABLE.score)[-1]
    assert set(pipeline.predict(TABLE)) <= set(np.arange(7) / 2)
    assert list(pickle.loads(pickle.dumps(fitted)).predict(TABLE.text)) == list(
        pipeline.predict(TABLE)
    )
    with pytest.raises(NotFittedError):
        clone(fitted).predict(TABLE.text)


def test_it_predicts_with_the_model_and_not_from_memory():
    scores = TABLE.score.copy()
    scores[0] = 3
    assert EssayScorer(SMALL).fit(TABLE.text, scores).predict(TABLE.text[:1])[0] < 2


def test_levels_come_back_as_levels():
    letters = ["FDCBA"[min(round(score * 4 / 3), 4)] for score in TABLE.score]
    fitted = EssayScorer(SMALL).fit(TABLE.text, letters)
    assert set(fitted.predict(TABLE.text)) == set("FDCBA")
    assert fitted.score(TABLE.text, letters) > 0.8


def test_a_table_of_several_columns_is_refused():
    with pytest.raises(InputError, match="single column"):
        EssayScorer(SMALL).fit(TABLE, TABLE.score)
