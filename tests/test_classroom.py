"""The classroom without a server: no edit, drop or undo moves a student's grade."""

import copy
import io
import json
import zipfile
from dataclasses import replace
from functools import cache
from itertools import permutations

import lms
import pytest
from classrooms import (
    PEOPLE,
    ROWS,
    TEXTS,
    Desk,
    as_csv,
    canvas_zip,
    engine,
    gradebook,
    moodle_zip,
    restarted,
    rubric_of,
    worksheet,
)
from documents import paragraphs, word, zipped

from aes_sdk.classroom import students
from aes_sdk.classroom.drafts import Drafter
from aes_sdk.classroom.importing import import_grades
from aes_sdk.classroom.model import Settings
from aes_sdk.classroom.plan import record_hand_back
from aes_sdk.classroom.sample import sample_class
from aes_sdk.core.errors import ConflictError, InputError
from aes_sdk.core.feedback import wording
from aes_sdk.core.feedback.amend import with_comment
from aes_sdk.core.feedback.analysis import Quoter
from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.rubric import Criterion, Rubric
from aes_sdk.formats.sources import read_table

ADA, BEN, CY, DI = TEXTS[3:6] + TEXTS[9:10]
THREE = {"a.zip": canvas_zip({"1": ADA, "2": BEN, "3": CY})}
SELF_HARM = "I want to kill myself."
MISSPELT = " I recieve it becuase of that."


def problem_of(action, error=ConflictError):
    with pytest.raises(error) as raised:
        action()
    return raised.value


@cache
def _taught():
    people = {key: text + MISSPELT * (int(key) > 114) for key, text in PEOPLE.items()}
    desk = Desk({"a.zip": canvas_zip(people)})
    for key, row in zip(list(PEOPLE)[:14], ROWS, strict=False):
        desk.decide(key, [row["score"]])
    return desk.draft()


@pytest.fixture
def taught():
    """Fourteen of 24 essays are graded, and the others have drafts."""
    return copy.copy(_taught())


# The rubric


def test_reordering_or_adding_criteria_keeps_each_mark_on_its_criterion():
    desk = Desk(THREE, ideas="1:4", form="1:4")
    desk.decide("1", [4, 1])
    desk.rubric(rubric_of(form="1:4", Ideas="1:4"))
    assert desk.marks("1") == [1, 4] and desk.grades() == {"1": 5}
    desk.rubric(rubric_of(voice="1:4", form="1:4", Ideas="1:4"))
    assert desk.marks("1") == [None, 1, 4] and desk.left()["1"] == "half_marked"


@pytest.mark.parametrize(
    "names", [("ideas", "voice"), ("Content", "Context"), ("Part A", "Part B")]
)
def test_a_replaced_criterion_inherits_nothing_and_is_asked_about_first(names):
    old, new = names
    desk = Desk(THREE, **{old: "1:4", "form": "1:4"})
    desk.decide("1", [4, 1])
    edit = rubric_of(**{new: "1:4", "form": "1:4"})
    error = problem_of(lambda: desk.rubric(edit))
    (change,) = error.facts["changes"]
    assert (error.code, change["id"], change["criterion"]) == ("marks_would_change", "1", old)
    assert (change["before"], change["after"]) == (4, None)
    desk.rubric(edit, changed_marks="convert")
    assert desk.marks("1") == [None, 1]
    desk.undo()
    assert desk.marks("1") == [4, 1] and desk.room.rubric.rubric.names == (old, "form")
    desk.rubric(edit, ids={(new, ""): desk.room.rubric.criterion_ids[0]})  # A mere renaming.
    assert desk.marks("1") == [4, 1]


@pytest.mark.parametrize(("action", "after"), [("convert", [75]), ("discard", [])])
def test_a_new_scale_never_keeps_the_bare_number_and_earlier_steps_survive(action, after):
    desk = Desk(THREE, scale="1:5")
    desk.decide("1", [2])
    desk.decide("1", [4])
    assert problem_of(lambda: desk.rubric(rubric_of("0:100"))).facts["changes"][0]["after"] == 75
    desk.rubric(rubric_of("0:100"), changed_marks=action)
    assert desk.marks("1") == after
    desk.undo()
    assert desk.marks("1") == [4] and str(desk.room.rubric.rubric.total) == "1:5"
    desk.undo()
    assert desk.marks("1") == [2]


@pytest.mark.parametrize(
    ("old", "mark", "new", "kept"),
    [
        ("Poor,Godo,Great", "Godo", "Poor,Good,Great", "Good"),
        ("Poor,Good,Exelent", "Exelent", "Poor,Good,Excellent", "Excellent"),
        ("Poor,Good", "Good", "Poor,good", "good"),
        ("F=50,B=85,A=95", "B", "F=50,C=75,B=85,A=95", "B"),
        ("F,D,C,B,A", "B", "F=50,D=65,C=75,B=85,A=95", "B"),
        ("1:5", 4, "1:5:0.5", 4),
        ("1:5:0.5", 3.5, "1:5", None),
        ("1:5", 1, "1:6", None),
        ("Poor,Clear,Great", "Clear", "Poor,Unclear,Great", None),
        ("Red,Green,Blue", "Red", "Blue,Green,Red", None),
    ],
)
def test_an_edit_of_a_scale_keeps_a_mark_only_where_it_means_the_same(old, mark, new, kept):
    desk = Desk(THREE, scale=old)
    desk.decide("1", [mark])
    if kept is None:
        assert problem_of(lambda: desk.rubric(rubric_of(new))).code == "marks_would_change"
        desk.rubric(rubric_of(new), changed_marks="discard")
        assert desk.marks("1") == ([mark] if mark == "Red" else [])  # That level still exists.
    else:
        desk.rubric(rubric_of(new))
        assert desk.marks("1") == [kept]


