"""One prompt as a JSON file. docs/contributors/formats.md describes it."""

import json
from typing import Any

from aes_sdk.core.errors import InputError, PromptError
from aes_sdk.core.prompts.arguments import as_id, as_typical, as_word_limits, teachers_text
from aes_sdk.core.prompts.definition import Definition, Entry
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.text.markup import as_source

FORMAT = "aes-sdk prompt"
FORMAT_VERSION = 2
_FEWEST_IN_VERSION_1 = 3


def prompt_bytes(prompt: Definition) -> bytes:
    """The file's content, in the oldest format that can hold it, so that older releases open it."""
    optional = {"template": prompt.template, "typical": prompt.typical, "words": prompt.words}
    fields = {
        "format": FORMAT,
        "format_version": 1 if _fits_version_1(prompt) else FORMAT_VERSION,
        "name": prompt.name,
        **prompt.rubric.to_json(),
        "assignment": prompt.assignment,
        **{name: value for name, value in optional.items() if value},
        "references": [_written(entry, prompt.rubric) for entry in prompt.entries],
    }
    # A lone surrogate becomes its JSON escape, so the essay comes back as it was given.
    text = json.dumps(fields, indent=1, ensure_ascii=False)
    return text.encode(errors="backslashreplace") + b"\n"


def name_in(content: bytes) -> str | None:
    """None if the content is too damaged to tell."""
    try:
        name = json.loads(content)["name"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return name if isinstance(name, str) else None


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
        return Definition(
            fields["name"],
            rubric,
            tuple(_entry(own, rubric, f"Essay {at}", need_text) for at, own in numbered),
            teachers_text(fields["assignment"], "The assignment"),
            teachers_text(fields.get("template"), "The template"),
            as_typical(fields.get("typical"), rubric),
            as_word_limits(fields.get("words")),
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = error if isinstance(error, InputError) else repr(error)
        raise PromptError(
            f"{place} is damaged ({cause}). Mend it, or add the prompt again and replace it."
        ) from error


def _fits_version_1(prompt: Definition) -> bool:
    entries = prompt.entries
    are_plain = all(e.id is None and len(e.grade[0]) == 1 and not e.is_correction for e in entries)
    is_bare = prompt.rubric.is_plain and not (prompt.typical or prompt.words)
    return is_bare and are_plain and len(entries) >= _FEWEST_IN_VERSION_1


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
    own = as_id(stored["id"]) if "id" in stored else None
    return Entry(text, grade, own, bool(stored.get("correction")) and any(grade), digest)
