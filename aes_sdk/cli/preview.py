"""aes prompt preview"""

import json

import click

from aes_sdk.cli import options, stores
from aes_sdk.cli.progress import progress
from aes_sdk.cli.terminal import note, print_table, warn
from aes_sdk.core.errors import InputError, PromptError
from aes_sdk.core.prompts.keeping import read_stored
from aes_sdk.core.prompts.preview import Preview, preview
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.scoring.engine import open_engine

_HEADER = ["prompt", "essays", "QWK", "new QWK", "scores changed", "mean shift", "largest", ""]
_TRUST = {(True, False): "every score would need review", (False, True): "would become reliable"}


@click.command("preview")
@click.argument("other", metavar="NEW_MODEL")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@options.model
@stores.every_store
@options.as_json
def preview_model(
    other: str,
    names: tuple[str, ...],
    model: str,
    trust_pickle: bool,
    stores: dict[str | None, PromptStore],
    as_json: bool,
) -> None:
    """Show how agreement and scores would move if NEW_MODEL took the place of --model.

    It goes through all your prompts, or those named, and changes nothing.
    """
    now, then = (open_engine(own, trust_pickle=trust_pickle).learner for own in (model, other))
    wanted = [
        (tenant, name)
        for tenant, store in stores.items()
        for name in sorted(store.names())
        if name in names or not names
    ]
    if unknown := set(names) - {name for _, name in wanted}:
        raise InputError(f"No stored prompt is named {min(unknown)!r}. See `aes prompt list`.")
    found: list[tuple[str | None, Preview]] = []
    is_whole = True
    with progress(len(wanted), "Comparing", "prompt") as bar:
        for tenant, name in wanted:
            try:
                if stored := read_stored(stores[tenant], name):
                    found.append((tenant, preview(stores[tenant], stored.prompt, now, then)))
            except PromptError as error:
                is_whole = False
                warn(str(error))
            bar.update()
    models = {"model": now.bundle.model_id, "new_model": then.bundle.model_id}
    if as_json:
        rows = [{"tenant": tenant, **vars(own)} for tenant, own in found]
        click.echo(json.dumps(models | {"prompts": rows}, indent=2))
    else:
        table = [["tenant", *_HEADER], *([str(tenant), *_row(own)] for tenant, own in found)]
        print_table([row[1:] for row in table] if None in stores else table)
        note(f"{len(found):,} prompt(s), from {models['model']} to {models['new_model']}.")
    if not is_whole:
        raise SystemExit(1)


def _row(own: Preview) -> list[str]:
    return [
        own.prompt,
        str(own.essays),
        *("-" if qwk is None else f"{qwk:z.2f}" for qwk in (own.qwk, own.new_qwk)),
        f"{own.changed} ({own.changed / max(own.essays, 1):.0%})",
        *("-" if by is None else f"{by:+z.2f}" for by in (own.mean_shift, own.largest_shift)),
        _TRUST.get((own.reliable, own.new_reliable), ""),
    ]
