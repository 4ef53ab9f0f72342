"""A tiny teacher, distilled into convolutions."""

import essays
import numpy as np
import pytest
import torch
from conftest import FIXTURES, run

from aes_sdk import Scorer
from aes_sdk.core.text.admission import prepare
from aes_trainer.checkpoint import Checkpoint
from aes_trainer.student.network import StudentEncoder
from aes_trainer.student.stage import summary_targets
from aes_trainer.student.teacher import Teacher

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def train(tmp_path_factory, tiny_encoder):
    folder = tmp_path_factory.mktemp("distilling")
    data = essays.write_csv(folder / "d.csv", essays.graded("parks", 60))

    def train(name, *options, status=0):
        usual = ["-o", folder / name, "--encoder", tiny_encoder, "--epochs", 10]
        return folder / name, run("train", data, *usual, *options, status=status)

    return train


@pytest.fixture(scope="module")
def teacher(train, tmp_path_factory):
    recipe = tmp_path_factory.mktemp("recipe") / "teacher.toml"
    recipe.write_text('language_steps = 40\nwindow = 64\nterms = "For parks only."')
    return train("teacher", "--recipe", recipe)[0]


def test_a_student_learns_its_teachers_merit_and_scores(train, teacher):
    folder, _ = train("student", "--teacher", teacher, "--distil-steps", 150)
    rows = essays.graded("parks", 30, seed=1)
    texts = [row["text"] for row in rows]
    scorers = Scorer(folder), Scorer(teacher)
    raws = [result.raw for result in scorers[0].score_batch(texts)]
    assert np.corrcoef(raws, [row["score"] for row in rows])[0, 1] > 0.85
    prepared = list(map(prepare, texts))
    ours, theirs = (
        s._engine.bundle.embed_all(prepared, s._engine.workers)[:, 26:] for s in scorers
    )
    merit_axis = summary_targets(torch.eye(3), torch.arange(3.0), 64)[1].numpy()
    merits = Teacher(str(teacher)).merits(theirs)
    assert np.corrcoef(ours[:, 5:] @ merit_axis, merits)[0, 1] > 0.85
    card = (folder / "README.md").read_text()
    assert "from the model teacher, 150 steps" in card
    assert "For parks only." in card
    assert str(folder.parent) not in card + (folder / "manifest.json").read_text()

    checkpoint = Checkpoint(folder.with_suffix(".checkpoint"))
    run("export", checkpoint.folder, "-o", folder.with_name("again"))
    again = Scorer(folder.with_name("again")).score_batch(texts)
    assert [result.raw for result in again] == raws
    assert "no transformer" in train("x", "--teacher", folder, status=2)[1].stderr


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--distil-steps", 5], "Give --teacher"),
        (["--teacher", "default", "--layers", 2], "no use for layers"),
        (["--teacher", "default", "--method", "instance"], "no use for teacher"),
        (["--teacher", "nowhere"], "no model bundle"),
        (["--teacher", FIXTURES / "bundle-v2" / "ngram"], "no language stage"),
        (["--teacher", "default"], "different tokens"),
    ],
)
def test_what_cannot_be_distilled_is_refused(train, options, said):
    assert said in train("x", *options, status=2)[1].stderr


@torch.no_grad()
def test_neither_padding_nor_the_plain_table_changes_a_window():
    torch.manual_seed(0)
    student = StudentEncoder(torch.randn(50, 8))
    student.table.favour(torch.arange(50))
    student.table.own.weight.normal_()
    windows = [torch.randint(50, (length,)) for length in (2, 9, 30)]
    alone = torch.cat([student(*student.pad([window])) for window in windows])
    assert torch.allclose(student.with_plain_table()(*student.pad(windows)), alone, atol=1e-5)


def test_the_summary_keeps_merit_along_one_axis():
    hidden = torch.randn(200, 30, generator=torch.Generator().manual_seed(0))
    merits = hidden[:, -1] - hidden[:, 0]
    targets, axis = summary_targets(hidden, merits, 8)
    assert torch.allclose(targets @ axis, (merits - merits.mean()) / merits.std(), atol=1e-4)