@pytest.mark.parametrize(
    ("old", "new", "worth"),
    [
        ("F,C,B,A", "F,D,C,B,A", "4 of 5"),
        ("F,C,B,A", "F,C,B,A,A+", "3 of 5"),
        ("F,C,B,A", "C,B,A", "2 of 3"),
        ("F=1,C=2,B=3,A=4", "F=1,C=2,B=3,A=4,A+=6", "3 of 6"),
    ],
)
@pytest.mark.parametrize("action", ["convert", "discard"])
def test_adding_or_removing_a_level_first_shows_what_the_others_become_worth(
    old, new, worth, action
):
    desk = Desk(THREE, scale=old)
    desk.decide("1", ["B"])
    error = problem_of(lambda: desk.rubric(rubric_of(new)))
    (change,) = error.facts["changes"]
    assert (change["worth_before"], change["worth_after"]) == ("3 of 4", worth)
    assert f"'B' would count {worth} points, not 3 of 4" in str(error)
    desk.rubric(rubric_of(new), changed_marks=action)
    assert desk.marks("1") == ["B"] and desk.workbook()["1"]["score"] == int(worth[0])
    desk.undo()
    assert desk.workbook()["1"]["score"] == 3


def test_an_edit_that_is_meant_to_move_totals_says_how_many_it_moved():
    desk = Desk(THREE, ideas="1:4", form="1:4")
    desk.decide("1", [4, 1])
    desk.rubric(Rubric.of((1, 4), [Criterion("ideas", weight=2), "form"]))
    assert desk.grades() == {"1": 9} and [n.code for n in desk.room.notes] == ["totals_moved"]
    desk.rubric(rubric_of(ideas="1:4", form="1:4", voice="1:4"))
    assert [note.code for note in desk.room.notes] == ["marks_missing"]
    desk.undo()
    assert desk.grades() == {"1": 9} and not desk.room.notes


@pytest.mark.parametrize(
    "levels",
    [
        "Many errors,Some errors,No errors",
        "5+ slips,3-4 slips,0 slips",
        "With support,Needs little help,No help needed",
        "Copied,Not copied",
        "Good,Better,Best",
        "Proficient,Masterly",
        "Unsatisfactory,Good,Not bad at all",
        "Band 3,Band 2,Band 1",
    ],
)
def test_levels_that_may_be_lowest_first_are_never_turned_round(levels):
    desk = Desk(THREE, scale=levels)
    desk.decide("1", [levels.split(",")[0]])
    assert desk.workbook()["1"]["score"] == 1


def test_unknown_levels_that_run_against_the_essays_are_warned_of_before_handing_back(taught):
    taught.rubric(rubric_of("Oak,Elm,Ash,Fir,Yew,Box"), changed_marks="convert")
    assert not taught.draft().plan().remarks
    taught.rubric(rubric_of("Box,Yew,Fir,Ash,Elm,Oak"), changed_marks="convert")
    assert [remark.code for remark in taught.draft().plan().remarks] == ["levels_upside_down"]


@pytest.mark.parametrize(
    "levels",
    [
        "Excellent,Good,Fair,Poor",
        "Gold,Silver,Bronze,Tin",
        "Exceeds expectations,Meets expectations,Approaching,Does not meet",
        "Advanced,Proficient,Basic,Below basic",
        "Level 4,Level 3,Level 2,Level 1",
        "1 Excellent,2 Good,3 Satisfactory,4 Poor",
        "Greater depth,Secure,Working towards,Beginning",
        "Sparkling,Solid,Shaky,Poor",
        "A,B,C,D",
        "Gold=4,Silver=3,Bronze=2,Tin=1",
    ],
)
@pytest.mark.parametrize("direction", [1, -1])
def test_levels_in_either_order_give_the_best_the_highest_total(levels, direction):
    typed, best = ",".join(levels.split(",")[::direction]), levels.split(",")[0].split("=")[0]
    desk = Desk(THREE, ideas=typed, form=typed)
    desk.decide("1", [best, best])
    assert desk.grades() == {"1": 8}


@pytest.mark.slow
def test_a_half_marked_essay_never_goes_out_with_the_models_mark():
    desk = Desk({"a.zip": canvas_zip(PEOPLE)}, ideas="1:6", form="1:6")
    for key, row in zip(list(PEOPLE)[:14], ROWS, strict=False):
        desk.decide(key, [row["score"]] * 2)
    key = desk.draft().having("draft")[0]
    desk.decide(key, [1, None], how="changed")
    desk.accept_all()
    assert desk.review(key).status == "review" and desk.marks(key) == [1, None]
    assert desk.left("canvas", overwrite=True, flagged=True)[key] == "half_marked"
    assert desk.workbook()[key]["score"] is None and key not in desk.grades()


# Learning from another class


