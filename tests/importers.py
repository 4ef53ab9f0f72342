"""Models of what Canvas and Moodle do with an upload, written from the rules in their source."""

import csv
import io
import re
from dataclasses import dataclass, field
from datetime import datetime

CANVAS_EXTENSION = "https://canvas.instructure.com/lti/submission"


@dataclass(frozen=True)
class GradeRecord:
    """What a platform holds on one student's work."""

    grade: float | str | None = None
    feedback: str = ""
    attempts: int = 1


def canvas_takes_score(before, payload, points):
    """app/controllers/lti/ims/scores_controller.rb"""
    asked = payload.get(CANVAS_EXTENSION, {})
    is_attempt = asked.get("new_submission", True) and payload["activityProgress"] != "Initialized"
    counts = payload["gradingProgress"] in ("FullyGraded", "PendingManual")
    if asked.get("preserve_score"):
        grade = before.grade
    elif not counts or "scoreGiven" not in payload:
        grade = None
    elif asked.get("prioritize_non_tool_grade") and before.grade is not None:
        grade = before.grade
    else:
        assert payload["scoreGiven"] >= 0 and payload["scoreMaximum"] > 0
        grade = payload["scoreGiven"] * points / payload["scoreMaximum"]
    return GradeRecord(grade, before.feedback, before.attempts + is_attempt)


def moodle_takes_score(before, payload, points):
    """mod/lti/service/gradebookservices: scores.php, and save_grade_item"""
    grade = None
    if payload["gradingProgress"] == "FullyGraded" and "scoreGiven" in payload:
        grade = payload["scoreGiven"] * points / payload["scoreMaximum"]
    return GradeRecord(grade, payload.get("comment", ""), before.attempts)


@dataclass
class Assignment:
    title: str
    points: float
    grades: dict[int, float | str] = field(default_factory=dict)  # By user id. "EX" is excused.
    not_assigned: set[int] = field(default_factory=set)


@dataclass
class CanvasCourse:
    """lib/gradebook_exporter.rb and lib/gradebook_importer.rb"""

    students: dict[int, tuple[str, str]]  # Last and first names.
    assignments: dict[int, Assignment]

    def export(self, split_names=False, european=False):
        def number(value):
            text = "" if value is None else value if value == "EX" else f"{value:.2f}"
            return text.replace(".", ",") if european else text

        def cell(assignment, user):
            return "N/A" if user in assignment.not_assigned else number(assignment.grades.get(user))

        names = ["LastName", "FirstName"] if split_names else ["Student"]
        blanks, each = [""] * (len(names) + 2), self.assignments.values()
        titles = [f"{a.title} ({key})" for key, a in self.assignments.items()]
        rows = [
            [*names, "ID", "SIS Login ID", "Section", *titles, "Current Score (2026)"],
            ["", *blanks, *("Manual Posting" for _ in each), ""],
            ["    Points Possible", *blanks, *(number(a.points) for a in each), "(read only)"],
        ]
        for user, name in self.students.items():
            who = list(name) if split_names else [", ".join(name)]
            rows.append([*who, user, f"u{user}", "9B", *(cell(a, user) for a in each), "50"])
        return _as_csv(rows, ";" if european else ",")

    def take(self, upload):
        header, *rows = csv.reader(io.StringIO(upload, newline=""))
        assert len(header) > 3 and "Student" in header[0] and "ID" in header[1]
        assert "Section" in header[2]
        totals = "(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)"
        for column in (name for name in header[3:] if not re.search(totals, name)):
            assignment, index = self._assignment(column), header.index(column)
            for row in rows:
                if "Points Possible" in row[0]:
                    assignment.points = float(row[index])
                    continue
                user, cell = int(row[1]), row[index].strip()
                assert user in self.students  # Or Canvas would go by the name.
                if not cell or user in assignment.not_assigned:
                    assignment.grades.pop(user, None)
                else:
                    assignment.grades[user] = "EX" if cell.upper() == "EX" else float(cell)

    def _assignment(self, column):
        numbered = re.fullmatch(r"(.*)\s\((\d+)\)", column)
        if numbered and int(numbered[2]) in self.assignments:
            return self.assignments[int(numbered[2])]
        titled = [a for a in self.assignments.values() if a.title == column]
        return titled[0] if titled else self.assignments.setdefault(-1, Assignment(column, 0))


