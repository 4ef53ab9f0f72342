"""The teacher's words are left out: a template, the assignment, and lines that most share."""

import json

import pytest
from conftest import EXAMPLES, example, graded_examples, rows_of, run
from essays import write_csv

from aes_sdk import PromptWarning, Scorer

BODY = example("ben").strip()
TASK = graded_examples()["assignment"].strip()
DIRECTIONS = "Write in whole sentences under each heading, and read your work twice."
OPENING, ENDING = "Opening (say what you think, and why it matters):", "Your last word:"
TEMPLATE = f"Name: ________\n{DIRECTIONS}\n\n{OPENING}\n\n{ENDING}\n"


def filled(essay, after_label="\n"):
    first, rest = essay.split(". ", 1)
    return f"Name: Nia\n{DIRECTIONS}\n{OPENING}{after_label}{first}.\n{ENDING}{after_label}{rest}"


@pytest.fixture(scope="module")
def taught():
    scorer = Scorer("fast")
    scorer.add_prompt("plain", **graded_examples())
    scorer.add_prompt("sheet", **graded_examples(), template=TEMPLATE)
    return scorer


@pytest.mark.parametrize(
    "text",
    [
        filled(BODY),
        filled(BODY, " "),
        filled(BODY).replace(DIRECTIONS, DIRECTIONS.upper()),
        filled(BODY).replace(DIRECTIONS, DIRECTIONS.replace(" under ", "\nunder ")),
        f"{TEMPLATE}\n{BODY}",
        f"{OPENING}\n{BODY}",
        f"{TASK}\n\n{BODY}",
        f"Prompt: {TASK} {BODY}",
        f"{BODY}\n{TASK}",
    ],
)
def test_the_teachers_words_change_nothing(taught, text):
    alone, result = taught.score(BODY, "plain"), taught.score(text, "sheet")
    assert (result.raw, result.flags) == (alone.raw, alone.flags)
    assert "template" in result.ignored


def test_a_student_who_deletes_the_template_loses_nothing(taught):
    assert taught.score(BODY, "sheet").raw == taught.score(BODY, "plain").raw
    assert taught.score(BODY, "sheet").ignored == ()


def test_an_empty_template_is_blank(taught):
    result = taught.score(TEMPLATE, "sheet")
    assert (result.score, result.flags) == (None, ("blank",))


def test_the_assignment_alone_is_a_copied_prompt(taught):
    assert taught.score(TASK, "plain").flags == ("blank", "copied_prompt")


def test_a_thesis_that_restates_the_question_stays(taught):
    text = f"{TASK.split('. ')[0]}. {BODY}"
    result = taught.score(text, "plain")
    assert result.ignored == ()
    assert result.words > taught.score(BODY, "plain").words + 5


def test_a_label_within_a_sentence_stays(taught):
    assert taught.score(f"{BODY} You always want your last word to count.", "sheet").ignored == ()


def test_lines_that_most_graded_essays_share_are_found_and_reported(taught):
    graded = graded_examples()
    graded["essays"][2:] = map(filled, graded["essays"][2:])
    report = taught.add_prompt("shared", **graded)
    assert {DIRECTIONS, OPENING, ENDING} == set(report.shared_lines)
    plain = taught.score(BODY, "plain").raw
    assert [r.raw for r in taught.score_batch([BODY, filled(BODY)], "shared")] == [plain] * 2


def test_a_greeting_that_all_share_is_still_the_students_own(taught):
    graded = graded_examples()
    graded["essays"] = [f"Dear Principal,\n{text}\nSincerely," for text in graded["essays"]]
    assert taught.add_prompt("letters", **graded).shared_lines == ()


def test_a_graded_essay_that_is_only_the_template_is_left_out(taught):
    graded = graded_examples()
    graded["essays"].append(TEMPLATE)
    graded["scores"].append(1)
    with pytest.warns(PromptWarning, match="Essay 13 was left out"):
        assert taught.add_prompt("empty", **graded, template=TEMPLATE).essays == 12


def test_the_command_line_stores_the_template(tmp_path):
    (tmp_path / "sheet.txt").write_text(TEMPLATE)
    add = ["prompt", "add", "p", EXAMPLES / "graded.csv", "--scale", "1:5:0.5", "--model", "fast"]
    run(*add, "--template", tmp_path / "sheet.txt")
    shown = json.loads(run("prompt", "show", "p", "--json", "--model", "fast").stdout)
    assert shown["template"].split() == TEMPLATE.split()
    table = write_csv(tmp_path / "class.csv", [{"text": BODY}, {"text": filled(BODY + " Yes.")}])
    alone, inside = rows_of(run("score", table, "--prompt", "p", "--model", "fast").stdout)
    assert float(inside["raw"]) == pytest.approx(float(alone["raw"]), abs=0.2)
