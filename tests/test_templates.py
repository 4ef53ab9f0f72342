"""The teacher's words are left out: a template, the assignment, and lines that most share."""

import json

import pytest
from conftest import EXAMPLES, example, graded_examples, rows_of, run
from essays import write_csv

from aes_sdk import PromptWarning, Scorer
from aes_sdk.core.text.admission import admit, normalise
from aes_sdk.core.text.prose.shared import shared_lines
from aes_sdk.core.text.prose.template import Template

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


@pytest.mark.slow
def test_the_command_line_stores_the_template(tmp_path):
    (tmp_path / "sheet.txt").write_text(TEMPLATE)
    add = ["prompt", "add", "p", EXAMPLES / "graded.csv", "--scale", "1:5:0.5", "--model", "fast"]
    run(*add, "--template", tmp_path / "sheet.txt")
    shown = json.loads(run("prompt", "show", "p", "--json", "--model", "fast").stdout)
    assert shown["template"].split() == TEMPLATE.split()
    table = write_csv(tmp_path / "class.csv", [{"text": BODY}, {"text": filled(BODY + " Yes.")}])
    alone, inside = rows_of(run("score", table, "--prompt", "p", "--model", "fast").stdout)
    assert float(inside["raw"]) == pytest.approx(float(alone["raw"]), abs=0.2)


ADVICE = "Use at least two details from the reading, and explain each of them in your own words."
SHEETS = {
    "an arrow": ("Step 1) Open with a claim \u2192", "Step 1) Open with a claim \u2192 {}"),
    "typed straight on": ("Question 1 (25 marks)", "Question 1 (25 marks) {}"),
    "no sign between": ("Write your essay here", "Write your essay here {}"),
    "cut short": (ADVICE, "Use at least two details from the reading\n{}"),
    "a word changed": (ADVICE, "{}\n" + ADVICE.replace("two", "2").replace(" own", "")),
    "advice deleted": ("Hook (grab your reader):", "Hook: {}"),
    "filled in": ("Checked with ______ on table ___", "{}\nChecked with Imre V. on table 4"),
    "ticked": (
        "[ ] I gave two reasons.\n[ ] I read it.",
        "{}\n[x] I gave two reasons.\n[X] I read it.",
    ),
    "answered": ("Did you read it aloud? Yes / No", "{}\nDid you read it aloud? Yes"),
    "marked": ("Ideas are clear\t___/4\nTotal\t___", "{}\nIdeas are clear\t3/4\nTotal\t3"),
    "a placeholder": ("Claim: <type here>", "Claim: {}"),
    "a starter left open": ("In my opinion\u2026", "In my opinion\u2026 {}"),
}


@pytest.mark.parametrize("kind", SHEETS)
def test_a_sheet_is_found_however_it_was_used(kind):
    sheet, used = SHEETS[kind]
    assert admit(used.format(BODY), Template(sheet)).text == normalise(BODY)


@pytest.mark.parametrize(
    ("sheet", "written"),
    [
        ("One reason is that ______", "One reason is that buses come late."),
        ("One reason is that", "One reason is that Harlow is far away."),
        ("Explain why schools should start later.", "Schools should start later."),
        ("Why should all schools start later in the day?", "All schools start later in the day."),
        (ADVICE, "Use at least two alarms or you will never wake up."),
    ],
)
def test_what_a_student_made_of_the_teachers_words_stays(sheet, written):
    text = f"{written}\n{BODY}"
    assert admit(text, Template(sheet)).text == normalise(text)


@pytest.mark.parametrize(
    "page", ["Essay topic\n{1}\nMy essay\n{0}", "Q: {1}\nA: {0}", "{0}\n(The assignment: {1})"]
)
def test_the_labels_around_an_assignment_go_with_it(page):
    assert admit(page.format(BODY, TASK), Template(assignment=TASK)).text == normalise(BODY)


def test_an_echo_straight_after_the_assignment_stays():
    written = f"{TASK.split('. ')[0]}. {BODY}"
    assert admit(f"{TASK}\n{written}", Template(assignment=TASK)).text == normalise(written)


def test_a_sheet_that_under_half_of_the_graded_essays_have_is_found():
    note = ["Dear class,", DIRECTIONS, ADVICE]
    essays = graded_examples()["essays"]
    essays[:5] = ["\n".join([*note, essay]) for essay in essays[:5]]
    assert set(shared_lines(essays)) == set(note)


@pytest.mark.parametrize("closing", ["Sincerely,", "From,"])
def test_a_closing_typed_after_the_teachers_words_stays(closing):
    step = "Step 3) Now wrap it all up for your reader \u2192"
    page = f"{BODY}\n{step} {closing}\nNia Okafor\n{ADVICE}"
    kept = admit(page, Template(f"{step}\n{ADVICE}")).text
    assert kept == normalise(f"{BODY} {closing} Nia Okafor")