MOODLE_WORDS = {
    "en": {
        "id": "Identifier", "name": "Full name", "email": "Email address", "status": "Status",
        "group": "Group", "marker": "Marker", "grade": "Grade", "maximum": "Maximum grade",
        "scale": "Scale", "workflow": "Marking workflow state", "open": "Grade can be changed",
        "handed": "Last modified (submission)", "text": "Online text",
        "modified": "Last modified (grade)", "feedback": "Feedback comments",
        "participant": "Participant ", "yes": "Yes", "no": "No", "unmarked": "Not marked",
        "new": "No submission", "draft": "Draft (not submitted)", "reopened": "Reopened",
        "submitted": "Submitted for grading", "date": "Monday, 5 October 2026, 10:22 AM",
        "point": ".",
    },
    "de": {
        "id": "ID", "name": "Vollständiger Name", "email": "E-Mail-Adresse", "status": "Status",
        "group": "Gruppe", "marker": "Bewerter/in", "grade": "Bewertung", "maximum": "Bestwertung",
        "scale": "Skala", "workflow": "Bewertungsstatus", "open": "Bewertung kann geändert werden",
        "handed": "Zuletzt geändert (Abgabe)", "text": "Texteingabe online",
        "modified": "Zuletzt geändert (Bewertung)", "feedback": "Feedback als Kommentar",
        "participant": "Teilnehmer/in", "yes": "Ja", "no": "Nein", "unmarked": "Unbewertet",
        "new": "Keine Abgabe", "draft": "Entwurf (nicht abgegeben)", "reopened": "Erneut geöffnet",
        "submitted": "Zur Bewertung abgegeben", "date": "Montag, 5. Oktober 2026, 10:22",
        "point": ",",
    },
}  # fmt: skip


@dataclass
class Participant:
    name: str
    status: str = "submitted"
    text: str = ""
    group: str = ""
    grade: float | None = None
    mark: float | None = None
    feedback: str = ""
    locked: bool = False


@dataclass
class MoodleAssignment:
    """mod/assign: gradingtable.php, and feedback/offline's importgradeslib.php and locallib.php"""

    people: dict[int, Participant]
    maximum: int = 20
    scale: str = ""  # Its levels, if it is graded by one.
    language: str = "en"
    decimals: int = 2
    blind: bool = False
    workflow: bool = False
    online_text: bool = True
    profile: dict[str, str] = field(default_factory=dict)

    def export(self):
        rows = [self._row(number, person) for number, person in self.people.items()]
        return _as_csv([list(rows[0]), *(row.values() for row in rows)])

    def _row(self, number, person):
        words = MOODLE_WORDS[self.language]

        def shown(value):
            return (
                "" if value is None else f"{value:.{self.decimals}f}".replace(".", words["point"])
            )

        row = {"id": f"{words['participant']}{number}"}
        if not self.blind:
            row |= {"name": person.name, "email": f"{number}@school.example", **self.profile}
        row["status"] = words[person.status] + (f" - {words['unmarked']}" if self.workflow else "")
        if any(member.group for member in self.people.values()):
            row["group"] = person.group
        if self.workflow:
            row[f"{words['marker']} 1"] = shown(person.mark)
        row["grade"] = shown(person.grade)
        row |= {"scale": self.scale} if self.scale else {"maximum": shown(self.maximum)}
        if self.workflow:
            row["workflow"] = words["unmarked"]
        row["open"] = words["no" if person.locked else "yes"]
        row["handed"] = "-" if person.status == "new" else words["date"]
        if self.online_text:
            row["text"] = person.text
        row["modified"] = words["date"] if person.grade is not None or person.feedback else "-"
        row["feedback"] = " ".join(re.sub("<[^>]*>", "", person.feedback).split())
        return {words.get(key, key): cell for key, cell in row.items()}

    def take(self, upload, newest=True, allow_stale=False):
        words = MOODLE_WORDS[self.language]
        assert (
            '\\"' not in upload
        )  # PHP's fgetcsv takes that quote as escaped, and loses its place.
        reader = csv.DictReader(io.StringIO(upload.removeprefix("\ufeff"), newline=""))
        assert {words["id"], words["grade"], words["modified"]} <= set(reader.fieldnames)
        for row in reader:
            assert None not in row and None not in row.values()
            person = self.people[int(row[words["id"]][len(words["participant"]) :])]
            has_record = person.grade is not None or person.feedback
            if has_record and not _is_english_date(row[words["modified"]]) and not allow_stale:
                continue
            for name, column in (("grade", words["grade"]), ("mark", f"{words['marker']} 1")):
                cell = row.get(column, "").replace(words["point"], ".")
                is_skipped = not cell or person.locked or (newest and float(cell) == 0)
                if not is_skipped and 0 <= float(cell) <= self.maximum:
                    setattr(person, name, float(cell))
            person.feedback = row.get(words["feedback"], person.feedback)


def canvas_attaches(name):
    """app/models/abstract_assignment.rb: the user and attachment of a re-uploaded file, or None."""
    pieces = name.rpartition("/")[2].split("_")
    numbers = [int(piece) for piece in pieces if re.fullmatch(r"\d+", piece)][:2]
    return tuple(numbers) if len(numbers) == 2 and not pieces[-1].startswith("link") else None


def moodle_attaches(path):
    """mod/assign/feedback/file/importziplib.php: the participant or group, and the file's name."""
    folder, name = path.split("/")
    _, number, kind, plugin = folder.split("_", 4)
    assert (kind, plugin) == ("assignsubmission", "file") and not name.startswith((".", "~"))
    return int(number), name


def _is_english_date(text):
    """Moodle reads the date with PHP's strtotime, and takes any other as the oldest possible."""
    try:
        return bool(datetime.strptime(text, "%A, %d %B %Y, %I:%M %p"))
    except ValueError:
        return False


def _as_csv(rows, delimiter=","):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(rows)
    return "\ufeff" + file.getvalue()
