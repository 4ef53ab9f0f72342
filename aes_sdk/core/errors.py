"""The errors this package raises, and the coded problems that errors and warnings carry."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from string import Formatter
from typing import Any, Self


class Problem(str):
    """What went wrong: a stable code, a sentence on the cause, and the facts.

    As a str, it is the cause and the remedy for a caller in Python. `remedy` is a template, and
    must hold no user's text. Each {name} in it is one of the facts, or else a setting or an action
    that every client names in its own way, such as {text_column}.
    """

    code: str
    cause: str
    remedy: str
    facts: dict[str, Any]

    def __new__(cls, code: str, cause: str, remedy: str = "", /, **facts: Any) -> Self:
        """Word it for Python."""
        problem = super().__new__(cls, PYTHON.join(code, cause, remedy, facts))
        vars(problem).update(code=code, cause=cause, remedy=remedy, facts=facts)
        return problem

    def __getnewargs_ex__(self) -> tuple[tuple[str, ...], dict[str, Any]]:
        return (self.code, self.cause, self.remedy), self.facts


class Remark(str):
    """A message that travels with the warnings, and tells of nothing wrong."""


def located(place: str, message: str) -> str:
    """The message after "place: ". Unlike an f-string, this keeps a Problem's code."""
    if not isinstance(message, Problem):
        return f"{place}: {message}"
    return Problem(message.code, f"{place}: {message.cause}", message.remedy, **message.facts)


@dataclass(frozen=True)
class Wording:
    """How one client words remedies: as flags, keywords, fields or buttons."""

    spell: Callable[[str], str]  # A setting's name, as this client's user would give it.
    names: Mapping[str, str] = field(default_factory=dict)  # Actions, and exceptions to `spell`.
    remedies: Mapping[str, str] = field(default_factory=dict)  # By code, in place of the default.

    def __call__(self, message: "str | Exception") -> str:
        """An error or a warning in this client's words."""
        said = message.message if isinstance(message, AesError) else message
        if not isinstance(said, Problem):
            return str(said)
        return self.join(said.code, said.cause, said.remedy, said.facts)

    def join(self, code: str, cause: str, remedy: str, facts: Mapping[str, Any]) -> str:
        """The cause, followed by this client's remedy."""
        template = self.remedies.get(code, remedy)
        wanted = (name for _, name, _, _ in Formatter().parse(template) if name)
        settings = {name: self.names.get(name) or self.spell(name) for name in wanted}
        return f"{cause} {template.format_map(settings | dict(facts))}".strip()


PYTHON = Wording(
    lambda setting: f"`{setting}`",
    {"add_prompt": "`add_prompt`", "add_grades": "`add_grades`", "replace": "replace=True"},
)


class AesError(Exception):
    """Base of every error raised by the SDK, the trainer and the command line."""

    default_code = "error"

    @classmethod
    def coded(cls, code: str, cause: str, remedy: str = "", /, **facts: Any) -> Self:
        """The error for a Problem, which takes the same arguments."""
        return cls(Problem(code, cause, remedy, **facts))

    @property
    def message(self) -> str:
        """As `str(error)`, but a Problem stays one."""
        return self.args[0] if self.args and isinstance(self.args[0], Problem) else str(self)

    @property
    def code(self) -> str:
        """A stable name for what went wrong."""
        return getattr(self.message, "code", self.default_code)

    @property
    def facts(self) -> Mapping[str, Any]:
        """The values behind the message, in JSON types."""
        return getattr(self.message, "facts", {})


class InputError(AesError, ValueError):
    """A file, essay, score, scale or argument cannot be used as given."""

    default_code = "invalid_input"


class BundleError(AesError):
    """A model bundle is missing, damaged or too new."""

    default_code = "bad_bundle"


class PromptError(AesError):
    """A prompt is unknown, already exists, or its file cannot be read or written."""

    default_code = "damaged_prompt"


class UnknownPromptError(PromptError):
    """Neither the model nor the user has a prompt of this name."""

    default_code = "unknown_prompt"
    name: str | None = None


class PromptExistsError(PromptError):
    """Another prompt stands under this name."""

    default_code = "prompt_exists"


class ReadOnlyPromptError(PromptError):
    """The prompt is part of the model."""

    default_code = "read_only"


class UnknownEssayError(InputError):
    """The prompt holds no essay with this id."""

    default_code = "unknown_essay"


class UnknownClassError(InputError):
    """The tenant has no class with this id."""

    default_code = "unknown_class"


class ConflictError(InputError):
    """A class has changed since the request was made, or is not ready for it."""

    default_code = "conflict"


class StoreError(AesError):
    """A store's database cannot be reached, is damaged, or is too new."""

    default_code = "database_unavailable"


class DeviceError(AesError):
    """The requested device is not available."""

    default_code = "device_unavailable"


class TrainingError(AesError):
    """Training or export cannot go on."""

    default_code = "training_failed"


class PromptWarning(UserWarning):
    """A prompt was added, but something about its graded essays will hurt its scores."""
