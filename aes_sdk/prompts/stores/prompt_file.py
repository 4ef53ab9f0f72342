"""One prompt as a JSON file. docs/formats.md describes it."""

import json
from pathlib import Path

from aes_sdk.errors import InputError, PromptError
from aes_sdk.prompts.definition import Definition, define
from aes_sdk.text.markup import as_source

FORMAT = "aes-sdk prompt"
FORMAT_VERSION = 1


def prompt_bytes(prompt: Definition) -> bytes:
    """The file's content."""
    fields = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "name": prompt.name,
        "scale": prompt.scale,
        "assignment": prompt.assignment,
        **({"template": prompt.template} if prompt.template else {}),
        "references": [
            {"score": score, "text": as_source(essay)}
            for score, essay in zip(prompt.scores, prompt.essays, strict=True)
        ],
    }
    # A lone surrogate becomes its JSON escape, so the essay comes back as it was given.
    text = json.dumps(fields, indent=1, ensure_ascii=False)
    return text.encode(errors="backslashreplace") + b"\n"


def parse_prompt(content: bytes, path: Path) -> Definition:
    """Raise PromptError, naming `path`, if the content is damaged or too new."""
    try:
        fields = json.loads(content)
        if fields["format_version"] > FORMAT_VERSION:
            raise PromptError(
                f"{path} has format version {fields['format_version']}, newer than the "
                f"version {FORMAT_VERSION} that this aes-sdk reads. Upgrade aes-sdk."
            )
        essays, scores = ([r[key] for r in fields["references"]] for key in ("text", "score"))
        teachers = fields["assignment"], fields.get("template")
        return define(fields["name"], fields["scale"], essays, scores, *teachers)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        cause = error if isinstance(error, InputError) else repr(error)
        raise PromptError(
            f"The prompt file {path} is damaged ({cause}). Mend it, or add the prompt again "
            "and replace it."
        ) from error
