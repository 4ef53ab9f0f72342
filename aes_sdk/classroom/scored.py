"""A class in memory, from essays that were scored on stored prompts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from aes_sdk.classroom.drafts import Drafts
from aes_sdk.classroom.model import Classroom, Settings, StudentList, Submission
from aes_sdk.classroom.students import enrol
from aes_sdk.core.feedback.types import Feedback
from aes_sdk.formats.output.rows import Outcome
from aes_sdk.formats.records import FILES
from aes_sdk.lms.downloads import origins_of
from aes_sdk.lms.protocol import Roster


def classroom_of(
    outcomes: Iterable[Outcome],
    platform: str | None,
    roster: Roster | None = None,
    each_essay: bool = False,
) -> tuple[Classroom, Drafts]:
    """`platform` is the one whose ids the essays have. `each_essay` gives each its own student."""
    scored, essays = dict(enumerate(outcomes)), []
    origins = origins_of(platform, [outcome.essay for outcome in scored.values()])
    for (number, (essay, result, _)), origin in zip(scored.items(), origins, strict=True):
        if each_essay or not origin.id:
            origin = replace(origin, platform=FILES, id=essay.id.strip() or f"row {number + 1}")
        essays.append(
            Submission(number, origin, essay.text, result.score is not None, result.error)
        )
    lists = (
        {roster.kind: StudentList(roster.name, b"", roster)} if roster and not each_essay else {}
    )

    def explain(asked: Sequence[Submission]) -> list[Feedback]:
        found = (scored[essay.id] for essay in asked)
        return [each.feedback or Feedback(result=each.result, text="") for each in found]

    results = {number: outcome.result for number, outcome in scored.items()}
    room = enrol(Classroom("", Settings(""), lists=lists), essays)
    return room, Drafts(results=results, explain=explain, has_stored_grades=True)
