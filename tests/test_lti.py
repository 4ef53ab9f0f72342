"""LTI scores, and what each platform makes of them."""

import json
import re
from dataclasses import replace
from datetime import UTC, datetime
from itertools import product

import pytest
from importers import CANVAS_EXTENSION, GradeRecord, canvas_takes_score, moodle_takes_score

from aes_sdk import Flag, InputError, Result, Scale

SOUND = Result(score=4.5, raw=4.4, scale=Scale(1, 5, 0.5), prompt="p", model="m")
FLAGGED = replace(SOUND, score=2.0, flags=(Flag.REPETITIVE,))
BLANK = replace(SOUND, score=None, raw=None, flags=(Flag.BLANK,))
EVERY_KIND = [
    replace(SOUND, score=score, graded=graded, flags=flags)
    for (score, graded), flags in product(
        [(None, False), (1.0, False), (4.5, False), (4.5, True)],
        [(), *((flag,) for flag in Flag)],
    )
]


def test_ready_is_the_teachers_score_or_one_without_a_flag():
    assert SOUND.ready and SOUND.to_dict()["ready"] is True
    assert not replace(SOUND, score=None).ready
    for flag in Flag:
        assert not replace(SOUND, flags=(flag,)).ready
        assert replace(SOUND, flags=(flag,), graded=True).ready


def test_the_payload():
    payload = SOUND.to_lti_score("u-1", submitted_at=datetime(2026, 10, 9, 8, tzinfo=UTC))
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}\+00:00", payload.pop("timestamp"))
    assert json.loads(json.dumps(payload)) == {
        "userId": "u-1", "activityProgress": "Completed", "gradingProgress": "FullyGraded",
        "scoreGiven": 4.5, "scoreMaximum": 5,
        "submission": {"submittedAt": "2026-10-09T08:00:00.000+00:00"},
        CANVAS_EXTENSION: {
            "new_submission": False, "preserve_score": False, "prioritize_non_tool_grade": True,
        },
    }  # fmt: skip
    held = FLAGGED.to_lti_score(7, platform="canvas")
    assert (held["userId"], held["gradingProgress"]) == ("7", "PendingManual")
    empty = BLANK.to_lti_score("u", platform="canvas")
    assert empty["gradingProgress"] == "Pending" and "scoreGiven" not in empty
    below = replace(SOUND, score=-1.0, scale=Scale(-2, 2)).to_lti_score("u")
    assert (below["scoreGiven"], below["scoreMaximum"]) == (1, 4)


def test_a_comment_goes_only_on_request():
    assert "comment" not in SOUND.to_lti_score("u") | SOUND.to_lti_score("u", comment="")
    payload = SOUND.to_lti_score("u", comment="Well argued.")
    assert moodle_takes_score(GradeRecord(), payload, 5) == GradeRecord(4.5, "Well argued.")
    with pytest.raises(InputError, match="give its `comment`"):
        SOUND.to_lti_score("u", comment=SOUND)


@pytest.mark.parametrize(
    ("user", "moment"), [("", None), (None, None), ("u", datetime(2026, 1, 1))]
)
def test_a_payload_needs_a_user_and_a_zone(user, moment):
    with pytest.raises(InputError):
        SOUND.to_lti_score(user, submitted_at=moment)


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("entered", [None, 0.0, 13.0])
def test_canvas_loses_no_grade_and_counts_no_attempt(entered, overwrite):
    for result in EVERY_KIND:
        payload = result.to_lti_score("u", platform="canvas", overwrite=overwrite)
        assert (payload["gradingProgress"] == "FullyGraded") == result.ready
        is_free = entered is None or (overwrite and result.ready)
        assert ("scoreGiven" in payload) == result.ready
        grade = result.score * 4 if result.ready and is_free else entered
        assert canvas_takes_score(GradeRecord(entered), payload, 20) == GradeRecord(grade)


@pytest.mark.parametrize("platform", [None, "moodle", "blackboard"])
def test_no_body_is_made_that_would_erase_a_grade_in_moodle(platform):
    for result in EVERY_KIND:
        assert result.safe_for_moodle == result.ready
        if result.ready:
            payload = result.to_lti_score("u", platform=platform)
            assert moodle_takes_score(GradeRecord(13.0), payload, 20).grade == result.score * 4
        else:
            with pytest.raises(InputError, match=r"Check `result\.ready`"):
                result.to_lti_score("u", platform=platform)
