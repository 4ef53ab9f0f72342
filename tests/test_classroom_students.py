"""Drops in any order give the same students, versions and grades."""

import copy
import json
from itertools import permutations

import lms
import pytest
from classrooms import (
    ADA,
    BEN,
    CY,
    DI,
    PEOPLE,
    ROWS,
    SELF_HARM,
    TEXTS,
    THREE,
    Desk,
    as_csv,
    canvas_zip,
    gradebook,
    moodle_zip,
    problem_of,
    restarted,
    taught_desk,
    worksheet,
)
from documents import paragraphs, word, zipped

from aes_sdk.classroom import students
from aes_sdk.classroom.importing import import_grades
from aes_sdk.classroom.plan import record_hand_back
from aes_sdk.core.errors import InputError
from aes_sdk.formats.sources import read_table


@pytest.fixture
def taught():
    """Fourteen of 24 essays are graded, and the others have drafts."""
    return copy.copy(taught_desk())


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
