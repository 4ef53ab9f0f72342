"""A score cell is a number, a rater's code or empty. A garbled number is never guessed index."""

import pytest

from aes_sdk import InputError
from aes_sdk.formats.records import Record
from aes_sdk.formats.tables.columns import SCORE, Columns, RaterCode, read_score
from aes_sdk.lms.graded.reading import read_graded


def score_of(cell):
    return read_score(SCORE, Record("line 2", {"score": cell}))


def graded(tmp_path, scores, warn=print):
    rows = (f"s{index},An essay on gardens.,{score}\n" for index, score in enumerate(scores))
    (tmp_path / "a.csv").write_text("id,text,score\n" + "".join(rows))
    return read_graded(str(tmp_path / "a.csv"), Columns(), warn)


@pytest.mark.parametrize("cell", ["OT", "<4", "≤ 3.5", "NS", "illegible", "off topic", "?", "#N/A"])
def test_a_code_is_told_from_a_number(cell):
    code = score_of(f" {cell}\n\n")
    assert isinstance(code, RaterCode) and code == cell


@pytest.mark.parametrize(("cell", "score"), [("3,5", 3.5), ("4/6", 4), (" / 6", None), ("", None)])
def test_numbers_and_empty_cells(cell, score):
    assert score_of(cell) == score


@pytest.mark.parametrize("cell", ["06-Apr", "Apr-06", "2026-04-06", "1,234", "3 or 4", "inf", "3+"])
def test_a_garbled_number_is_an_error(cell):
    with pytest.raises(InputError, match=r"line 2.*not a number"):
        score_of(cell)


def test_coded_rows_are_left_out_and_named(tmp_path):
    said = []
    assert [e.score for e in graded(tmp_path, [1, "OT", 2, "<4", 3], said.append)] == [1, 2, 3]
    assert "'OT' in place of a score (id s1)" in said[-2] and "'<4'" in said[-1]


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (["A", "B+", "F"], "`scale` F,D-,D,D"),
        (["A1", "B2", "C1"], "`scale` A1,A2,B1"),
        (["good work", "see me", 3], "mostly words.*`score_column`"),
    ],
)
def test_a_column_of_words_is_a_wrong_column(tmp_path, scores, message):
    with pytest.raises(InputError, match=message):
        graded(tmp_path, scores)
