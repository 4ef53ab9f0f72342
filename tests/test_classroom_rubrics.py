"""Editing a class's rubric, or one that it learns from, never moves a student's grade."""

import copy
from dataclasses import replace

import pytest
from classrooms import (
    PEOPLE,
    ROWS,
    TEXTS,
    THREE,
    Desk,
    canvas_zip,
    problem_of,
    rubric_of,
    taught_desk,
)

from aes_sdk.classroom.model import Settings
from aes_sdk.core.errors import InputError
from aes_sdk.core.rubric import Criterion, Rubric


@pytest.fixture
def taught():
    """Fourteen of 24 essays are graded, and the others have drafts."""
    return copy.copy(taught_desk())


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
