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
from aes_sdk.formats.essays import some_of
from aes_sdk.formats.output.rows import Outcome, Scored
from aes_sdk.formats.pages.student_pages import student_pages
from aes_sdk.formats.records import quiet
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.lms.canvas.assessments import Assessments
from aes_sdk.lms.inputs import Input
from aes_sdk.lms.platforms import TARGETS, check_input, make_target, platform_for
from aes_sdk.lms.protocol import Recipient, Roster


class HandBack:
    """Writes one target. The constructor checks the options, before any essay is scored."""

    def __init__(
        self,
        to: Destination,
        opened: Input,
        columns: Columns,
        gradebook: Roster | None,
        rubric: Rubric | None,
    ) -> None:
        self.platform, self._target = platform_for(to.kind, [opened.table.platform]) or "", None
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
                platform=self.platform,
            )
        self._choices = Choices(
            flagged=to.grade_flagged,
            overwrite=to.overwrite_grades,
            comments=to.feedback,
            every_page=not self.platform,
        )
        self._plan = self._plan_for([])  # An empty plan already raises for a missing gradebook.

    def _plan_for(self, outcomes: Iterable[Outcome]) -> Plan:
        scored = classroom_of(outcomes, self.platform, self._roster, each_essay=not self.platform)
        return make_plan(*scored, self._target, self._choices)

    def write(self, file: IO[Any], chunks: Iterable[Scored]) -> None:
        """A zip goes to a binary file, and all else to a text file."""
        self._plan = plan = self._plan_for(chain.from_iterable(chunks))
        if plan.target is None:
            named = [(e.recipient.name or e.recipient.id, e.page) for e in plan.entries]
            file.write(student_pages(named, with_score=True))
        else:
            file.write(plan.write() if plan.target.suffix == ".zip" else plan.write().decode())

    def sum_up(self, written: str) -> None:
        """Log the grades that went to a platform, and tell who was left out."""
        plan, target, yours = self._plan, self._target, self._plan.teachers_grades
        assert target is not None
        options.upload_log().record(plan.logged, warn)
        # A gradebook may list other sections too, so those without an essay share one line.
        left = [line for line in plan.left if line.review]
        listed = (line.student for line in plan.left if not line.review and target.holds_grades)
        absent = [Recipient(student.key_on(self.platform), student.name) for student in listed]
        done = "grade(s) filled in" if target.holds_grades else "feedback file(s) written"
        of_yours = f" {yours:,} of the grades are your own." if yours else ""
        note(f"{len(plan.sent):,} {done}, and {len(left):,} left.{of_yours}{written}")
        for line in left:
            student = " ".join(filter(None, (line.student.label, line.student.name)))
            note(f"  {student}: {worded(line.reason or '')}")
        for remark in plan.remarks:
            warn(remark)
        if names := [repr(student.name) for student in absent if not target.entered(student)]:
            warn(
                f"{len(names):,} student(s) of the gradebook have neither a grade nor an essay "
                f"here: {some_of(names, 30)}."
            )
