"""The rubrics that teachers already have: platforms' exports, and grids in Word or Excel."""

import io
import json
import random
import zipfile
from contextlib import suppress

import pytest
from conftest import FIXTURES, ROOT, run

from aes_sdk import InputError
from aes_sdk.formats.rubrics import read_rubric

CASES = ROOT / "tests" / "cases" / "rubrics"
LEVELS = ("Beginning", "Developing", "Secure", "Strong")
RATINGS = "Rubric Name;Criteria Name;Criteria Enable Range" + (
    ";Rating Name;Rating Description;Rating Points" * 2
)


def read(text, name="rubric.csv", title=None):
    content = text if isinstance(text, bytes) else text.replace("|", "\n").encode()
    return read_rubric(content, name, print, title=title)


def shown(rubric):
    """Each criterion as name, scale, weight, and its descriptions from the lowest."""
    names = rubric.names or ["-"]
    every = zip(names, rubric.gradings, rubric.weights, rubric.descriptions, strict=True)
    return " | ".join(f"{n} {g} x{w:g} {'/'.join(d.values())}".strip() for n, g, w, d in every)


def turnitin(change):
    lists = json.loads((CASES / "turnitin.rbc").read_text())
    change(lists)
    return read(json.dumps(lists).encode(), "rubric.rbc")


@pytest.mark.parametrize(
    ("name", "top"),
    [
        ("canvas.csv", 8),
        ("turnitin.rbc", 8),
        ("grid.docx", 4),
        pytest.param("google-classroom.xlsx", 8, marks=pytest.mark.slow),
        pytest.param("grid.xlsx", 4, marks=pytest.mark.slow),
    ],
)
def test_levels_points_and_descriptions_are_read(name, top):
    rubric = read((CASES / name).read_bytes(), name)
    assert (rubric.names, rubric.weights) == (("Claim", "Evidence", "Conventions"), (1, 1, 1))
    assert {grading.levels for grading in rubric.gradings} == {LEVELS}
    assert rubric.gradings[1].points == tuple(top * n / 4 for n in (1, 2, 3, 4))
    assert rubric.criteria[0].descriptions["Secure"] == "Takes a side, with small lapses"
    assert [len(described) for described in rubric.descriptions] == [4, 4, 4]


