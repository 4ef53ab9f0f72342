"""The routes for a tenant's prompts, their grades and their students."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import zip_longest
from statistics import fmean
from typing import Any

from fastapi import APIRouter
from starlette.convertors import PathConvertor, register_url_convertor

from aes_sdk.classroom.erasing import Holdings
from aes_sdk.classroom.model import How
from aes_sdk.core.errors import PromptError, UnknownEssayError
from aes_sdk.core.prompts import arguments
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.report import PromptInfo, info_of
from aes_sdk.core.prompts.stores.prompt_file import read_stored
from aes_sdk.core.rubric import Criterion, Rubric
from aes_sdk.serve import limits, models
from aes_sdk.serve.errors import API
from aes_sdk.serve.models import After, Limit, PromptReport, Segment
from aes_sdk.serve.service import Call, LaneRoute

router = APIRouter(prefix="/v1", tags=["prompts"], route_class=LaneRoute)

_MOST_MEASURED = 50  # Of one request's corrections, since each is scored once more for the metrics.


class _Name(PathConvertor):
    """Some proxies decode an escaped slash, so a name runs to `/grades`, and an id to the end."""

    regex = "[^/]+(?:/(?!grades(?:/|$))[^/]+)*"


register_url_convertor("prompt", _Name())
_PROMPT = "/prompts/{name:prompt}"


@router.get("/prompts", response_model=models.PromptPage)
def list_prompts(call: Call, after: After = "", limit: Limit = 50) -> object:
    """List the tenant's prompts."""
    store, prompts, damaged = call.engine.library.store, [], []
    names, following = _page(store.names(), after, limit)
    for name in names:
        try:
            if stored := read_stored(store, name):
                prompts.append(info_of(stored.prompt).to_dict())
        except PromptError:
            damaged.append(name)
    return {"prompts": prompts, "damaged": damaged, "next": following}


@router.post("/prompts", response_model=PromptReport, status_code=201)
def create_prompt(call: Call, body: models.NamedPromptRequest) -> object:
    """Learn a prompt under a name that is not taken."""
    return _report(call.engine.library.add(_definition(body.name, body), replace=False))


@router.get(_PROMPT, response_model=PromptReport | models.PromptInfo)
def get_prompt(call: Call, name: Segment) -> object:
    """Describe a prompt. One that is part of the model has no report."""
    return _report(call.engine.library.describe(name))


@router.put(_PROMPT, response_model=PromptReport)
def put_prompt(call: Call, name: Segment, body: models.PromptRequest) -> object:
    """Learn a prompt, in place of any that has this name. A warning says what is lost."""
    return _report(call.engine.library.add(_definition(name, body), replace=True))


@router.patch(_PROMPT, response_model=PromptReport)
def change_prompt(call: Call, name: Segment, body: models.PromptSettings) -> object:
    """Change a prompt's settings, and keep its essays and grades."""
    change = partial(arguments.with_settings, given=body.model_dump(exclude_unset=True))
    return _report(call.engine.library.change(name, change))


@router.delete(_PROMPT, status_code=204)
def delete_prompt(call: Call, name: Segment) -> None:
    """Delete a prompt, with its essays and all that was learned from them."""
    call.engine.library.remove(name)


@router.get(_PROMPT + "/grades", response_model=models.GradePage)
def list_grades(call: Call, name: Segment, after: After = "", limit: Limit = 50) -> object:
    """List a prompt's essays with their grades."""
    prompt = call.engine.library.definition(name)
    return _grade_page(prompt, *_page({entry.known_as for entry in prompt.entries}, after, limit))


