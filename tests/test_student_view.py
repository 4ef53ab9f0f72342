"""What a host with its own screens gets: a student's view, UTF-16 offsets, HTML and metrics."""

import json
import re
from dataclasses import replace

import pytest
from class_client import GRADED, PEOPLE, Class, canvas_zip, started
from conftest import example, graded_examples
from prometheus_client.parser import text_string_to_metric_families
from selectolax.lexbor import LexborHTMLParser
from serving import ok, prompt_body
from test_prompts import SMALL, TEXT

from aes_sdk import Criterion, Flag, InputError, Scorer, for_student, in_utf16, marked_up
from aes_sdk.core.feedback.amend import with_result

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::aes_sdk.PromptWarning")]
CONCERN = "I want to kill myself and I have a plan to do it tonight."
ESSAY = example("amara") + " We recieve too little sleep."
LEVELS = {level: f"Level {level} in the teacher's words" for level in (1, 2, 3, 4, 5)}


@pytest.fixture(scope="module")
def fast():
    scorer, given = Scorer("fast"), graded_examples()
    given["scores"] = [{"start": score, "end": score} for score in given["scores"]]
    criteria = [Criterion(name, descriptions=LEVELS) for name in ("start", "end")]
    scorer.add_prompt("p", **given, criteria=criteria)
    return scorer


@pytest.fixture(scope="module")
def ready(fast):
    feedback = fast.explain(ESSAY, "p")
    return replace(feedback, result=replace(feedback.result, flags=()))


@pytest.fixture(scope="module")
def http():
    with started("sqlite://") as client:
        yield client


def test_a_ready_score_comes_with_its_levels_unless_the_host_holds_it_back(ready):
    view = for_student(ready)
    assert view["result"] == for_student(ready.result)
    assert view["result"]["score"] == ready.result.score
    assert view["result"]["criteria"]["end"]["score"] == ready.result.criteria["end"].score
    assert view["criteria"]["end"]["description"] == ready.criteria["end"].description
    assert (view["comment"], view["html"]) == (ready.comment, marked_up(ready))
    empty = {"score": None, "scale": [2, 10, 0.5], "label": None, "points": None, "criteria": {}}
    assert for_student(ready, with_score=False) == view | {"result": empty, "criteria": {}}
    with pytest.raises(InputError, match="Give a Result"):
        for_student(view)


def test_no_flag_shows_and_the_serious_ones_cannot_be_told_apart(fast, ready):
    held = for_student(fast.explain(f"{ESSAY} {CONCERN}", "p"))
    assert held["comment"] and not (held["text"] or held["html"] or held["mistakes"])
    mild = {"uncalibrated", "low_confidence", "unusual_length", "word_limit", "truncated"}
    for flag in set(Flag) - {"blank", "unreadable", "too_long", "concern"}:
        flagged = replace(ready.result, flags=(flag,), copies=("another",))
        view = for_student(replace(ready, result=flagged))
        assert view == (for_student(ready, with_score=False) if flag in mild else held), flag
        assert not re.search(f'"{flag}"|another"', json.dumps(view))
    assert for_student(with_result(ready, replace(ready.result, flags=(Flag.DUPLICATE,)))) == held
    assert for_student(fast.explain(f'<p style="display:none">{CONCERN}</p>', "p")) == held
    assert "hand it in again" in for_student(fast.explain("", "p"))["comment"]


def test_a_graded_essay_with_a_concern_has_only_its_score_and_the_teachers_comment(fast):
    feedback = fast.explain(f"{ESSAY} {CONCERN}", "p")
    graded = replace(feedback, result=replace(feedback.result, graded=True), comment="Let us talk.")
    view = for_student(graded)
    assert (view["result"]["score"], view["comment"]) == (feedback.result.score, "Let us talk.")
    assert not re.search("kill|concern|harm", json.dumps(view))


def test_a_comparison_tells_no_more_than_its_drafts(fast):
    comparison = fast.compare(ESSAY, ESSAY.replace("recieve", "receive"), "p")
    assert for_student(comparison)["mended"][0]["rule"] == "spelling"
    assert for_student(replace(comparison, moved={"end": 1.0}), with_score=False)["moved"] == {}
    for drafts in ([ESSAY, f"{ESSAY} {CONCERN}"], [f"{ESSAY} {CONCERN}", ESSAY]):
        view = for_student(fast.compare(*drafts, "p"))
        assert "kill" not in json.dumps(view) and view["comment"] == view["after"]["comment"]


def passages(fields, cut, text=None):
    """The text of every span, wherever it stands."""
    if isinstance(fields, list):
        return [found for item in fields for found in passages(item, cut, text)]
    if not isinstance(fields, dict):
        return []
    if type(fields.get("start")) is int:
        return [cut(text, fields["start"], fields["end"])]
    texts = {"mended": "before", "new_mistakes": "after", "added": "after"}
    text = fields["text"] if "mistakes" in fields else text
    return [
        found
        for name, value in fields.items()
        for found in passages(value, cut, fields[texts[name]]["text"] if name in texts else text)
    ]


def as_in_python(text, start, end):
    return text[start:end]


def as_in_javascript(text, start, end):
    return text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")


