"""Downloads, rosters and targets, as the classroom uses them."""

import gzip
import io
import random
import zipfile
from functools import partial

import pytest
from importers import Assignment as CanvasAssignment
from importers import CanvasCourse, MoodleAssignment, Participant, moodle_attaches
from lms import ADA

from aes_sdk import Feedback, InputError, Result, Scale
from aes_sdk.core.errors import Wording
from aes_sdk.core.grading import as_grading
from aes_sdk.core.prompts.identities import Id
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats.documents import read_document
from aes_sdk.formats.essays import read_essays
from aes_sdk.formats.pages.student_pages import letter
from aes_sdk.formats.records import FileEntry
from aes_sdk.formats.sources import read_table
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.downloads import origins_of, read_download
from aes_sdk.lms.graded.marks import sheet_marks, teacher_marks
from aes_sdk.lms.platforms import listed_students, make_target, read_roster, without_students
from aes_sdk.lms.protocol import Origin, Recipient

RESULT = Result(score=4, raw=4.1, scale=Scale(1, 6), prompt="p", model="m", words=9)


def origins(*names):
    table = read_download("in.zip", [FileEntry(name, ADA.encode) for name in names], pytest.fail)
    return origins_of(table.platform, list(read_essays(table, Columns(), pytest.fail)))


def course():
    essay = CanvasAssignment("Essay", 12, {1: 8.0, 2: "EX", 4: 12.0}, not_assigned={3})
    return CanvasCourse({user: (f"Last{user}", "First") for user in range(1, 6)}, {55: essay})


def gradebook():
    return read_roster("book.csv", course().export().encode())


def worksheet(people, **settings):
    return read_roster("sheet.csv", MoodleAssignment(people, **settings).export().encode())


@pytest.mark.parametrize(
    "attempts",
    [
        [["E_ada_attempt_2026-09-30-23-59-59_a.txt", "E_ada_attempt_2026-09-30-23-59-59_b.txt"],
         ["E_ada_attempt_2026-10-01-00-00-00_a.txt"]],
        [["Bo - 2/Revision 9 - On time/a.txt", "Bo - 2/Revision 9 - On time/b.txt"],
         ["Bo - 2/Revision 10 - Late/a.txt"]],
        [["1-5 - Ada - Sep 30, 2026 1205 AM/a.txt", "1-5 - Ada - Sep 30, 2026 1205 AM/b.txt"],
         ["1-5 - Ada - Sep 30, 2026 105 PM/a.txt"], ["1-5 - Ada - Sep 30, 2026 905 PM/a.txt"],
         ["1-5 - Ada - Oct 1, 2026 900 AM/a.txt"]],
        [["ada_1_98_a.txt", "ada_1_99_b.txt"], ["ada_LATE_1_100_a.txt"]],
    ],
)  # fmt: skip
def test_files_of_one_attempt_share_a_number_and_a_later_one_has_a_larger(attempts):
    numbers = [{origin.attempt for origin in origins(*names)} for names in attempts]
    assert all(len(shared) == 1 for shared in numbers)
    ordered = [shared.pop() for shared in numbers]
    assert ordered == sorted(set(ordered))


@pytest.mark.parametrize(
    "name", ["A_1_assignsubmission_file/a.txt", "1-5 - A - 10. Okt. 2026 1022/a.txt", "a.txt"]
)
def test_a_name_that_tells_no_time_has_no_attempt(name):
    assert origins(name)[0].attempt is None


def test_only_a_platforms_id_is_of_a_known_kind():
    student, stray = origins("ada_1_9_a.txt", "notes.txt")
    assert (student.ids, stray.ids) == ({Id("canvas", "1")}, set())


def test_a_gradebook_vouches_for_no_other_platforms_id():
    found = gradebook().owners([Origin(platform, "1") for platform in ("Canvas", "", "Moodle")])
    assert [owners.keys for owners in found] == [("1",), ("1",), ()]


@pytest.mark.parametrize("seed", range(5))
def test_a_files_owners_do_not_depend_on_the_order_of_the_files(seed):
    groups = {11: "Red", 12: "Red", 13: "Blue", 14: "A B", 15: "A_B"}
    sheet = worksheet({n: Participant(f"S{n}", group=group) for n, group in groups.items()})
    expected = {"Red_13": [11, 12], "Blue_11": [13], "A B_14": [], "Gone_12": []}
    folders = random.Random(seed).sample(list(expected), 4)
    found = sheet.owners(origins(*(f"{name}_assignsubmission_file/a.txt" for name in folders)))
    for name, owners in zip(folders, found, strict=True):
        assert owners.keys == tuple(f"Participant {number}" for number in expected[name])
        assert bool(owners.problem) == (name == "A B_14")


def test_a_worksheets_students_have_all_their_ids():
    sheet = worksheet({7: Participant("Ada", "draft", "a &amp; b")}, profile={"Username": "al"})
    (ada,) = sheet.students.values()
    assert {Id("moodle", "7"), Id("email", "7@school.example"), Id("username", "al")} < ada.ids
    assert (ada.name, ada.text, ada.unfinished.code) == ("Ada", "a & b", "not_submitted")


