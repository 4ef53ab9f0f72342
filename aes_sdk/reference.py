"""A Scorer as it travels to another process: where its model is, and not the model."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from aes_sdk.errors import BundleError
from aes_sdk.model.bundle import Bundle, locate
from aes_sdk.model.workers import Workers
from aes_sdk.prompts.library import InMemory, PromptLibrary
from aes_sdk.prompts.store import PromptStore


@dataclass(frozen=True)
class Reference:
    model: str  # A shipped model's name, which holds on any machine, or an absolute path.
    model_id: str
    device: str
    threads: int | None
    prompts_dir: str | None
    trust_pickle: bool
    prompts: InMemory = ()

    def open(self) -> PromptLibrary:
        bundle = _bundle(self.model, self.model_id, self.device, self.trust_pickle)
        store = PromptStore(Path(self.prompts_dir)) if self.prompts_dir else None
        return PromptLibrary(bundle, Workers(self.threads), store, self.prompts)


# A process pool sends its Scorer along with every task.
@lru_cache(maxsize=2)
def _bundle(model: str, model_id: str, device: str, trust_pickle: bool) -> Bundle:
    bundle = Bundle(locate(model), device, trust_pickle)
    if bundle.model_id != model_id:
        raise BundleError(
            f"This Scorer was pickled with the model {model_id}, but {bundle.folder} now holds "
            f"{bundle.model_id}. Put the same model there, or make a new Scorer."
        )
    return bundle
