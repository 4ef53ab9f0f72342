"""The errors this package raises. Each message names the cause and the fix."""


class AesError(Exception):
    """Base of every error raised by the SDK, the trainer and the command line."""


class InputError(AesError, ValueError):
    """A file, essay, score, scale or argument cannot be used as given."""


class BundleError(AesError):
    """A model bundle is missing, damaged or too new."""


class PromptError(AesError):
    """A prompt is unknown, already exists, or its file cannot be read or written."""


class UnknownPromptError(PromptError):
    """Neither the model nor the user has a prompt of this name."""

    name: str | None = None


class PromptExistsError(PromptError):
    """Another prompt stands under this name."""


class ReadOnlyPromptError(PromptError):
    """The prompt is part of the model."""


class UnknownEssayError(InputError):
    """The prompt holds no essay with this id."""


class UnknownClassError(InputError):
    """The tenant has no class with this id."""


class ConflictError(InputError):
    """A class has changed since the request was made, or is not ready for it."""


class StoreError(AesError):
    """A store's database cannot be reached, is damaged, or is too new."""


class DeviceError(AesError):
    """The requested device is not available."""


class TrainingError(AesError):
    """Training or export cannot go on."""


class PromptWarning(UserWarning):
    """A prompt was added, but something about its graded essays will hurt its scores."""