def test_learning_goes_by_criterion_and_a_loss_there_is_told_here():
    earlier = Desk({"a.zip": canvas_zip(PEOPLE)}, name="earlier", ideas="1:6", form="1:6")
    for key, row in zip(list(PEOPLE)[:18], ROWS, strict=False):
        earlier.decide(key, [row["score"], 7 - row["score"]])
    desk = Desk({"b.zip": canvas_zip({"7": TEXTS[23], "8": TEXTS[18]})})
    desk.earlier = [earlier]
    assert problem_of(lambda: desk.rubric(rubric_of("1:6")), InputError).code == "other_rubric"
    desk.rubric(rubric_of(form="1:6", ideas="1:6"))
    desk.decide("8", [2, 2])
    drafted = desk.draft().review("7").draft_marks
    assert drafted[0] < drafted[1] and not desk.drafts.notices
    earlier.rubric(rubric_of(form="1:6", voice="1:3", ideas="1:6"))
    assert desk.draft().review("7").draft_marks == drafted and not desk.drafts.notices
    earlier.rubric(rubric_of("0:100"), changed_marks="discard")
    assert [notice.code for notice in desk.draft().drafts.notices] == ["earlier_rubric_differs"]
    desk.rubric(rubric_of(form="1:6", ideas="1:6"), assignment="Parks.")  # It can still be saved.
    desk.earlier = []
    assert [notice.code for notice in desk.draft().drafts.notices] == ["earlier_class_deleted"]
    assert desk.grades() == {"8": 4}


