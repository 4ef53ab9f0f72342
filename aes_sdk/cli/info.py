"""aes info"""

from pathlib import Path

import click
import tokenizers

from aes_sdk.cli import options
from aes_sdk.cli.terminal import print_json, print_table, warn
from aes_sdk.core.model.bundle import Bundle, file_names, locate
from aes_sdk.core.model.cuda import installed_runtimes, wheel_clash
from aes_sdk.core.model.manifest import CARD, Manifest
from aes_sdk.core.system.threads import available_cpus
from aes_sdk.version import __version__


@click.command()
@options.model
@options.device
@options.prompts_dir
@options.as_json
def info(model: options.Model, prompts_dir: Path, as_json: bool) -> None:
    """Check a model and this installation, and describe both."""
    if clash := wheel_clash():
        warn(clash)
    bundle = Bundle(locate(model.model), model.device, model.trust_pickle)
    manifest, provenance = bundle.manifest, bundle.manifest.provenance
    size = sum((bundle.folder / name).stat().st_size for name in file_names(manifest))
    installed = versions()
    facts = {
        "model": bundle.model_id,
        "card": str(bundle.folder / CARD),
        "megabytes": round(size / 1e6, 1),
        "method": manifest.method,
        "scoring": manifest.scoring,
        "encoder": _encoder(manifest),
        "precision": manifest.precision,
        "scale": manifest.scale,
        "prompts": [prompt.name for prompt in manifest.prompts],
        "terms": " ".join(provenance["terms"].split()) or "not stated",
        "provider": bundle.model.provider,
        "cpus": available_cpus(),
        "prompts_dir": str(prompts_dir),
        "versions": installed,
    }
    if as_json:
        print_json(facts)
        return
    facts["prompts"] = ", ".join(prompt.name for prompt in manifest.prompts)
    facts["versions"] = ", ".join(f"{name} {version}" for name, version in installed.items())
    print_table([[name, str(value)] for name, value in facts.items()])


def versions() -> dict[str, str]:
    """The versions of the SDK, and of the libraries that affect its scores."""
    return {"aes-sdk": __version__, **installed_runtimes(), "tokenizers": tokenizers.__version__}


def _encoder(manifest: Manifest) -> str:
    if manifest.is_convolutional:
        teacher = manifest.provenance.get("teacher")
        taught = f", distilled from {teacher}" if teacher else ""
        return f"{manifest.provenance['layers']} convolutions{taught}"
    return (
        "{encoder}, {layers} layers".format(**manifest.provenance) if manifest.windowing else "none"
    )
