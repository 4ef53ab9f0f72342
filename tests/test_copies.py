"""One student's essay under another's name is flagged on both sides, and never inherits a grade."""

import json
import pickle
import random
from functools import cache
from itertools import combinations
from pathlib import Path

import essays
import pytest
from class_client import Class
from conftest import rows_of, run
from serving import client_of, ok
from test_prompts import SMALL, small_scorer

from aes_sdk import Copy, Criterion, InputError, find_copies
from aes_sdk.classroom.batch import score_stream
from aes_sdk.classroom.duplicates import flag_duplicates
from aes_sdk.core.scoring.copies import MOST_NAMED
from aes_sdk.core.scoring.engine import open_engine
from aes_sdk.formats.essays import as_essay
from aes_sdk.formats.records import Record
from aes_sdk.formats.tables.columns import Columns
from aes_sdk.serve.service import Service
from aes_sdk.sql.database import open_database

pytestmark = pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")
CASES = Path(__file__).parent / "cases" / "copies"
GRADED = rows_of((CASES / "graded.csv").read_text(encoding="utf-8"))
COPIED = rows_of((CASES / "copied.csv").read_text(encoding="utf-8"))
TEXTS, SCORES = [row["text"] for row in GRADED], [float(row["score"]) for row in GRADED]
IDS = [row["id"] for row in GRADED]
OTHERS = {
    "late-joiner": ["g8"], "reworded": ["g7"], "own-work": [],
    "author": ["neighbor", "twin"], "twin": ["author", "neighbor"], "neighbor": ["author", "twin"],
}  # fmt: skip
WORDS = sorted({word.lower() for text in TEXTS for word in text.split() if word.isalpha()})


def prose(seed, sentences=12):
    """Ten words a sentence, which share no phrase with another seed's."""
    rng = random.Random(seed)
    return " ".join(" ".join(rng.sample(WORDS, 10)).capitalize() + "." for _ in range(sentences))


def reworded(text, start=0):
    return " ".join("other" if i % 8 == start else word for i, word in enumerate(text.split()))


def flagged(texts, **given):
    return {key for pair in find_copies(texts, **given) for key in (pair.first, pair.second)}


CLASS, ESSAY = {i: prose(i) for i in range(20)}, prose("essay", 20)


