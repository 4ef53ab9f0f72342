"""The routes for a tenant's prompts, their grades and their students."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Request, Response

from aes_sdk.classes.students import Holdings
from aes_sdk.core.errors import PromptError, UnknownEssayError
from aes_sdk.core.prompts import arguments
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.identities import Person
from aes_sdk.core.prompts.keeping import read_stored
from aes_sdk.core.prompts.report import PromptInfo, info_of
from aes_sdk.core.rubric import Criterion, Rubric
from aes_sdk.core.scoring.engine import Engine
from aes_sdk.serve import answers, limits, requests
from aes_sdk.serve.errors import Code, Refused, for_clients
from aes_sdk.serve.requests import After, Limit, Segment
from aes_sdk.serve.service import Call

router = APIRouter(prefix="/v1", tags=["prompts"])

_USUAL_PAGE = 50


@router.get("/prompts", response_model=answers.PromptPage)
async def list_prompts(request: Request, after: After = "", limit: Limit = _USUAL_PAGE) -> Response:
    """List the tenant's prompts."""

    def work(engine: Engine) -> object:
        store = engine.library.store
        (names, following), prompts, damaged = _page(store.names(), after, limit), [], []
        for name in names:
            try:
                if stored := read_stored(store, name):
                    prompts.append(info_of(stored.prompt).to_dict())
            except PromptError:
                damaged.append(name)
        return {"prompts": prompts, "damaged": damaged, "next": following}

    return await Call.of(request).answer(work)


@router.post("/prompts", response_model=answers.PromptReport, status_code=201)
async def create_prompt(request: Request, body: requests.NamedPromptRequest) -> Response:
    """Learn a prompt under a name that is not taken."""
    return await Call.of(request).answer(
        lambda engine: _told(engine.library.add(_prompt(body.name, body), replace=False)), 201
    )


@router.get("/prompts/{name}", response_model=answers.PromptReport | answers.PromptInfo)
async def get_prompt(request: Request, name: Segment) -> Response:
    """Describe a prompt. Only the tenant's own have a report."""
    return await Call.of(request).answer(lambda engine: _told(engine.library.describe(name)))


@router.put("/prompts/{name}", response_model=answers.PromptReport)
async def put_prompt(request: Request, name: Segment, body: requests.PromptRequest) -> Response:
    """Learn a prompt, in place of any that has this name. A warning says what is lost."""
    return await Call.of(request).answer(
        lambda engine: _told(engine.library.add(_prompt(name, body), replace=True))
    )


@router.patch("/prompts/{name}", response_model=answers.PromptReport)
async def change_prompt(request: Request, name: Segment, body: requests.PromptSettings) -> Response:
    """Change a prompt's settings, and keep its essays and grades."""
    return await Call.of(request).answer(
        lambda engine: _told(engine.library.change(name, lambda old: _with_settings(old, body)))
    )


@router.delete("/prompts/{name}", status_code=204)
async def delete_prompt(request: Request, name: Segment) -> Response:
    """Delete a prompt, with its essays and all that was learned from them."""
    await Call.of(request).run(lambda engine: engine.library.remove(name))
    return Response(status_code=204)


@router.get("/prompts/{name}/grades", response_model=answers.GradePage)
async def list_grades(
    request: Request, name: Segment, after: After = "", limit: Limit = _USUAL_PAGE
) -> Response:
    """List a prompt's essays with their grades."""

    def work(engine: Engine) -> object:
        prompt = engine.library.definition(name)
        return _essays(prompt, *_page({own.known_as for own in prompt.entries}, after, limit))

    return await Call.of(request).answer(work)


@router.post("/prompts/{name}/grades", response_model=answers.PromptReport)
async def add_grades(request: Request, name: Segment, body: requests.GradesRequest) -> Response:
    """Add grades or essays. Each replaces the one with its id, so a request may be sent again."""

    def work(engine: Engine) -> object:
        prompt = engine.library.definition(name)
        entries = _entries(prompt.rubric, body.essays, body.corrections)
        _check_size(prompt.with_entries(entries))
        return _told(engine.library.add_entries(name, prompt.rubric, entries))

    return await Call.of(request).answer(work)


