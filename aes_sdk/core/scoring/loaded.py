"""A model in memory, with all that the tenants of one process can share."""

from pathlib import Path
from weakref import WeakValueDictionary

from aes_sdk.core.model.bundle import Bundle
from aes_sdk.core.model.cuda import check_device
from aes_sdk.core.model.manifest import read_manifest
from aes_sdk.core.prompts.fits import Fits
from aes_sdk.core.system.threads import Workers

_SHARED: WeakValueDictionary[tuple[Path, str, str, bool], "Loaded"] = WeakValueDictionary()


class Loaded:
    """The open bundle, its fitted prompts and its threads."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle, self.fits = bundle, Fits(bundle)
        self._pools: dict[int, tuple[Workers, Workers]] = {}

    def through(self, bundle: Bundle) -> "Loaded":
        """The same threads, for another form of the bundle."""
        other = Loaded(bundle)
        other._pools = self._pools
        return other

    def pools(self, threads: int | None) -> tuple[Workers, Workers]:
        """One to share an essay's work, and one for essays that are awaited.

        The event loop's own threads would not do: a queue of essays would keep it from its lookups.
        """
        workers = Workers(threads)
        return self._pools.setdefault(workers.threads, (workers, Workers(workers.threads)))


def own_model(folder: Path, device: str, trust_pickle: bool) -> Loaded:
    """Checked and loaded anew."""
    return Loaded(Bundle(folder, device, trust_pickle))


def shared_model(folder: Path, device: str, trust_pickle: bool) -> Loaded:
    """The one that is in use already, if there is one."""
    check_device(device)
    key = folder, read_manifest(folder).model_id, device, bool(trust_pickle)
    return _SHARED.get(key) or _SHARED.setdefault(key, own_model(folder, device, trust_pickle))