def test_every_offset_can_be_had_in_utf16(fast):
    earlier = "Name: Zoë 📝\n\n" + ESSAY.replace(". ", ". 😴 ")
    later = "𝒜 " + earlier.replace("recieve", "receive") + " 🎓 It is definately so."
    fields = fast.compare(earlier, later, "p").to_dict()
    expected = passages(fields, as_in_python)
    assert {"recieve", "definately"} <= set(expected) and fields["mended"]
    assert passages(in_utf16(fields), as_in_javascript) == expected
    with pytest.raises(InputError, match="to_dict"):
        in_utf16(fields["after"]["result"])


def test_the_routes_give_the_librarys_views_offsets_and_html(http):
    scorer, text = Scorer(SMALL), f"😴 {TEXT} I recieve 1 < 2 & <img src=x onerror=alert(1)"
    one, two = {"text": text}, {"earlier": text, "later": f"📝 {text}"}
    feedback, comparison = scorer.explain(text), scorer.compare(**two)
    assert ok(http.post("/v1/score/student", json=one)) == for_student(feedback.result)
    for route, body, found in ("explain", one, feedback), ("compare", two, comparison):
        for path, fields in (route, found.to_dict()), (f"{route}/student", for_student(found)):
            assert ok(http.post(f"/v1/{path}", json=body)) == fields
            assert ok(http.post(f"/v1/{path}?offsets=utf16", json=body)) == in_utf16(fields)
            assert in_utf16(fields) != fields
    assert http.post("/v1/explain?offsets=bytes", json=one).status_code == 422

    batch = {"essays": [one, {"text": f"{TEXT} {CONCERN}"}], "explain": True}
    students = ok(http.post("/v1/batch/student?offsets=utf16", json=batch))["results"]
    assert students[0]["feedback"] == in_utf16(for_student(feedback))
    assert not re.search("kill|concern|flag", json.dumps(students))
    for route, sent in ("batch", {"json": batch}), ("files", {"files": {"file": ("a.txt", text)}}):
        form = {"explain": "true"} if route == "files" else None
        answer = ok(http.post(f"/v1/{route}?offsets=utf16&html=true", data=form, **sent))
        got = answer["results"][0]["feedback"]
        assert "recieve" in passages(got, as_in_javascript)
        page = LexborHTMLParser(got["html"])
        assert not page.css("img") and "1 < 2 & <img src=x onerror" in page.text()


def counts(http, before=None):
    """Every metric by its name and labels, or how much it has grown."""
    families = text_string_to_metric_families(http.get("/metrics").text)
    now = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    return {key: count - (before or {}).get(key, 0) for key, count in now.items()}


def test_the_metrics_count_flags_reviews_and_moves(http):
    ok(http.put("/v1/prompts/p", json=prompt_body()))
    before = counts(http)
    ok(http.post("/v1/score", json={"text": CONCERN, "prompt": "p"}))
    result = ok(http.post("/v1/score", json={"text": TEXT, "prompt": "p"}))
    low, high, _ = result["scale"]
    score, way = (high, "up") if result["score"] < high else (low, "down")
    for _ in range(2):  # A repeat is no further review.
        body = {"essays": [{"id": "new", "text": TEXT, "score": score}], "corrections": True}
        ok(http.post("/v1/prompts/p/grades", json=body))
    grown = counts(http, before)
    assert grown["aes_flags_total", "concern"] == grown["aes_reviews_total", "changed"] == 1
    assert grown["aes_suggestion_moves_count", way] == 1
    moved = abs(score - result["score"]) / (high - low)
    assert grown["aes_suggestion_moves_sum", way] == pytest.approx(moved, abs=1e-6)


def test_a_class_has_students_views_utf16_offsets_and_metrics(http):
    texts = {"901": f"😴😴 {PEOPLE['120']['text']} I recieve it.", "902": f"{TEXT} {CONCERN}"}
    people, before = GRADED | {key: {"text": text} for key, text in texts.items()}, counts(http)
    room = Class(http, {"all.zip": canvas_zip(people)}, scale="1:6")
    room.take_grades(GRADED)
    row = room.rows()["901"]
    path, essay = f"{room.path}/essays/{row['number']}", room.essay(row, "?offsets=utf16")
    (start,) = (piece["start"] for piece in essay["pieces"] if piece["text"] == "recieve")
    assert start == texts["901"].index("recieve") + 2

    note = {"start": start, "end": start + 7, "text": "Look this up."}
    change = {"version": row["version"], "notes": [note], "dismissed": [start]}
    ok(http.patch(f"{path}?offsets=utf16", json=change | {"marks": essay["draft_marks"]}))
    essay = room.essay(row, "?offsets=utf16")
    assert (essay["notes"], essay["dismissed"]) == ([note], [start])
    assert room.essay(row)["dismissed"] == [start - 2]

    room.read()
    results = ok(http.get(f"{room.path}/feedback?offsets=utf16"))["results"]
    views = {each["id"]: each["feedback"] for each in results}
    assert views.keys() == {*GRADED, "901"} and views["901"]["notes"] == [note]
    assert views["101"]["result"]["score"] == GRADED["101"]["score"]

    grown = counts(http, before)
    assert sum(grown[key] for key in grown if key[0] == "aes_essays_total") == len(people)
    assert grown["aes_flags_total", "concern"] == grown["aes_suggestion_moves_count", "none"] == 1
    assert (grown["aes_reviews_total", "graded"], grown["aes_reviews_total", "changed"]) == (14, 1)
