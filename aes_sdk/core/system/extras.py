"""Names the extra to install, before a command fails on an import."""

from importlib.util import find_spec

from aes_sdk.core.errors import InputError, TrainingError

_TRAINING = ("torch", "transformers", "onnx", "onnxscript")
_PIP_NAMES = {"sklearn": "scikit-learn"}


def _missing(modules: tuple[str, ...]) -> str:
    return ", ".join(_PIP_NAMES.get(name, name) for name in modules if find_spec(name) is None)


def need_extra(extra: str, what: str, *modules: str) -> None:
    """Raise InputError, saying that `what` needs the extra, unless its modules are installed."""
    if _missing(modules):
        raise InputError(
            f'{what} needs the extra aes-sdk[{extra}]. In a clone, run pip install ".[{extra}]"'
        )


def need_training(*more: str) -> None:
    """Raise TrainingError unless the training packages, and any `more`, are installed."""
    if missing := _missing(_TRAINING + more):
        raise TrainingError(
            f"Training needs {missing}. Install the extra aes-sdk[train]: in a clone, "
            'run pip install ".[train]"'
        )


def need_optimum() -> None:
    """Raise TrainingError unless Optimum's exporter is installed."""
    if _missing((*_TRAINING, "optimum")) or _missing(("optimum.exporters.onnx",)):
        raise TrainingError(
            "Optimum's exporter needs the extra aes-sdk[optimum]. It pins an older transformers, "
            'so give it an environment of its own: in a clone, run pip install ".[optimum]"'
        )