@router.get("/prompts/{name}/grades/{id}", response_model=answers.GradePage)
async def get_grade(request: Request, name: Segment, id: Segment) -> Response:
    """Read the essay with this id. An imported prompt may have several."""

    def work(engine: Engine) -> object:
        page = _essays(engine.library.definition(name), [arguments.as_id(id)], None)
        if not page["essays"]:
            raise UnknownEssayError(
                "The prompt holds no essay with this id. Its report lists them."
            )
        return page

    return await Call.of(request).answer(work)


@router.delete("/prompts/{name}/grades/{id}", response_model=answers.PromptReport)
async def delete_grade(request: Request, name: Segment, id: Segment) -> Response:
    """Delete the essay with this id, and its grade."""
    return await Call.of(request).answer(
        lambda engine: _told(engine.library.remove_entries(name, [arguments.as_id(id)]))
    )


@router.get("/students/{id}", response_model=answers.Student)
async def find_student(request: Request, id: Segment) -> Response:
    """List the prompts and classes that hold the student who has this id, under any of theirs."""
    call, student = Call.of(request), arguments.as_id(id)
    return await call.answer(
        lambda engine: _places(Holdings([engine.library], call.classes).find(student))
    )


@router.delete("/students/{id}", response_model=answers.Student)
async def remove_student(request: Request, id: Segment) -> Response:
    """Delete the student from all of those. An id that fits several students is a conflict."""
    call, student = Call.of(request), arguments.as_id(id)
    return await call.answer(
        lambda engine: _places(Holdings([engine.library], call.classes).remove(student)),
        repeatable=False,
    )


def _places(person: Person) -> dict[str, list[str]]:
    return {"prompts": person.prompts, "classes": person.classes}


def _prompt(name: str, body: requests.PromptRequest) -> Definition:
    criteria = None if body.criteria is None else [Criterion(**vars(own)) for own in body.criteria]
    rubric = Rubric.of(body.scale, criteria)
    entries = _entries(rubric, body.essays, False)
    members = tuple(own for own in entries if not own.is_graded)
    prompt = _with_settings(Definition(name, rubric, members), body)
    return prompt.with_entries([own for own in entries if own.is_graded])


def _with_settings(prompt: Definition, body: requests.PromptSettings) -> Definition:
    checked: dict[str, Any] = {
        "assignment": arguments.teachers_text(body.assignment, "The assignment"),
        "template": arguments.teachers_text(body.template, "The template"),
        "typical": arguments.as_typical(body.typical, prompt.rubric),
        "words": arguments.as_word_limits(body.words),
    }
    return replace(prompt, **{name: checked[name] for name in body.model_fields_set & set(checked)})


def _entries(
    rubric: Rubric, essays: Sequence[requests.NewEssay | requests.NewGrade], corrections: bool
) -> list[Entry]:
    given = [(own.id, own.text, own.score) for own in essays]
    return arguments.mixed_entries(rubric, given, corrections)


def _check_size(prompt: Definition) -> None:
    characters = sum(len(own.text) for own in prompt.entries)
    if len(prompt.entries) > limits.PROMPT_ESSAYS or characters > limits.CHARACTERS:
        raise Refused(
            Code.TOO_LARGE,
            f"A prompt may hold {limits.PROMPT_ESSAYS:,} essays, and {limits.CHARACTERS:,} "
            "characters in all. More would hardly help: delete some first.",
        )


def _told(info: PromptInfo) -> dict[str, Any]:
    fields = info.to_dict()
    if "warnings" in fields:
        fields["warnings"] = list(map(for_clients, fields["warnings"]))
    return fields


def _page(keys: Iterable[str], after: str, limit: int) -> tuple[list[str], str | None]:
    """By key and not by position, so that a change between two pages skips nothing."""
    left = sorted(key for key in keys if key > after)
    return left[:limit], left[limit - 1] if len(left) > limit else None


def _essays(prompt: Definition, ids: list[str], following: str | None) -> dict[str, Any]:
    wanted = set(ids)
    essays = [
        {
            "id": own.known_as,
            "text": own.text,
            "score": prompt.rubric.written(own.grade) if own.is_graded else None,
            "correction": own.is_correction,
        }
        for own in sorted(prompt.entries, key=lambda own: own.known_as)
        if own.known_as in wanted
    ]
    return {"essays": essays, "revision": prompt.revision, "next": following}