@pytest.mark.parametrize(
    "copy",
    [
        f"Name: Ben Okri\n\n<p>{ESSAY.upper()}</p>",
        reworded(ESSAY),
        ". ".join(reversed(ESSAY.split(". "))),
        f"{prose('added', 40)}\n\n{ESSAY}",
        ESSAY[: len(ESSAY) // 2],
        f'"{ESSAY}"',
    ],
    ids=["saved otherwise", "reworded", "reordered", "added to", "half", "in quotation marks"],
)
def test_a_copy_is_found_however_it_is_disguised(copy):
    (pair,) = find_copies({"ada": ESSAY, **CLASS, ("ben", 2): copy})
    assert (pair.first, pair.second) == ("ada", ("ben", 2)) and 0.8 < pair.share <= 1


@pytest.mark.parametrize("count", [3, 5, 25])
def test_one_essay_that_many_hand_in_is_no_quotation(count):
    few = dict(list(CLASS.items())[:8])
    same = {f"s{i}": ESSAY for i in range(count)}
    assert find_copies(few | same) == [Copy(*pair, 1.0) for pair in combinations(same, 2)]
    changed = {key: reworded(ESSAY, i % 8) for i, key in enumerate(same)} | {"ada": ESSAY}
    assert flagged(few | changed) == set(changed)


def test_five_who_each_add_a_paragraph_are_found():
    ring = {f"s{i}": f"{ESSAY}\n\n{prose(f'own {i}', 6)}" for i in range(5)}
    assert flagged(CLASS | ring) == set(ring)
    assert flagged(CLASS | ring | {"ada": ESSAY}) == {*ring, "ada"}


def test_hundreds_with_one_essay_are_all_flagged_in_a_bounded_number_of_pairs():
    pairs = find_copies(dict.fromkeys(range(300), ESSAY))
    assert len({key for pair in pairs for key in (pair.first, pair.second)}) == 300
    assert len(pairs) <= 300 * MOST_NAMED


def test_the_teachers_words_and_quotations_are_no_copies():
    def around(shared, count):
        return {f"s{i}": f"{prose(f'a{i}', 2)} {shared} {prose(f'b{i}', 2)}" for i in range(count)}

    assert flagged(around(ESSAY, 2)) == {"s0", "s1"}
    assert not flagged(around(ESSAY, 2), template=ESSAY)
    assert not flagged(around(ESSAY, 2), assignment=ESSAY)
    assert not flagged(around(f"\u201c{ESSAY}\u201d", 2))
    assert not flagged(CLASS | around(ESSAY, 8))
    # A sheet that nobody has named, which one student hands in blank and two fill in alike.
    sheets = around(ESSAY, 20) | {"blank": ESSAY}
    assert flagged(sheets | {"copy": sheets["s7"]}) == {"s7", "copy"}


def test_a_source_that_a_classmate_quotes_is_no_copy_without_its_quotation_marks():
    lifted = {name: f"{prose(name, 2)} {ESSAY}" for name in ("ada", "ben")}
    quoting = {"cy": f'{prose("cy", 3)} The text says, "{ESSAY[:1400]}" {prose("end", 1)}'}
    assert flagged(lifted) == {"ada", "ben"}
    assert not flagged(lifted | quoting)
    alike = {name: f"{prose('key')} {ESSAY}" for name in ("ada", "ben")}
    assert flagged(alike | quoting) == {"ada", "ben"}


def test_short_answers_may_be_alike():
    answer = "The salt water is denser than the fresh water, so it sinks to the bottom."
    heading = "Name: Ada\nClass: Biology 2\nTeacher: Ms Okri\nDate: 9 October 2026\n\n"
    assert not flagged({1: heading + answer, 2: heading + answer, 3: "", 4: "", 5: "?"})
    assert not flagged({1: prose("source", 3), 2: f"{ESSAY} {prose('source', 3)}"})
    assert find_copies({}) == []


@pytest.mark.parametrize(
    ("given", "said"), [([ESSAY], "Give a dict"), ({"ada": None}, "'ada' is a NoneType")]
)
def test_bad_input_is_named(given, said):
    with pytest.raises(InputError, match=said):
        find_copies(given)


@cache
def taught(ids=tuple(IDS)):
    scorer = small_scorer()
    scorer.add_prompt("lot", scale=(1, 5, 0.5), essays=TEXTS, scores=SCORES, ids=ids)
    return scorer


def compared(scorer, rows):
    """From each row's cells, or its id and text, to whether it is graded and whom it names."""
    cells = (row if isinstance(row, dict) else {"id": row[0], "text": row[1]} for row in rows)
    read = (as_essay(Record("", row), Columns(), i) for i, row in enumerate(cells, 1))
    chunks = score_stream(scorer._engine, read, "lot", None, print)
    results = [item.result for some in flag_duplicates(chunks, scorer._engine) for item in some]
    assert all(("duplicate" in r.flags) == bool(r.copies) for r in results)
    return [(r.graded, *r.copies) for r in results]


def test_aes_score_flags_copies_and_tells_no_student(tmp_path):
    lot = ("--model", SMALL, "--prompt=lot", "--scale=0:100")
    run("prompt", "add", "lot", CASES / "graded.csv", "--scale=1:5:0.5", *lot[:2])
    lines = run("score", CASES / "copied.csv", *lot, "--format=jsonl", "--feedback").stdout
    rows = {row["id"]: row for row in map(json.loads, lines.splitlines())}
    assert {key: sorted(row["copies"]) for key, row in rows.items()} == OTHERS
    late = rows["late-joiner"]
    assert not (late["graded"] or late["ready"]) and late["confidence"] < 1
    assert (late["score"], late["scale"][:2]) == (round(late["raw"]), [0, 100])
    for key in set(rows) - {"own-work"}:
        told = rows[key]["feedback"]
        assert not told["strengths"] and not any(name in told["comment"] for name in OTHERS[key])


def test_the_author_keeps_the_grade_in_any_order_and_may_hand_in_again():
    essay = TEXTS[8]
    assert compared(taught(), [("ben", essay), ("g8", essay)]) == [(False, "g8"), (True, "ben")]
    assert compared(taught(), [("g8", essay), ("g8", reworded(essay))]) == [(True,), (False,)]
    assert compared(taught(), [("g8", reworded(essay)), ("g7", essay)]) == [
        (False, "g7"), (False, "g8"),
    ]  # fmt: skip
    assert compared(pickle.loads(pickle.dumps(taught())), [("ben", essay)]) == [(False, "g8")]


@pytest.mark.parametrize(
    ("stored", "cells"),
    [
        ("7", {"id": "007"}),
        ("500", {"id": "Participant 500"}),
        ("ada_lovelace.docx", {"id": "Lovelace, Ada"}),
        ("Ada Lovelace", {"id": "101", "name": "Ada Lovelace"}),
        ("Mary-Jo O'Neil", {"id": "101", "name": "oneilmaryjo"}),
        ("s1", {"submission_id": "9", "student_id": "s1"}),
    ],
)
def test_another_form_of_the_id_names_the_author(stored, cells):
    scorer, row = taught((*IDS[:8], stored, "g9")), cells | {"text": TEXTS[8]}
    assert compared(scorer, [row]) == [(True,)]
    assert [found[0] for found in compared(scorer, [("ben", TEXTS[8]), row])] == [False, True]


@pytest.mark.parametrize(
    "stored", [None, tuple(range(1, 11)), tuple(f"{n}.docx" for n in range(10)), tuple(IDS)]
)
def test_a_class_that_was_graded_under_other_ids_keeps_its_grades(stored):
    whole = [(str(10 - i), text) for i, text in enumerate(TEXTS)] + [("11", ESSAY)]
    assert compared(taught(stored), whole) == [(True,)] * 10 + [(False,)]
    # Nothing says who wrote it.
    found = compared(taught(stored), [*whole, ("12", TEXTS[8])])
    assert (found[8], found[-1]) == ((False, "12"), (False, "2")) and found[7] == (True,)


@pytest.mark.parametrize("prefix", ["late-", "5000"])
def test_a_few_copies_are_no_change_of_ids(prefix):
    late = [(f"{prefix}{i}", TEXTS[i]) for i in range(6, 10)]
    assert compared(taught(), late) == [(False, f"g{i}") for i in range(6, 10)]


def test_rows_without_ids_are_different_students_and_one_students_rows_are_not():
    assert compared(taught(), [{"text": TEXTS[8]}]) == [(True,)]
    assert compared(taught(), [{"text": TEXTS[8]}] * 2) == [(False, "2"), (False, "1")]
    assert compared(taught(), [("", ESSAY)] * 2) == [(False, "row 2"), (False, "row 1")]
    assert compared(taught(), [("ada.docx", ESSAY), ("ada.pdf", ESSAY)]) == [(False,)] * 2
    drafts = [{"essay_id": key, "student_id": "ada", "text": ESSAY} for key in "12"]
    assert compared(taught(), drafts) == [(False,)] * 2


def test_two_who_were_graded_for_one_essay_keep_their_own_marks_and_a_third_gets_none():
    scorer, ids = small_scorer(), [*IDS, "ben"]
    marks = [{"ideas": score, "style": score} for score in SCORES] + [{"ideas": 1}]
    criteria = [Criterion(name, scale=(1, 5)) for name in ("ideas", "style")]
    scorer.add_prompt("lot", criteria=criteria, essays=[*TEXTS, TEXTS[8]], scores=marks, ids=ids)
    records = (Record("", {"id": key, "text": TEXTS[8]}) for key in ("g8", "ben", "cy"))
    read = (as_essay(record, Columns(), 0) for record in records)
    (found,) = flag_duplicates(
        score_stream(scorer._engine, read, "lot", None, print), scorer._engine
    )
    given = [{n: c.score for n, c in item.result.criteria.items() if c.graded} for item in found]
    assert given == [{"ideas": 5, "style": 5}, {"ideas": 1}, {}]


@pytest.fixture
def http(tmp_path):
    service = Service(open_engine(SMALL, threads=1), open_database(f"sqlite:///{tmp_path}/a.db"))
    with client_of(service) as client:
        yield client
    service.drafter.close()


@pytest.mark.slow
def test_the_service_compares_essays_that_have_ids(http):
    graded = [row | {"score": float(row["score"])} for row in GRADED]
    ok(http.post("/v1/prompts", json={"name": "lot", "scale": [1, 5], "essays": graded}), 201)
    apart = [{"text": TEXTS[9]}, {"id": "elsewhere", "text": COPIED[2]["text"], "prompt": "parks"}]
    body = {"essays": [*COPIED, *apart], "prompt": "lot", "explain": True}
    *batch, nameless, elsewhere = ok(http.post("/v1/batch", json=body))["results"]
    file = {"file": ("copied.csv", (CASES / "copied.csv").read_bytes())}
    upload = ok(http.post("/v1/files", files=file, data={"prompt": "lot"}))["results"]
    assert {row["id"]: sorted(row["result"]["copies"]) for row in batch} == OTHERS
    assert [row["result"] for row in upload] == [row["result"] for row in batch]
    assert batch[0]["feedback"]["result"] == batch[0]["result"] and not batch[0]["result"]["graded"]
    assert nameless["result"]["graded"] and not elsewhere["result"]["copies"]
    assert not any(r.copies for r in taught().score_batch([TEXTS[8]] * 2, "lot"))


@pytest.mark.slow
def test_the_desk_drafts_a_copy_without_the_grade(http, tmp_path):
    def sheet(rows):
        table = [{"id": row["id"], "text": row["text"]} for row in rows]
        return {"class.csv": essays.write_csv(tmp_path / "class.csv", table).read_bytes()}

    room = Class(http, sheet([*GRADED, *COPIED]), scale="1:5")
    rows = room.rows()
    assert rows["g8"]["copies"] and rows["twin"]["copies"] and not rows["g9"]["copies"]
    for key, score in zip(IDS, SCORES, strict=True):
        ok(room.decide(rows[key], marks=[score], how="graded"))
    later = Class(http, sheet(COPIED), scale="1:5", learns_from=[room.id])
    for class_ in (room, later):
        rows = class_.rows()
        assert {key: len(rows[key]["copies"]) for key in OTHERS} == {
            key: len(others) for key, others in OTHERS.items()
        }
        late = class_.workbook()["late-joiner"]
        assert rows["late-joiner"]["status"] == "review" and not late["graded"]


def test_a_concern_beside_an_unreadable_essay_is_kept_and_gets_no_comment():
    record = Record("a.docx", {"id": "ada", "text": "I want to kill myself."}, "It is a picture.")
    read = iter([as_essay(record, Columns(), 1)])
    ((outcome,),) = score_stream(taught()._engine, read, "lot", None, print, explain=True)
    assert outcome.result.flags == ("concern", "unreadable") and not outcome.feedback.comment
