"""Moved."""

from aes_sdk.core.prompts.learning import snapshot as snapshot  # noqa: F401  # MOVED
from aes_sdk.core.prompts.stores import checked_store as checked_store  # noqa: F401  # MOVED
from aes_sdk.core.prompts.stores.prompt_file import copy_prompts as copy_prompts  # noqa: F401  # MOVED
from aes_sdk.core.prompts.stores.prompt_file import read_all as read_all  # noqa: F401  # MOVED
from aes_sdk.core.prompts.stores.prompt_file import read_stored as read_stored  # noqa: F401  # MOVED


# TEMPORARY: only classes/drafting.py calls these two. They go when it does.
def cached(store, prompt, learner):  # noqa: ANN001, ANN201, D103
    from types import SimpleNamespace

    return SimpleNamespace(given=lambda _: learner.cached(prompt, store).training)


def has_levelled_off(training, _, bundle):  # noqa: ANN001, ANN201, D103
    from aes_sdk.core.prompts import validation

    return validation.has_levelled_off(training, bundle)