@router.post(_PROMPT + "/grades", response_model=PromptReport)
def add_grades(call: Call, name: Segment, body: models.GradesRequest) -> object:
    """Add grades or essays. Each replaces the one with its id, so a request may be sent again."""
    prompt = call.engine.library.definition(name)
    added = _entries(prompt.rubric, body.essays, body.corrections)
    entries = prompt.with_entries(added).entries
    texts = [entry.text for entry in entries]
    remedy = "More would hardly help: delete some first."
    limits.check_size("A prompt", len(texts), sum(map(len, texts)), remedy)
    known = {(entry.known_as, entry.grade) for entry in prompt.entries}
    marked = [e for e in entries if all(e.grade) and (e.known_as, e.grade) not in known]
    corrected = [entry.text for entry in marked[:_MOST_MEASURED] if body.corrections]
    suggested = call.engine.score(corrected, name) if corrected else []
    report = _report(call.engine.library.add_entries(name, prompt.rubric, added))
    how = How.CHANGED if body.corrections else How.GRADED
    for entry, result in zip_longest(marked, suggested):
        total = prompt.rubric.total_of(map(fmean, entry.grade))
        call.service.metrics.count_review(how, result, total)
    return report


@router.get(_PROMPT + "/grades/{id:path}", response_model=models.GradePage)
def get_grade(call: Call, name: Segment, id: Segment) -> object:
    """Read the essay with this id. An imported prompt may have several."""
    page = _grade_page(call.engine.library.definition(name), [arguments.as_id(id)], None)
    if not page["essays"]:
        raise UnknownEssayError("The prompt holds no essay with this id. Its report lists them.")
    return page


@router.delete(_PROMPT + "/grades/{id:path}", response_model=PromptReport)
def delete_grade(call: Call, name: Segment, id: Segment) -> object:
    """Delete the essay with this id, and its grade."""
    return _report(call.engine.library.remove_entries(name, [arguments.as_id(id)]))


@router.get("/students/{id:path}", response_model=models.Student)
def find_student(call: Call, id: Segment) -> object:
    """List the prompts and classes that hold the student who has this id, under any of theirs."""
    person = Holdings([call.engine.library], call.classes).find(arguments.as_id(id))
    return {"prompts": person.prompts, "classes": person.classes}


@router.delete("/students/{id:path}", response_model=models.Student)
def remove_student(call: Call, id: Segment) -> object:
    """Delete the student from all of those. An id that fits several students is a conflict."""
    person = Holdings([call.blocking_engine.library], call.classes).remove(arguments.as_id(id))
    return {"prompts": person.prompts, "classes": person.classes}


def _definition(name: str, body: models.PromptRequest) -> Definition:
    criteria = [Criterion(**vars(criterion)) for criterion in body.criteria or ()]
    rubric = Rubric.of(body.scale, criteria or None)
    entries = _entries(rubric, body.essays, False)
    ungraded = tuple(entry for entry in entries if not entry.is_graded)
    # A null for `descriptions` would remove those of the criteria.
    settings = body.model_dump(exclude_none=True, exclude={"essays"})
    prompt = arguments.with_settings(Definition(name, rubric, ungraded), settings)
    return prompt.with_entries([entry for entry in entries if entry.is_graded])


def _entries(rubric: Rubric, essays: Sequence[models.NewGrade], corrections: bool) -> list[Entry]:
    given = [(essay.id, essay.text, essay.score) for essay in essays]
    return arguments.mixed_entries(rubric, given, corrections)


def _report(info: PromptInfo) -> dict[str, Any]:
    fields = info.to_dict()
    if "warnings" in fields:
        fields["warnings"] = list(map(API, fields["warnings"]))
    return fields


def _page(keys: Iterable[str], after: str, limit: int) -> tuple[list[str], str | None]:
    """By key and not by position, so that a change between two pages skips nothing."""
    left = sorted(key for key in keys if key > after)
    return left[:limit], left[limit - 1] if len(left) > limit else None


def _grade_page(prompt: Definition, ids: list[str], following: str | None) -> dict[str, Any]:
    wanted = set(ids)
    essays = [
        {
            "id": entry.known_as,
            "text": entry.text,
            "score": prompt.rubric.written(entry.grade) if entry.is_graded else None,
            "correction": entry.is_correction,
        }
        for entry in sorted(prompt.entries, key=lambda entry: entry.known_as)
        if entry.known_as in wanted
    ]
    return {"essays": essays, "revision": prompt.revision, "next": following}