@pytest.mark.parametrize(
    "text",
    [
        "Criteria;Good (3);Weak (1)|Ideas;clear;vague",
        ";Weak - 1 point;Good - 3 pts|Ideas;vague;clear",
        "Rubric|Name: ____;Date: ____|Skill;3 = Good;1 = Weak;Score;Comments|Ideas;clear;vague",
        "Category;Good;Weak|;3;1|Ideas;clear;vague",
        ";Good;Weak|Criteria;3;1|Ideas;clear;vague",
        "Criteria;Ratings;|;Good 3;Weak 1|Ideas;clear;vague",
        "Criteria;Good;Weak|Points;3;1|Ideas;clear;vague|Total;;",
        'Criteria;"Good\n3";"1\nWeak";Points|"Ideas\nWhat is said";clear;vague;__/3|Total: __/3',
        "Criteria;Good;Weak|Ideas;(3) clear;1 pt: vague",
        "Criteria;Good;Weak|Ideas;clear (3 marks);vague (1 mark)",
        "Criteria;Good;Weak|Writing;;|Ideas;clear;vague|;3;1",
        ";;;|;Criteria;Good (3);Fair (2);Weak (1)|;Ideas;clear;-;vague",
        "Criteria;Good \uff083\uff09;Weak\u200b (1)|Ideas\u200b;clear;vague",
        "sep=;|Criteria;Good (3);Weak (1)|Ideas;clear;vague",
        "Notice|v1.0-s|Ideas|;3;1|;Good;Weak|;clear;vague",
        f"{RATINGS}|r;Ideas;false;Good;<p>clear</p>;3,0;Weak;vague;1",
    ],
)
def test_one_criterion_in_many_layouts(text):
    assert shown(read(text)) == "Ideas Weak=1,Good=3 x1 vague/clear"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Criteria;3;2;1|a;x;y;z", "a 1:3 x1 z/y/x"),
        ("Criteria;5;2;1|a;x;y;z", "a 1 pts=1,2 pts=2,5 pts=5 x1 z/y/x"),
        ("Criteria;Excellent;Good;Poor|a;x;y;z", "a Poor,Good,Excellent x1 z/y/x"),
        ("Criteria;Meets standard;Below standard|a;x;y", "a Below standard,Meets standard x1 y/x"),
        ("Criteria;A;B;C|a;x;y;z", "a C,B,A x1 z/y/x"),
        ("Criteria;Level 2 (10 pts);Level 1 (5 pts)|a;x;y", "a Level 1=5,Level 2=10 x1 y/x"),
        ("Criteria;Good (6-10);Weak (0-5)|a;x;y", "a 0:10 x1 Weak: y/Good: x"),
        ("Criteria;2;1|a;0-2 errors;3 or more errors", "a 1:2 x1 3 or more errors/0-2 errors"),
        ("Criteria;2;1|a (x2);x;y|b (10 points);x;y", "a 1:2 x2 y/x | b 1:2 x5 y/x"),
        ("Criteria;Weight;2;1|a;75%;x;y|b;25%;x;y", "a 1:2 x37.5 y/x | b 1:2 x12.5 y/x"),
        ("Criteria;2;1|a 75%;x;y|b (25%);x;y", "a 1:2 x37.5 y/x | b 1:2 x12.5 y/x"),
        ("Criteria;2;1|a;x;y|b;x;y|Total out of 20", "a 1:2 x5 y/x | b 1:2 x5 y/x"),
        ("Criteria;2;1;Max points|a;x;y;10", "a 1:2 x5 y/x"),
        ("Score;a;b|2;w;x|1;y;z", "a 1:2 x1 y/w | b 1:2 x1 z/x"),
        ("Score;Description|3;x|2;y|1;z", "- 1:3 x1 z/y/x"),
        ("Level;Points;Description|Good;5;x|Weak;2;y", "- Weak=2,Good=5 x1 y/x"),
        ("v1.0-s|a|What it is|;Good;Poor|b|;5|;Done", "a Poor,Good x1 | b 0:5 x1 Done"),
        (f"{RATINGS}|r;a;true;Good;x;10;Weak;y;4", "a 0:10 x1 Weak: y/Good: x"),
        (
            f"{RATINGS}|r;a;;Yes;;2;Half;;1;No;;0|r;b;;A;;1;B;;0",
            "a No=0,Half=1,Yes=2 x1 | b B=0,A=1 x1",
        ),
        (f"{RATINGS}|r;a;;Good;x;2;Weak;y;0;Missing;z;0", "a Weak=0,Good=2 x1 y z/x"),
        (f"{RATINGS}|r;a;;Rating;x;2;Rating;y;0", "a Rating (0)=0,Rating (2)=2 x1 y/x"),
    ],
)
def test_scales_and_weights_follow_the_grid(text, expected):
    assert shown(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Criteria;Good (3);Weak|a;x;y", "line 2: the level 'Weak' has no points"),
        ("Criteria;2;1;Points|a;x;y;20", "'20' in the column 'Points'"),
        ("Criteria;2;1|a;x;y|Total;20", "'20' under '2' is not the total"),
        ("id;text|1;An essay.", "no criterion column"),
        (f"{RATINGS}|r;a;;Good;x;many", "line 2: the points 'many' is not a number"),
        (f"Criteria;2;1|a;{'x' * 5001};y", "at most 5,000 characters"),
        ("Criteria;Good;Weak;Counts|a;x;y;double", "'double' in the column 'Counts'"),
        ("Criterion;Unit;Teacher|a;x;y", "'a' has no scale"),
        ("", "holds no table"),
    ],
    ids=range(9),
)
def test_a_grid_that_is_unclear_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_one_of_several_rubrics_is_chosen_by_its_title():
    text = f"{RATINGS}|First;a;;Yes;;1;No;;0|Second;b;;Yes;;2;No;;0|Broken;c;;Yes;;x"
    with pytest.raises(InputError, match="several rubrics") as raised:
        read(text)
    assert raised.value.facts["rubrics"] == ["First", "Second", "Broken"]
    assert shown(read(text, title="second")) == "b No=0,Yes=2 x1"