@pytest.mark.parametrize("name", ["in.zip", "essay.txt", "other.csv", "broken.xlsx"])
def test_other_files_are_no_roster(name):
    assert read_roster(name, b"id,text\n1,Plant it.\n") is None


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("a.csv", str.encode),
        ("a.csv", partial(str.encode, encoding="utf-16-le")),
        ("a.csv.gz", lambda text: gzip.compress(text.encode())),
    ],
)
def test_taking_students_out_leaves_every_other_cell(name, encode):
    stored = name, encode(course().export(european=True))
    left = without_students(*stored, {"2", "5"})
    assert b"Last2" not in left[1] and b"u5" not in left[1]
    kept = [row.cells for row in read_roster(*stored).rows if row.cells["ID"] not in ("2", "5")]
    assert [row.cells for row in read_roster(*left).rows] == kept
    assert [student.key for student in listed_students(*left)] == ["1", "3", "4"]
    assert without_students(*left, {"1", "3", "4"}) is None


def test_a_student_can_be_taken_out_of_a_file_that_is_refused():
    stored = "a.csv", b"Student,ID,Section,Essay (5)\nAda,1\nBen,2,9B,4\n"
    with pytest.raises(InputError, match="lacks cells"):
        read_roster(*stored)
    assert [student.name for student in listed_students(*without_students(*stored, {"2"}))] == [
        "Ada"
    ]


def test_entered_grades_become_marks_on_the_scale():
    texts = dict.fromkeys("1235", ADA)
    marks = teacher_marks(gradebook(), None, as_grading((1, 6)), texts, None, lambda _: None)
    assert marks == {"1": 4}


def test_a_sheet_without_essays_gives_marks_by_id():
    table = read_table(b"id,Ideas,Style\na,3,\nb,,\nc,OT,2\n", "a.csv", pytest.fail)
    marks = sheet_marks(table, Columns(), Rubric.of((1, 4), ["Ideas", "Style"]), lambda _: None)
    assert [(row.id, grade) for row, grade in marks] == [("a", ((3,), ())), ("c", ((), (2,)))]


def test_a_target_gives_coded_reasons_and_writes_only_its_entries():
    target = make_target("canvas", gradebook(), None)
    reasons = [target.refusal(Recipient(user, "")) for user in ("", "x", "9", "2", "3", "1")]
    assert [reason and reason.code for reason in reasons] == [
        "no_platform_id", "no_platform_id", "not_listed", "excused", "not_assigned", None,
    ]  # fmt: skip
    assert target.entered(Recipient("1", "")) == "8.00"
    entry = target.entry(Recipient("5", "=Eve"), RESULT)
    assert target.write([entry]) == b"Student,ID,Section,Essay (55)\n'=Eve,5,9B,8\n"


def test_a_remedy_names_settings_in_the_clients_words():
    blind = make_target("canvas", None, None).blind
    assert "--" not in blind and Wording(str.upper)(blind).endswith("with OVERWRITE_GRADES.")


@pytest.mark.parametrize(
    ("kind", "file"),
    [
        ("canvas-feedback", "ben_2_9_a.txt"),
        ("moodle-feedback", "Ben_2_assignsubmission_file/a.txt"),
    ],
)
def test_feedback_is_never_named_after_another_students_file(kind, file):
    entry = partial(make_target(kind, None, None).entry, result=RESULT)
    assert entry(Recipient("1", "Ada", file)).code in ("no_upload", "no_folder")
    assert entry(Recipient("2", "Ben", file)).recipient.name == "Ben"


@pytest.mark.parametrize("comments", [("Same.", "Same."), ("Same.", "Other."), ("Same.",)])
def test_a_groups_page_has_only_a_comment_that_every_member_gets(comments):
    sheet = worksheet({number: Participant(f"S{number}", group="Red") for number in (11, 12)})
    target, file = make_target("moodle-feedback", sheet, None), "Red_7_assignsubmission_file/a.txt"
    assert target.entry(Recipient("Participant 11", "S11"), RESULT).code == "no_folder"
    entries = [
        target.entry(
            Recipient(key, "S", file, "Red"),
            RESULT,
            Feedback(result=RESULT, text=ADA, comment=comment),
        )
        for key, comment in zip(sheet.students, comments, strict=False)
    ]
    with zipfile.ZipFile(io.BytesIO(target.write(entries))) as archive:
        (path,) = archive.namelist()
        page = archive.read(path)
    is_shared = comments == ("Same.", "Same.")
    assert moodle_attaches(path)[0] == 7 and b"Other." not in page
    assert (b"Same." in page, not target.remarks(entries)) == (is_shared, is_shared)


@pytest.mark.parametrize("suffix", [".txt", ".docx", ".odt", ".rtf"])
def test_a_letter_keeps_words_apart_at_any_kind_of_space(suffix):
    result = Result(scale=Scale(1, 6), prompt=None, model="")
    feedback = Feedback(result=result, text="", comment="See\tpage\xa0two\x00.")
    written = read_document(letter(feedback, suffix), f"a{suffix}", print)
    assert "See page two." in written.document


def test_a_download_tells_how_much_of_it_has_been_read():
    entries = [FileEntry(f"ada_{n}_9_a.txt", lambda: b"An essay.") for n in (1, 2, 3, 4)]
    table = read_download("in.zip", entries, print)
    assert table.progress() == 0
    assert [table.progress() for _ in table.records] == [0.25, 0.5, 0.75, 1]
