"""manifest.json: what a bundle is, and the hash of each of its files."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from aes_sdk.core.errors import BundleError
from aes_sdk.core.model.runtime import Windowing
from aes_sdk.core.rubric import Rubric
from aes_sdk.core.scale import Scale, as_scale

FORMAT = "aes-sdk bundle"
FORMAT_VERSION = 5
_LAST_LEGACY_VERSION = 4
MANIFEST, ENCODER, HEAD = "manifest.json", "encoder.onnx", "head.onnx"
ESSAY, PARTS, PADDING = "essay.onnx", "parts.onnx", "padding.onnx"
TOKENIZER, REFERENCES, CARD = "tokenizer.json", "references.npz", "README.md"
CLASSIFIERS, PICKLE, VECTORS = "classifiers.npz", "classifiers.joblib", "vectors.npz"


@dataclass(frozen=True)
class BundledPrompt:
    """A prompt whose references are part of the bundle."""

    name: str
    scale: Scale
    title: str | None = None
    assignment: str | None = None
    graded_on: Rubric | None = None  # If it has criteria or levels. `scale` is its total's grid.

    @property
    def rubric(self) -> Rubric:
        """Whatever it is graded on."""
        return self.graded_on or Rubric.of(self.scale)

    def to_json(self) -> dict[str, Any]:
        """Its entry in the manifest."""
        fields = vars(self).copy()
        rubric = fields.pop("graded_on")
        return fields | ({"rubric": rubric.to_json()} if rubric else {})

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "BundledPrompt":
        """From its entry in the manifest."""
        scale = as_scale(stored["scale"])
        rubric = Rubric.from_json(stored["rubric"]) if "rubric" in stored else None
        return cls(stored["name"], scale, stored["title"], stored["assignment"], rubric)


@dataclass(frozen=True)
class Manifest:
    """docs/contributors/formats.md describes each field."""

    name: str
    method: str
    scoring: str  # "fit", the paper's "vote", or a classifier's likeliest "class".
    precision: str
    language: str | None
    scale: Scale
    windowing: Windowing | None
    signals: tuple[str, ...]
    limits: dict[str, float]
    # The error on held-out essays, over that on the references, which were trained on.
    interval_factor: float
    prompts: tuple[BundledPrompt, ...]
    files: dict[str, str]
    provenance: dict[str, Any]
    voters: int = 0  # How many of a bundled prompt's references vote. 0 is all.
    transfer: bool = False  # Whether a model of one prompt is meant for others too.
    tags: bool = False  # Whether the n-grams include spaCy's part-of-speech tags.
    has_prior: bool = False  # Whether it has learned what to expect of a user's rubric.
    format_version: int = FORMAT_VERSION
    # The fields as its file has them. An earlier format has fewer, and its model id hashes those.
    _stored: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def legacy_scoring(self) -> bool:
        """Whether it is older than format 5, and so must keep the scores that it gave then."""
        return self.format_version <= _LAST_LEGACY_VERSION

    @property
    def is_convolutional(self) -> bool:
        """Whether the encoder is a few convolutions, and no transformer."""
        return "teacher" in self.provenance or bool(self.provenance.get("convolutions"))

    @property
    def has_parts(self) -> bool:
        """Whether it was taught the parts of an argument."""
        return "claim" in self.signals

    def to_json(self) -> str:
        """The file's content, with its checksum."""
        fields = {"format": FORMAT, **self._fields()}
        return json.dumps(fields | {"checksum": _checksum(fields)}, indent=1) + "\n"

    @property
    def model_id(self) -> str:
        """The name, and a hash of all that decides a score."""
        ignored = {"name": "", "provenance": "", "files": self.files | {CARD: ""}}
        return f"{self.name}@{_checksum((self._stored or self._fields()) | ignored)[:12]}"

    def _fields(self) -> dict[str, Any]:
        fields = asdict(self) | {"prompts": [prompt.to_json() for prompt in self.prompts]}
        del fields["_stored"]
        return fields


def _checksum(fields: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()


def damaged(cause: str) -> BundleError:
    """The error for a bundle whose files are not what its manifest says."""
    remedy = "Copy or export the bundle again; for the shipped one, reinstall aes-sdk."
    return BundleError(f"{cause} {remedy}")


def read_manifest(folder: Path) -> Manifest:
    """Raise BundleError if it is missing, damaged or too new."""
    path = folder / MANIFEST
    try:
        fields = json.loads(path.read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise BundleError(
                f"The bundle {folder} has format version {fields['format_version']}, newer than "
                f"the version {FORMAT_VERSION} that this aes-sdk reads. Upgrade aes-sdk."
            )
        return _parse(fields)
    except FileNotFoundError:
        cause = f"{folder} is not a model bundle: {MANIFEST} is missing."
        remedy = "Name the folder that training or an export wrote."
        raise BundleError.coded("not_a_bundle", cause, remedy) from None
    except OSError as error:
        raise BundleError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(f"{path} is damaged ({error!r}).") from error


def _parse(fields: dict[str, Any]) -> Manifest:
    if fields.pop("checksum") != _checksum(fields):
        raise ValueError("its contents do not match its checksum")
    del fields["format"]
    if window := fields["windowing"]:
        ends = {end: tuple(window[end]) for end in ("prefix", "suffix")}
        window = Windowing(**window | ends)
    typed: dict[str, Any] = {
        "scale": as_scale(fields["scale"]),
        "windowing": window,
        "signals": tuple(fields["signals"]),
        "prompts": tuple(map(BundledPrompt.from_json, fields["prompts"])),
    }
    manifest = Manifest(**fields | typed)
    if manifest.legacy_scoring:  # Its model id does not hash the version.
        del fields["format_version"]
    manifest._stored.update(fields)
    return manifest