def test_turnitins_standard_rubric_has_points_on_its_levels_and_shares_on_its_criteria():
    def standard(lists):
        lists["Rubric"][0]["scoring_method"] = 2
        for scale, points in zip(lists["RubricScale"], "5431", strict=True):
            scale["value"] = points
        for criterion, share in zip(lists["RubricCriterion"], ("25", "50", "25"), strict=True):
            criterion["value"] = share

    rubric = turnitin(standard)
    assert (rubric.weights, rubric.gradings[1].points) == ((5, 10, 5), (1, 3, 4, 5))


def test_turnitins_qualitative_rubric_has_levels_without_points():
    rubric = turnitin(lambda lists: [c.update(value=None) for c in lists["RubricCriterionScale"]])
    assert (rubric.gradings[0].levels, rubric.gradings[0].points) == (LEVELS, ())


@pytest.mark.parametrize("key", ["Rubric", "RubricCriterion", "RubricCriterionScale"])
def test_a_damaged_turnitin_file_is_named(key):
    with pytest.raises(InputError, match=r"rubric\.rbc is damaged"):
        turnitin(lambda lists: lists.update({key: [3]}))


def test_a_word_grid_beside_other_tables_with_merged_cells_and_tracked_changes():
    def table(*rows):
        cells = ("".join(f"<tc><p>{cell}</p></tc>" for cell in row.split(";")) for row in rows)
        return f"<tbl>{''.join(f'<tr>{row}</tr>' for row in cells)}</tbl>"

    head, wide = "<t>Criteria</t>;<t>2</t>;<t>1</t>", '</p><tcPr><gridSpan val="2"/></tcPr><p>'
    body = (
        table("<t>Name</t>;<t>Date</t>")
        + table(head, "<t>a</t>;<del><t>old</t></del><ins><t>new</t></ins>;<t>y</t>")
        + table(head, "<t>b</t>;<t>x</t>;<t>z</t>", f"<t>Total</t>{wide};<t>/8</t>")
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        package.writestr("word/document.xml", f"<document><body>{body}</body></document>")
    assert shown(read(file.getvalue(), "a.docx")) == "a 1:2 x2 y/new | b 1:2 x2 z/x"


@pytest.mark.slow
def test_any_table_gives_a_rubric_or_a_clear_error():
    words = "Criteria;Score;Level;Total;v1.0-s;Weight;Max;Good (3);0;1;2;1-2;50%;x2;/4;a;b;;;;;-"
    rng, cells, count = random.Random(0), [*words.split(";"), *RATINGS.split(";")[1:6]], 0
    for _ in range(600):
        rows = [";".join(rng.choices(cells, k=rng.randint(1, 4))) for _ in range(rng.randint(1, 4))]
        with suppress(InputError):
            count += bool(read("|".join([*rng.choice([[], ["Criteria;2;1"]]), *rows])))
    assert count


@pytest.mark.slow
def test_the_command_grades_in_a_platforms_levels():
    options = ["--rubric", CASES / "canvas.csv", "--rubric-name", "Empty lot"]
    grades, model = CASES / "grades-in-levels.csv", FIXTURES / "bundle-v1"
    done = run("prompt", "add", "p", grades, *options, "--model", model)
    assert "Every reason has a telling detail" in done.stdout
    assert "4:16" in done.stdout
