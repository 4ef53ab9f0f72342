"""The outputs of `aes score` that go to students or a gradebook. All are made from the plan."""

from collections.abc import Iterable
from itertools import chain
from typing import IO, Any

from aes_sdk.classroom.plan import Choices, Plan, make_plan
from aes_sdk.classroom.scored import classroom_of
from aes_sdk.cli import options
from aes_sdk.cli.destination import Destination
from aes_sdk.cli.terminal import note, warn, worded
from aes_sdk.core.rubric import Rubric
from aes_sdk.formats.output.rows import Outcome, Scored
from aes_sdk.formats.pages.student_pages import write_student_pages
from aes_sdk.formats.records import quiet
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.canvas.assessments import Assessments
from aes_sdk.lms.inputs import Input
from aes_sdk.lms.platforms import TARGETS, check_input, make_target
from aes_sdk.lms.protocol import Roster


class HandBack:
    """What does not suit the target is refused here, before any essay is scored."""

    def __init__(
        self,
        to: Destination,
        opened: Input,
        columns: Columns,
        gradebook: Roster | None,
        rubric: Rubric | None,
    ) -> None:
        self.platform, self._target = TARGETS.get(to.kind, ""), None
        self._roster = gradebook if to.kind.startswith("canvas") else opened.worksheet
        if to.kind in TARGETS:
            check_input(to.kind, opened.table, columns)
            self._target = make_target(
                to.kind,
                self._roster,
                rubric,
                assignment=to.assignment,
                comments=to.feedback,
                assessments=Assessments.read(to.assessments, quiet) if to.assessments else None,
            )
        self._choices = Choices(
            flagged=to.grade_flagged,
            overwrite=to.overwrite_grades,
            comments=to.feedback,
            every_page=not self.platform,
        )
        self._plan = self._plan_for([])

    def _plan_for(self, outcomes: Iterable[Outcome]) -> Plan:
        scored = classroom_of(outcomes, self.platform, self._roster, each_essay=not self.platform)
        return make_plan(*scored, self._target, self._choices)

    def write(self, file: IO[Any], chunks: Iterable[Scored]) -> None:
        """A zip goes to a binary file, and all else to a text file."""
        self._plan = plan = self._plan_for(chain.from_iterable(chunks))
        if plan.target is None:
            write_student_pages(file, [[line.outcome for line in plan.sent]])
        else:
            file.write(plan.write() if plan.target.suffix == ".zip" else plan.write().decode())

    def sum_up(self, written: str) -> None:
        """Log the grades that were written, and tell who was left out."""
        plan, yours = self._plan, self._plan.teachers_grades
        options.upload_log().record(plan.logged, warn)
        has_grades = plan.target and plan.target.holds_grades
        done = "grade(s) filled in" if has_grades else "feedback file(s) written"
        of_yours = f" {yours:,} of the grades are your own." if yours else ""
        note(f"{len(plan.sent):,} {done}, and {len(plan.left):,} left.{of_yours}{written}")
        for line in plan.left:
            student = " ".join(filter(None, (line.student.label, line.student.name)))
            note(f"  {student}: {worded(line.reason or '')}")
        for remark in plan.remarks:
            warn(remark)
