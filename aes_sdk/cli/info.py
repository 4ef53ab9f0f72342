"""aes info"""

import json
from pathlib import Path

import click
import tokenizers

from aes_sdk.cli import options
from aes_sdk.cli.terminal import print_table, warn
from aes_sdk.model.bundle import Bundle, locate
from aes_sdk.model.cpus import available_cpus
from aes_sdk.model.manifest import CARD
from aes_sdk.model.sessions import installed_runtimes
from aes_sdk.version import __version__


@click.command()
@options.model
@options.device
@options.prompts_dir
@options.as_json
def info(model: str, trust_pickle: bool, device: str, prompts_dir: Path, as_json: bool) -> None:
    """Check a model and this installation, and describe both."""
    runtimes = installed_runtimes()
    if len(runtimes) > 1:
        warn(
            "Both onnxruntime and onnxruntime-gpu are installed, and they overwrite each other. "
            "Uninstall both, then install the one you want."
        )
    bundle = Bundle(locate(model), device, trust_pickle)
    manifest, provenance = bundle.manifest, bundle.manifest.provenance
    size = sum((bundle.folder / name).stat().st_size for name in manifest.file_names)
    versions = {"aes-sdk": __version__, **runtimes, "tokenizers": tokenizers.__version__}
    facts = {
        "model": bundle.model_id,
        "card": str(bundle.folder / CARD),
        "megabytes": round(size / 1e6, 1),
        "method": manifest.method,
        "scoring": manifest.scoring,
        "encoder": "{encoder}, {layers} layers".format(**provenance)
        if manifest.windowing
        else "none",
        "precision": manifest.precision,
        "scale": manifest.scale,
        "prompts": [prompt.name for prompt in manifest.prompts],
        "terms": " ".join(provenance["terms"].split()) or "not stated",
        "provider": bundle.model.provider,
        "cpus": available_cpus(),
        "prompts_dir": str(prompts_dir),
        "versions": versions,
    }
    if as_json:
        click.echo(json.dumps(facts, indent=2))
        return
    facts["prompts"] = ", ".join(prompt.name for prompt in manifest.prompts)
    facts["versions"] = ", ".join(f"{name} {version}" for name, version in versions.items())
    print_table([[name, str(value)] for name, value in facts.items()])
