"""A prompt as the JSON that stores hold. docs/contributors/formats.md describes it."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from aes_sdk.core.errors import InputError, PromptError, PromptExistsError, UnknownPromptError
from aes_sdk.core.prompts.arguments import as_id, as_list, with_settings
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.prompts.stores import PromptStore, Snapshot, checked_store
from aes_sdk.core.prompts.stores.folder import FolderStore
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.text.markup import as_source

FORMAT = "aes-sdk prompt"
FORMAT_VERSION = 3


class Stored(NamedTuple):
    """A prompt, and the bytes that it was read from."""

    prompt: Definition
    content: bytes


def prompt_bytes(prompt: Definition) -> bytes:
    """Serialise a prompt."""
    answer = prompt.answer or ""
    optional = {
        "template": prompt.template,
        "typical": prompt.typical,
        "words": prompt.words,
        "answer": as_source(answer) if isinstance(answer, str) else list(map(as_source, answer)),
        "source": list(map(as_source, prompt.source)),
    }
    fields = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "name": prompt.name,
        **prompt.rubric.to_json(),
        "assignment": prompt.assignment,
        **{name: value for name, value in optional.items() if value},
        "references": [_written(entry, prompt.rubric) for entry in prompt.entries],
    }
    # A lone surrogate becomes its JSON escape, so the essay comes back as it was given.
    text = json.dumps(fields, indent=1, ensure_ascii=False)
    return text.encode(errors="backslashreplace") + b"\n"


def parse_prompt(content: bytes, place: str, need_text: bool = True) -> Definition:
    """Raise PromptError, naming `place`, if the content is damaged or too new."""
    try:
        fields = json.loads(content)
        if fields["format_version"] > FORMAT_VERSION:
            raise PromptError(
                f"{place} has format version {fields['format_version']}, newer than the "
                f"version {FORMAT_VERSION} that this aes-sdk reads. Upgrade aes-sdk."
            )
        rubric = Rubric.from_json(fields)
        numbered = enumerate(fields["references"], 1)
        entries = tuple(_entry(stored, rubric, f"Essay {n}", need_text) for n, stored in numbered)
        return with_settings(Definition(fields["name"], rubric, entries), fields)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = error if isinstance(error, InputError) else repr(error)
        raise PromptError(
            f"{place} is damaged ({cause}). Mend it, or add the prompt again and replace it."
        ) from error


def read_stored(store: PromptStore, name: str) -> Stored | None:
    """Read and parse a prompt. Return None if there is no such prompt."""
    content = store.read(name)
    return None if content is None else Stored(parse_stored(store, name, content), content)


def parse_stored(store: PromptStore, name: str, content: bytes) -> Definition:
    """Parse a stored prompt. Raise PromptError if it is damaged or has another name."""
    path = store.path(name) if isinstance(store, FolderStore) else None
    place = f"The prompt file {path}" if path else f"The stored prompt {name!r}"
    prompt = parse_prompt(content, place, need_text=not isinstance(store, Snapshot))
    if prompt.name == name:
        return prompt
    if isinstance(store, FolderStore):
        raise PromptError(
            f"{path} holds the prompt {prompt.name!r}. Rename the file to "
            f"{store.path(prompt.name).name}."
        )
    raise PromptError(f"{place} holds another prompt. Add it again, and replace it.")


def read_all(store: PromptStore, warn: Callable[[str], None]) -> Iterator[Definition]:
    """Yield every prompt. A damaged one is reported to `warn` and skipped."""
    for name in list(store.names()):
        try:
            stored = read_stored(store, name)
        except PromptError as error:
            warn(error.message)
            continue
        if stored:
            yield stored.prompt


def copy_prompts(
    source: PromptStore,
    target: PromptStore,
    names: Iterable[str] | None = None,
    *,
    replace: bool = False,
) -> list[str]:
    """Copy all prompts, or those named, with their revisions, and return their names.

    Nothing is copied if one is unknown or damaged, or if the target has a different prompt of its
    name and `replace` is false. No model is needed: a prompt is learned again on its first use.
    """
    source, target = checked_store(source), checked_store(target)
    listed = list(source.names()) if names is None else list(map(str, as_list(names, "names")))
    for name in listed:
        _to_copy(source, target, name, replace)
    for name in listed:
        while contents := _to_copy(source, target, name, replace):
            if target.write(name, *contents, {}):
                break
    return listed


def _to_copy(
    source: PromptStore, target: PromptStore, name: str, replace: bool
) -> tuple[bytes, bytes | None] | None:
    """The source's content and the target's, or None if they are equal."""
    if (stored := read_stored(source, name)) is None:
        raise UnknownPromptError(f"There is no prompt {name!r} to copy. Check the name.")
    previous = target.read(name)
    if previous == stored.content:
        return None
    if previous is not None and not replace:
        raise PromptExistsError.coded(
            "prompt_exists",
            f"A different prompt {name!r} is there already.",
            "Leave it out, or replace it with {replace}.",
        )
    return stored.content, previous


def _written(entry: Entry, rubric: Rubric) -> dict[str, Any]:
    return {
        **({} if entry.id is None else {"id": entry.id}),
        **({"score": rubric.written(entry.grade)} if entry.is_graded else {"ungraded": True}),
        **({"correction": True} if entry.is_correction else {}),
        **({"text": as_source(entry.text)} if entry.text else {"digest": entry.digest}),
    }


def _entry(stored: dict[str, Any], rubric: Rubric, where: str, need_text: bool) -> Entry:
    text, digest = stored.get("text", ""), "" if need_text else stored.get("digest", "")
    if not (isinstance(text, str) and (text or digest)):
        raise InputError(f"{where} has no text")
    grade = rubric.no_grade if stored.get("ungraded") else rubric.read(stored["score"], where)
    essay_id = as_id(stored["id"]) if "id" in stored else None
    return Entry(text, grade, essay_id, bool(stored.get("correction")) and any(grade), digest)