@pytest.mark.slow
@pytest.mark.parametrize("has_rubric_first", [True, False])
def test_an_earlier_class_goes_on_teaching_when_either_is_renamed_or_rescaled(has_rubric_first):
    def rename(desk, name, **criteria):
        ideas, form = desk.room.rubric.criteria
        levels = zip(criteria["form"].split(","), form.levels, strict=True)
        ids = {(name, ""): ideas.id} | {("form", level): key for level, key in levels}
        desk.rubric(rubric_of(**criteria), ids=ids, changed_marks="convert")

    earlier = Desk({"a.zip": canvas_zip(PEOPLE)}, name="earlier", ideas="1:6", form="a1,b2,c3")
    for key, row in zip(list(PEOPLE)[:18], ROWS, strict=False):
        earlier.decide(key, [row["score"], ["c3", "b2", "a1"][(row["score"] - 1) // 2]])
    desk = Desk({"b.zip": canvas_zip({"7": TEXTS[23]})}, ideas="1:6", form="a1,b2,c3")
    if not has_rubric_first:
        rename(earlier, "thought", thought="1:6", form="a1,b2,c3")
        desk.room = replace(desk.room, settings=Settings("Parks"))
    desk.earlier = [earlier]
    desk.rubric(earlier.room.rubric.rubric)
    drafted = desk.draft().review("7").draft
    assert drafted.criteria["form"].label == "a1" and desk.drafts.agreement["graded"] == 18

    rename(earlier, "content", content="1:6", form="x,y,z")
    assert desk.draft().review("7").draft == drafted and not desk.drafts.notices
    rename(earlier, "content", content="0:100", form="x,y,z")
    assert desk.draft().review("7").draft == drafted
    assert [notice.code for notice in desk.drafts.notices] == ["earlier_marks_converted"]
    rename(desk, "argument", argument="0:100", form="a1,b2,c3")
    assert desk.draft().review("7").draft_marks[0] > 80 and not desk.drafts.notices
    earlier.rubric(rubric_of(voice="0:100", form="x,y,z"), changed_marks="discard")
    assert "no marks for argument" in desk.draft().drafts.notices[0]
    assert desk.review("7").status == "review" and desk.drafts.agreement["graded"] == 18


# Students and their versions


@pytest.mark.parametrize("revised", [ADA.upper(), ADA.replace(".", "!"), f"{ADA} And one more."])
@pytest.mark.parametrize(
    ("label", "files"),
    [
        ("1", lambda text, n: {"a.zip": canvas_zip({"1": text}, n)}),
        ("1", lambda text, _: {"a.zip": canvas_zip({"1": text})}),
        ("1", lambda text, _: {"a.zip": zipped({"s_1_text.html": paragraphs(text)})}),
        ("1", lambda text, _: {"a.zip": moodle_zip({"1": text})}),
        ("1", lambda text, _: {"a.csv": as_csv([["id", "text"], ["1", text]])}),
        ("Ada Li", lambda text, _: {"a.csv": as_csv([["name", "text"], ["Ada Li", text]])}),
        ("ada.txt", lambda text, _: {"ada.txt": text}),
        ("Participant 1", lambda text, _: {"w.csv": worksheet(["1"], {"1": text})}),
    ],
)
def test_a_resubmission_is_a_new_version_and_the_teacher_is_told(label, files, revised):
    desk = Desk(files(ADA, 1))
    desk.decide(label, [3])
    assert desk.drop(files(revised, 2)) == 1 and "You had graded" in desk.room.notes[-1]
    assert desk.drop(files(ADA, 1)) == 0 and "does not count" in desk.room.notes[-1]
    assert desk.drop(files(revised, 2)) == 0 and not desk.room.notes
    assert [(r.student.label, r.submission.version) for r in desk.reviews()] == [
        (label, 1),
        (label, 2),
    ]
    plan = desk.plan()
    assert [line.entry.result.score for line in plan.lines] == [3]
    assert [remark.code for remark in plan.remarks] == ["older_version_graded"]
    desk.decide(label, [5])
    assert [line.entry.result.score for line in desk.plan().lines] == [5]
    assert desk.review(label, 0).status == "set_aside" and not desk.plan().remarks


def test_no_draft_of_a_new_version_replaces_a_grade(taught):
    key = taught.having("graded")[0]
    taught.drop({"b.zip": canvas_zip({key: f"{PEOPLE[key]} {TEXTS[23][:200]}"}, 9999)})
    before = taught.grades()[key]
    taught.draft().accept_all()
    assert taught.review(key).status == "review" and "new version" in taught.review(key).reasons[-1]
    assert taught.grades()[key] == before == taught.marks(key, 0)[0]


@pytest.mark.slow
def test_no_draft_of_a_new_version_replaces_half_of_a_grade():
    desk = Desk({"a.zip": canvas_zip(PEOPLE)}, ideas="1:6", form="1:6")
    for key, row in zip(list(PEOPLE)[:14], ROWS, strict=False):
        desk.decide(key, [row["score"]] * 2)
    key = desk.draft().having("draft")[0]
    desk.decide(key, [1, None])
    desk.drop({"b.zip": canvas_zip({key: PEOPLE[key].replace(".", "!", 1)}, 9999)})
    desk.draft().accept_all()
    assert key not in desk.grades() and "another of this student's" in desk.review(key).reasons[0]


def test_several_files_are_one_hand_in_and_the_newest_attempt_counts_in_any_order():
    old = {"old.zip": zipped({"s_1_10_a.txt": ADA})}
    new = {"new.zip": zipped({"s_1_20_b.txt": BEN, "s_1_21_c.txt": CY, "s_1_22_c.docx": word(CY)})}
    for order in permutations([old, new]):
        desk = Desk(*order)
        assert [(r.submission.text, r.submission.version) for r in desk.reviews()] == [
            (ADA, 1),
            (BEN, 2),
            (CY, 2),
        ]
        assert desk.left() == {"1": "several_files"}
        desk.decide("1", [4], index=1)
        assert desk.grades() == {"1": 4} and len(desk.having("set_aside")) == 2


@pytest.mark.parametrize(
    "files",
    [
        lambda texts: {"a.zip": zipped({f"s_1_1{n}_a.txt": t for n, t in enumerate(texts)})},
        lambda texts: {"a.csv": as_csv([["id", "text"], *(["1", text] for text in texts)])},
    ],
)
def test_a_file_or_row_that_comes_beside_a_graded_one_is_a_new_version(files):
    desk = Desk(files([ADA]))
    desk.decide("1", [4])
    assert desk.drop(files([ADA, BEN])) == 1
    assert desk.room.notes[0].endswith("handed in a new version. You had graded an earlier one.")
    assert desk.drop(files([ADA, BEN])) == 0 and not desk.room.notes
    assert [review.submission.version for review in desk.reviews()] == [1, 2]
    assert [remark.code for remark in desk.plan().remarks] == ["older_version_graded"]
    assert desk.workbook()["1"]["score"] == 4


@pytest.mark.parametrize("name", ["Ada Li (1).txt", "Ada Li_v2.txt", "ada li - final draft.md"])
def test_a_loose_resubmission_may_have_a_version_in_its_name(name):
    first, second = {"Ada Li.txt": ADA}, {name: f"{ADA} And one more."}
    desk = Desk(first, second)
    assert desk.labels() == ["Ada Li.txt"] * 2 and desk.review("Ada Li.txt").submission.version == 2
    assert desk.drop(first | second) == 0 and len(desk.room.students) == 1
    assert len(Desk(first, {name: BEN}).room.students) == 2
    # In one folder they may be two students' files, of which one is a copy.
    assert len(Desk(first | second).room.students) == 2


@pytest.mark.parametrize(
    "drops",
    [
        [{"a.csv": as_csv([["name", "text"], ["Sam Lee", ADA], ["Sam Lee", BEN]])}],
        [{"a.csv": as_csv([["name", "text"], ["Sam Lee", ADA], ["Sam Lee", ADA]])}],
        [{"a.csv": as_csv([["name", "text"], ["Sam Lee", text]])} for text in (ADA, BEN)],
        [{"a.csv": as_csv([["text"], [text]])} for text in (ADA, BEN)],
        [{f"{name}.csv": as_csv([["text"], [ADA]])} for name in "ab"],
        [{"a.csv": as_csv([["id", "name", "text"], ["1", name, ADA]])} for name in ("Al", "Bo")],
        [{"essay.txt": text} for text in (ADA, f"{ADA} One more.")],
        [{"sam.txt": text} for text in (ADA, BEN)],
        [{name: ADA} for name in ("essay (1).txt", "essay.txt")],
    ],
)
def test_namesakes_and_rows_without_ids_stay_apart(drops):
    desk = Desk(*drops)
    first, second = dict.fromkeys(desk.labels())
    assert first < second
    desk.decide(first, [2])
    assert [desk.drop(files) for files in drops] == [0] * len(drops)
    desk.decide(second, [5])
    assert {key: row["score"] for key, row in desk.workbook().items()} == {first: 2, second: 5}


@pytest.mark.parametrize(
    ("kind", "drops", "expected"),
    [
        (
            "canvas",
            [
                {"a.zip": canvas_zip({"1": ADA})},
                {"b.csv": as_csv([["id", "text"], ["2", BEN]])},
                {"c.csv": gradebook("123")},
            ],
            {"1": "Pupil, No1", "2": "Pupil, No2"},
        ),
        (
            "moodle",
            [
                {"a.zip": moodle_zip({"1": ADA})},
                {
                    "b.zip": zipped(
                        {"Pupil 2_2_assignsubmission_onlinetext/t.html": paragraphs(BEN)}
                    )
                },
                {"w.csv": worksheet("1234", {"2": BEN, "3": CY})},
            ],
            {f"Participant {key}": f"Pupil {key}" for key in "1234"},
        ),
        (
            "moodle",
            [
                {"a.zip": zipped({"Red_2_assignsubmission_file/a.txt": ADA})},
                {"w.csv": worksheet("123", group="Red")},
            ],
            {f"Participant {key}": f"Pupil {key}" for key in "123"},
        ),
    ],
)
def test_the_order_of_drops_does_not_matter(kind, drops, expected):
    seen = []
    for order in [*permutations(drops), [{n: c for files in drops for n, c in files.items()}]]:
        desk = Desk(*order)
        assert [(r.student.label, r.student.name) for r in desk.reviews()] == [*expected.items()]
        assert [desk.drop(files) for files in drops] == [0] * len(drops)
        for mark, label in enumerate(expected, 1):
            desk.decide(label, [mark])
        assert list(desk.grades(kind)) == list(expected)
        seen.append((desk.download(kind), desk.download("pages"), desk.workbook()))
    assert all(exports == seen[0] for exports in seen)


def test_grades_that_came_before_the_worksheet_go_into_it():
    desk = Desk({"a.zip": moodle_zip({"1": ADA, "2": BEN})})
    desk.decide("1", [4])
    desk.drop({"w.csv": worksheet("1")})
    assert desk.grades("moodle") == {"Participant 1": 4}


@pytest.mark.parametrize("direction", [1, -1])
def test_a_number_in_moodles_zip_is_no_participant_of_another_name(direction):
    sheet = worksheet("2").replace(b"Pupil 2", b"Someone Else")
    desk = Desk(*[{"a.zip": moodle_zip({"2": BEN})}, {"w.csv": sheet}][::direction])
    desk.decide("2", [2])
    assert desk.left("moodle") == {"2": "not_listed", "Participant 2": "no_submission"}


def test_typed_text_and_a_file_are_one_hand_in_whichever_comes_first():
    drops = [{"a.zip": moodle_zip({"1": ADA})}, {"w.csv": worksheet("1", {"1": BEN})}]
    for order in permutations(drops):
        assert [review.submission.version for review in Desk(*order).reviews()] == [1, 1]


def test_an_unreadable_or_blank_file_gives_way_to_late_work():
    first = {"ann.docx": b"PK", "cy.txt": ""}
    desk = Desk(first)
    assert desk.left() == {"ann.docx": "unreadable", "cy.txt": "no_submission"}
    desk.drop({"ann.docx": word(ADA), "cy.txt": CY})
    assert desk.drop(first) == 0 and desk.having("waiting") == desk.labels() == list(first)


@pytest.mark.parametrize(
    "files",
    [
        THREE,
        {"a.zip": moodle_zip({"2": BEN})},
        {"ada.txt": ADA, "ben.txt": BEN},
        {"a.csv": as_csv([["text"], [BEN]])},
    ],
)
def test_a_removed_essay_stays_removed_and_only_a_hash_is_kept(files):
    desk = Desk(files)
    (essay,) = (essay for essay in desk.room.submissions.values() if essay.text == BEN)
    desk.decide(desk.room.students[essay.student].label, [3])
    desk.room = room = students.remove_essay(desk.room, essay.id)
    assert students.remove_essay(room, essay.id) is room and not (room.steps or room.decisions)
    desk.drop({"w.csv": worksheet("2")})
    assert desk.drop(files) == 0 and "ben" not in json.dumps(room.to_json())
    assert desk.room.notes[0].code == "removed_earlier"


@pytest.mark.parametrize(("name", "label"), [("s2_2_9000_a.txt", "2"), ("ben.txt", "ben.txt")])
def test_a_removed_essay_comes_back_when_it_is_dropped_alone(name, label):
    files = THREE if label == "2" else {"ada.txt": ADA, "ben.txt": BEN, "cy.txt": CY}
    desk = Desk(files)
    for review in desk.reviews()[1:]:
        desk.room = students.remove_essay(desk.room, review.submission.id)
    assert desk.drop({name: BEN}) == 1 and desk.review(label).submission.text == BEN
    assert desk.drop(files) == 0 and desk.room.notes[0].startswith("1 essay(s) that you removed")


def test_a_removed_row_stays_out_of_a_second_download_and_its_twin_stays_in():
    sheet = as_csv([["name", "text"], ["Sam Lee", ADA], ["Sam Lee", ADA], ["", BEN]])
    desk = Desk({"Form.csv": sheet})
    for review in desk.reviews()[:2]:
        desk.room = students.remove_essay(desk.room, review.submission.id)
    assert desk.drop({"Form (1).csv": sheet}) == 0 and len(desk.reviews()) == 1


def test_a_drop_in_which_nothing_can_be_read_names_every_file():
    files = {"a.csv": as_csv([["id", "score"], ["1", "2"]]), "b.zip": b"PK", "c.xlsx": b"PK"}
    error = problem_of(lambda: Desk(files), InputError)
    assert error.code == "missing_column" and all(name in str(error) for name in files)


def test_a_gradebook_that_replaces_another_sections_says_so():
    desk = Desk(THREE, {"a.csv": gradebook("12")}, {"a.csv": gradebook("123")})
    assert not desk.room.notes
    desk.drop({"b.csv": gradebook("34")})
    assert "b.csv replaces a.csv, and lacks 2 of its students" in desk.room.notes[0]


def test_an_essay_is_given_to_a_student_and_two_are_merged():
    files = THREE | {"book.csv": gradebook("12345"), "loose.txt": DI}
    desk = Desk(files)
    desk.decide("loose.txt", [5])
    desk.decide("3", [2])
    ids = {student.label: student.id for student in desk.room.students.values()}
    desk.room = room = students.merge_students(desk.room, ids["loose.txt"], ids["4"])
    assert students.merge_students(room, ids["loose.txt"], ids["4"]) is room
    assert (
        problem_of(lambda: students.merge_students(room, ids["1"], ids["2"])).code == "both_listed"
    )
    essay = desk.review("3").submission.id
    desk.room = room = students.give_essay(room, essay, ids["5"], version=1)
    assert students.give_essay(room, essay, ids["5"], version=1) is room
    assert problem_of(lambda: students.give_essay(room, essay, ids["1"], 1)).code == "essay_changed"
    assert desk.drop(files) == 0 and desk.grades() == {"4": 5, "5": 2}
    # Canvas would attach the feedback to the student whom the file's name tells.
    assert desk.left("canvas-feedback")["5"] == "no_upload"
    assert desk.drop({"loose.txt": f"{DI} More."}) == 1 and len(desk.reviews("4")) == 2


def test_a_student_keeps_their_name_and_label_when_work_is_moved_or_removed():
    packed = zipped({"bo_1_9_a.txt": ADA, "lovelaceada_2_9_a.txt": BEN})
    desk = Desk({"a.zip": packed}, {"a.txt": CY, "z.txt": DI}, {"z.txt": TEXTS[0]})
    essays = {review.student.label: review.submission for review in desk.reviews()}
    room = students.give_essay(desk.room, essays["2"].id, essays["1"].student)
    room = students.merge_students(room, essays["a.txt"].student, essays["z.txt (2)"].student)
    room = students.remove_essay(room, essays["z.txt"].id)
    assert {s.label: s.name for s in room.students.values()} == {"1": "bo", "z.txt (2)": ""}


def test_hidden_words_make_a_new_version_only_with_a_concern():
    def page(hidden):
        return {"ada.html": f'<p>{ADA}</p><p style="display:none">{hidden}</p>'}

    desk = Desk(page("Draft one."))
    assert [desk.drop(page(hidden)) for hidden in ("Draft two.", SELF_HARM, SELF_HARM)] == [0, 1, 0]
    assert desk.left() == {"ada.html": "unread_concern"}


def test_every_student_of_the_class_and_its_list_is_in_the_plan_once():
    more = zipped({"s_2_9_b.txt": DI, "s_7_9_a.txt": DI, "s_7_10_b.txt": CY})
    book = gradebook("12346", {"1": "5.00", "4": "2.00", "6": "EX"})
    desk = Desk(THREE, {"b.zip": more, "book.csv": book, "x.txt": ADA})
    for label in ("1", "3", "x.txt"):
        desk.decide(label, [4])
    assert [line.student.label for line in desk.plan("canvas").sent] == ["3"]
    assert desk.left("canvas") == {
        "1": "already_graded",
        "2": "uncalibrated",
        "4": "no_submission",
        "6": "excused",
        "7": "not_listed",
        "x.txt": "no_platform_id",
    }


# Grades that come with the files


def test_grades_in_a_sheet_or_gradebook_become_marks_in_one_step():
    sheet = as_csv([["name", "text", "score"], ["Di", DI, "5"], ["Ed", TEXTS[0], ""]])
    desk = Desk(THREE, {"s.csv": sheet, "b.csv": gradebook("123", {"1": "8", "2": "4"}, "12")})
    desk.decide("2", [6])
    desk.room = room = import_grades(desk.room)
    assert [desk.marks(key) for key in ("1", "2", "3", "Di", "Ed")] == [[4], [6], [], [5], []]
    assert desk.review("1").decision.teaches and import_grades(room) is room
    apart = read_table(as_csv([["id", "score"], ["Ed", "2"], ["9", "3"]]), "g.csv", print)
    desk.room = import_grades(room, sheet=apart)
    assert desk.marks("Ed") == [2] and "left out" in desk.room.notes[0]
    desk.undo()
    desk.undo()
    assert desk.having("graded") == ["2"]


def test_a_sheet_that_is_dropped_again_with_grades_gives_them():
    desk = Desk({"s.csv": as_csv([["name", "text"], ["Di", DI], ["Ada", ADA]])})
    assert "No grades were found" in import_grades(desk.room).notes[0]
    graded = as_csv([["name", "text", "score"], ["Di", DI, "5"], ["Ada", ADA, "3.5"]])
    assert desk.drop({"s.csv": graded}) == 0
    desk.room = import_grades(desk.room)
    assert (desk.marks("Di"), desk.marks("Ada")) == ([5], [4])
    assert desk.room.notes[0].startswith("1 grade(s) lay between two steps")


def test_a_gradebooks_grade_goes_to_neither_of_two_versions_and_the_teacher_is_told():
    desk = Desk(THREE, {"a.zip": canvas_zip({"1": DI}, 9999), "b.csv": gradebook("1", {"1": "4"})})
    desk.room = import_grades(desk.room)
    assert not desk.room.decisions and "Pupil, No1 has several essays" in desk.room.notes[0]


def test_a_quiz_gives_the_essays_marks_and_not_its_total():
    head = "name,id,sis_id,section,section_id,section_sis_id,submitted,attempt".split(",")
    head += [
        "881: Your class?",
        "6.0",
        "882: Why parks?",
        "6.0",
        "n correct",
        "n incorrect",
        "score",
    ]
    rows = [
        [
            f"P {key}",
            key,
            "",
            "A",
            "3",
            "",
            "2026-10-14",
            "1",
            "4b",
            "2",
            text,
            mark,
            "1",
            "1",
            mark + 2,
        ]
        for key, text, mark in [("1", ADA, 1), ("2", BEN, 3), ("3", CY, 4)]
    ]
    desk = Desk({"quiz.csv": as_csv([head, *rows])})
    desk.room = import_grades(desk.room)
    assert [desk.marks(key) for key in "123"] == [[1], [3], [4]]


def test_of_a_sheets_other_cells_only_possible_marks_are_kept():
    personal = {
        "Email": "di@example.org",
        "Timestamp": "2026-10-14 09:30",
        "Date of birth": "2011-03-04",
        "Age": "14",
        "Gender": "F",
        "IEP": "Yes",
        "Parent's number": "5550123456",
        "Tutor": "Ms Quill",
        "Grade comments": "Lost her father",
    }
    marks = {"Ideas": "3", "Form": "Good", "Voice level": "Teal"}
    row = {"id": "7", "text": DI} | personal | marks
    desk = Desk({"s.csv": as_csv([row, row.values()])}, ideas="1:4", form="Poor,Good")
    cells = dict(desk.review("7").submission.cells)
    assert "example" not in cells.pop("student_id") and cells == marks
    desk.room = import_grades(desk.room)
    assert desk.marks("7") == [3, "Good"]


def test_two_rows_with_one_address_are_no_copies():
    rows = [["1", "a@x.org", lms.ADA], ["2", "a@x.org", lms.ADA], ["3", "b@x.org", DI]]
    desk = Desk({"s.csv": as_csv([["id", "email", "text"], *rows])})
    assert not any(review.copies for review in desk.draft().reviews())
    desk.drop({"t.csv": as_csv([["id", "email", "text"], ["4", "c@x.org", lms.ADA]])})
    assert desk.draft().review("1").copies == ("4",)


def test_a_grade_that_the_program_handed_back_is_never_learned_from(taught):
    drafted, held = taught.having("draft"), taught.having("review")
    taught.room = record_hand_back(taught.room, taught.plan("canvas", overwrite=True))
    entered = {key: f"{grade:.2f}" for key, grade in taught.grades().items()}
    taught.drop({"book.csv": gradebook(PEOPLE, entered | dict.fromkeys(held, "3.00"))})
    taught.room = import_grades(restarted(taught.room))
    assert drafted and not any(map(taught.marks, drafted)) and all(map(taught.marks, held))


# Two tabs, and repeats


def test_a_late_or_repeated_undo_touches_nothing_else():
    desk = Desk(THREE)
    first = desk.decide("1", [4])
    desk.undo(first)
    second = desk.decide("2", [5])
    desk.undo(first)
    assert second > first and desk.grades() == {"2": 5}
    desk.decide("3", [1])
    desk.undo(second)
    assert desk.grades() == {"3": 1}
    overtaken = desk.decide("1", [2])
    desk.decide("1", [3])
    for step in (overtaken, 99):
        assert problem_of(lambda step=step: desk.undo(step)).code == "step_overtaken"


def test_a_stale_tab_overwrites_nothing_and_a_repeat_does_nothing():
    desk = Desk(THREE, ideas="1:4", form="1:4")
    desk.decide("1", [1, 2], version=0, comment="Mine.")
    desk.decide("2", [3, 3], version=0)
    room, version = desk.room, desk.room.settings_version
    desk.decide("1", [1, 2], version=0, comment="Mine.")
    assert desk.room is room
    assert problem_of(lambda: desk.decide("1", version=0, comment="Yours.")).code == "essay_changed"
    desk.rubric(rubric_of(form="1:4", ideas="1:4"), version=version)
    room = desk.room
    desk.rubric(rubric_of(form="1:4", ideas="1:4"), version=version)
    assert desk.room is room
    stale = problem_of(lambda: desk.rubric(rubric_of(ideas="1:4", form="1:4"), version=version))
    assert stale.code == "settings_changed"
    # These marks are in the old order of the criteria.
    assert problem_of(lambda: desk.decide("3", [4, 1], version=0)).code == "essay_changed"


def test_accepting_all_teaches_nothing_and_a_late_repeat_accepts_nothing(taught):
    before, drafted = taught.room, taught.having("draft")
    shown = {key: taught.feedback(key).comment for key in drafted}
    taught.accept_all(before.version)
    room = taught.room
    taught.accept_all(before.version)
    assert taught.room is room and room.fit_version == before.fit_version
    for key in taught.having("graded"):
        taught.decide(key, [7 - taught.marks(key)[0]])
    taught.room = restarted(taught.room)
    assert taught.draft().having("accepted") == drafted
    assert {key: taught.feedback(key).comment for key in drafted} == shown
    taught.room, taught.drafts = room, _taught().drafts
    taught.undo()
    assert problem_of(lambda: taught.accept_all(before.version)).code == "class_changed"


# Drafts and comments


def test_a_comment_follows_the_dismissed_mistakes_until_the_teacher_rewrites_it(taught):
    key = next(key for key in taught.having("draft") if "recieve" in taught.feedback(key).comment)
    drafted = taught.feedback(key)
    (start,) = (mistake.start for mistake in drafted.mistakes if mistake.suggestion == "receive")
    taught.decide(key, [3], how="changed", comment=drafted.comment, dismissed=[start])
    assert "recieve" not in taught.workbook()[key]["comment"]
    taught.decide(key, comment=taught.feedback(key).comment, dismissed=[])
    assert "recieve" in taught.feedback(key).comment
    taught.decide(key, comment="See me.", dismissed=[start])
    assert taught.workbook()[key]["comment"] == "See me."


PRAISE = wording.WORDING["careful spelling"][0]


def praising(desk):
    """Have every draft praise the language, and return a student whose draft is the best."""
    explain = desk.drafts.explain

    def praised(feedback):
        return with_comment(replace(feedback, strengths=(PRAISE,)), Quoter.of_feedback(feedback))

    desk.drafts = replace(desk.drafts, explain=lambda essays: list(map(praised, explain(essays))))
    return max(desk.having("draft"), key=lambda key: desk.review(key).draft.score)


@pytest.mark.parametrize("sends_comment", [True, False])
def test_a_comment_follows_a_lowered_mark_into_every_download(taught, sends_comment):
    key = praising(taught)
    drafted, mark = taught.feedback(key).comment, taught.review(key).draft_marks
    taught.decide(key, [1], how="changed", comment=drafted if sends_comment else None)
    lowered = taught.draft().workbook()[key]["comment"]
    assert PRAISE in drafted and lowered and PRAISE not in lowered
    assert [line.feedback.comment for line in taught.plan("pages").sent].count(lowered) == 1
    taught.decide(key, mark, how="changed", comment=lowered if sends_comment else None)
    assert taught.workbook()[key]["comment"] == drafted


@pytest.mark.parametrize("edit", ["{} See me.", "Well done, Sam. {}"])
def test_in_an_edited_comment_the_models_sentences_still_follow_the_decision(taught, edit):
    key = praising(taught)
    drafted = taught.feedback(key)
    (start,) = (mistake.start for mistake in drafted.mistakes if mistake.suggestion == "receive")
    taught.decide(key, comment=(edited := edit.format(drafted.comment)))
    taught.decide(key, [1], how="changed", comment=edited, dismissed=[start])
    comment = taught.workbook()[key]["comment"]
    assert PRAISE not in comment and "recieve" not in comment
    assert edit.format("").strip() in comment
    taught.decide(key, comment=f"{PRAISE} Really.")
    assert taught.workbook()[key]["comment"] == f"{PRAISE} Really."


@pytest.mark.parametrize("addition", ["", " See me."])
def test_a_request_for_review_that_comes_back_with_the_marks_reaches_no_student(taught, addition):
    taught.drop({"b.zip": canvas_zip({"140": "Parks are nice and I like them a lot."})})
    shown = taught.draft().feedback("140").comment
    assert shown.startswith(wording.FOR_REVIEW)
    taught.decide("140", [2], how="changed", comment=shown + addition)
    comment = taught.draft().workbook()["140"]["comment"]
    assert comment and "closer look" not in comment and comment.endswith(addition.strip())


def test_one_grade_encodes_and_explains_nothing_again(taught, monkeypatch):
    taught.draft().decide(taught.having("draft")[0], [1])
    encode, encoded = Bundle._encode, []
    monkeypatch.setattr(Bundle, "_encode", lambda *a: encoded.extend(a[1]) or encode(*a))
    monkeypatch.setattr("aes_sdk.core.scoring.engine.explain_essays", None)
    assert taught.draft().drafts.agreement["graded"] == 15 and not encoded


def test_stored_drafts_give_the_same_downloads(taught):
    before, stored = taught.workbook(), json.loads(json.dumps(taught.drafts.to_json()))
    assert "recieve" not in json.dumps(stored["results"])
    taught.drafts = Drafter(engine()).restore(taught.room, [], stored)
    assert taught.workbook() == before


@pytest.mark.slow
def test_the_sample_has_drafts_and_something_to_teach():
    desk = Desk()
    desk.room = sample_class("sample")
    assert len(desk.draft().having("graded")) == 12 and len(desk.labels()) == 26
    assert {"written": "becuase", "suggestion": "because", "essays": 3} in desk.drafts.faults[
        "words"
    ]


# Concerns and copies


def test_a_concern_in_a_late_version_holds_all_but_the_teachers_own_grade(taught):
    accepted, graded = taught.having("draft")[0], taught.having("graded")[0]
    taught.accept_all()
    taught.drop({"b.zip": canvas_zip(dict.fromkeys([accepted, graded], SELF_HARM), 9999)})
    book = taught.draft().workbook()
    assert (
        taught.left(flagged=True)[accepted] == "unread_concern" and book[accepted]["score"] is None
    )
    assert book[graded]["score"] == taught.marks(graded, 0)[0] and not book[graded]["comment"]
    assert all(SELF_HARM in book[key]["read_first"] for key in (accepted, graded))
    assert taught.left("canvas-feedback")[graded] == "no_comment"
    assert b"myself" not in taught.download("pages")
    for key in (accepted, graded):
        taught.decide(key, comment="")
    assert all(taught.workbook()[key]["comment"] for key in (accepted, graded))


def test_a_group_is_one_author_for_copies_and_for_concerns():
    files = {"Red_7_assignsubmission_file/a.txt": f"{lms.ADA} {SELF_HARM}"}
    desk = Desk({"a.zip": zipped(files), "w.csv": worksheet("12", group="Red")})
    desk.decide("Participant 1", [4], comment="Thank you.")
    assert not any(review.copies for review in desk.draft().reviews())
    assert desk.left("moodle", flagged=True) == {"Participant 2": "unread_concern"}
    with zipfile.ZipFile(io.BytesIO(desk.download("moodle-feedback"))) as archive:
        (page,) = map(archive.read, archive.namelist())
    assert b"myself" not in page and b"Thank you." not in page


def test_an_accepted_draft_waits_for_a_look_when_its_copy_comes_late(taught):
    key = taught.having("draft")[-1]
    taught.accept_all()
    comment, grade = taught.feedback(key).comment, taught.grades()[key]
    taught.drop({"b.zip": canvas_zip({"140": taught.review(key).submission.text})})
    taught.draft().accept_all()
    assert taught.left()[key] == taught.left()["140"] == "needs_review"
    taught.decide(key, taught.marks(key), how="accepted", comment=comment)
    assert (taught.grades()[key], taught.workbook()[key]["comment"]) == (grade, comment)
