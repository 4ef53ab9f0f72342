"""`aes_sdk.read_essays` reads what `aes score` reads."""

import dataclasses
import logging
import pickle

import pytest
from conftest import EXAMPLES, rows_of, run
from documents import word, zipped
from lms import ADA, BEN

from aes_sdk import Essay, InputError, Scorer, read_essays


@pytest.fixture
def download(tmp_path):
    files = {
        "lovelaceada_101_9001_essay.docx": word(ADA),
        "brownben_102_9002_a.txt": BEN,
        "brownben_102_9003_b.txt": "<p>Notes</p> on <b>tags</b>.",
        "chencleo_103_9004_essay.docx": "not a document",
    }
    (tmp_path / "submissions.zip").write_bytes(zipped(files))
    return tmp_path / "submissions.zip"


@pytest.mark.parametrize("name", ["graded.csv", "class", "class/ben.txt"])
@pytest.mark.slow
def test_its_essays_score_as_the_command_scores_them(name):
    essays = read_essays(EXAMPLES / name)
    rows = rows_of(run("score", EXAMPLES / name, "--model=fast").stdout)
    assert [essay.id for essay in essays] == [row["id"] for row in rows]
    results = Scorer("fast").score_batch([essay.text for essay in essays])
    assert [result.raw for result in results] == pytest.approx([float(r["raw"]) for r in rows])


def test_a_download_gives_students_files_and_errors(download):
    essays = {essay.file.rpartition("_")[2] + essay.id: essay for essay in read_essays(download)}
    ada, ben, cleo = essays["essay.docx101"], essays["a.txt102"], essays["essay.docx103"]
    assert (ada.student, ada.error, ada.several_files) == ("lovelaceada", None, False)
    assert ada.text.split() == ADA.split()
    assert ben.several_files
    assert cleo.text == "" and "chencleo" in cleo.error


def test_essays_are_frozen_and_travel_to_another_process(download):
    essays, scorer = read_essays(str(download)), Scorer("fast")
    copies = pickle.loads(pickle.dumps(essays))
    assert copies == essays and len(set(copies)) == 4 and isinstance(copies[0], Essay)
    assert [scorer.score(e.text) for e in copies] == [scorer.score(e.text) for e in essays]
    with pytest.raises(dataclasses.FrozenInstanceError):
        essays[0].id = "1"


def test_columns_can_be_named_and_are_logged(tmp_path, caplog, capsys):
    (tmp_path / "a.csv").write_text("no,unit,work,name,mark\n007,u1,Plant it.,Ada,4\n")
    with caplog.at_level(logging.INFO, "aes_sdk"):
        (essay,) = read_essays(
            tmp_path / "a.csv", text_column="work", id_column="no", prompt_column="unit"
        )
    assert (essay.id, essay.prompt, essay.text, essay.student) == ("007", "u1", "Plant it.", "Ada")
    assert essay.cells["mark"] == "4"
    assert "essay 'work', prompt 'unit', id 'no'" in caplog.text
    assert capsys.readouterr() == ("", "")


def test_a_warning_points_at_the_caller(tmp_path):
    (tmp_path / "a.csv").write_text("id,text,score\n1,Plant it.,4\nAverage,,4\n")
    with pytest.warns(UserWarning, match="totals") as caught:
        assert len(read_essays(tmp_path / "a.csv")) == 1
    assert caught.pop(UserWarning).filename == __file__


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        (EXAMPLES / "absent.csv", {}, "Check the path"),
        (EXAMPLES / "graded.csv", {"text_column": "work"}, "with `text_column`"),
        (EXAMPLES / "graded.csv", {"sheet": 0}, "not a name"),
        (None, {}, "not a path"),
        ("", {}, "not a path"),
        (ADA, {}, "Check the path"),
    ],
    ids=range(6),
)
def test_bad_input_names_the_keyword_and_the_fix(path, options, message):
    with pytest.raises(InputError, match=message):
        read_essays(path, **options)
