"""Whether essays are English, and whether an encoder can read those that are not."""

import re
from collections import Counter
from collections.abc import Sequence

from aes_sdk.core.text.prepared import Prepared
from aes_sdk.core.text.words import is_english
from aes_trainer.neural.backbone import Backbone

MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_WORD = re.compile(r"[^\W\d_]+")
_FOREIGN_ESSAYS = 0.1
# English vocabularies have under a tenth of such tokens, and multilingual ones about half.
_NON_ASCII_TOKENS = 0.2
_COMMON_WORDS, _KNOWN_SHARE = 100, 0.85


def foreign_essays(essays: Sequence[Prepared]) -> list[Prepared]:
    """The essays that are not English, or none if they are only a small share."""
    foreign = [essay for essay in essays if not is_english(essay.words, essay.facts.is_function)]
    return foreign if len(foreign) > _FOREIGN_ESSAYS * len(essays) else []


def language_warning(essays: Sequence[Prepared], backbone: Backbone, name: str) -> str | None:
    """What to tell a user who trains an English encoder on essays in another language."""
    foreign = foreign_essays(essays)
    if not foreign or _knows_common_words(backbone, foreign) or _is_multilingual(backbone):
        return None
    return (
        f"{len(foreign):,} of the {len(essays):,} training essays are not English, and the "
        f"encoder {name} is not made for their language. Try a multilingual one: "
        f"--encoder {MULTILINGUAL_ENCODER} --layers 4"
    )


def _knows_common_words(backbone: Backbone, essays: Sequence[Prepared]) -> bool:
    """An encoder made for the essays' language has one token for each of their commonest words."""
    counts = Counter(word for essay in essays for word in _WORD.findall(essay.text))
    known = [backbone.tokenize(f" {word}") for word, _ in counts.most_common(_COMMON_WORDS)]
    whole = sum(len(ids) == 1 and ids[0] != backbone.tokenizer.unk_token_id for ids in known)
    return bool(whole >= _KNOWN_SHARE * len(known))


def _is_multilingual(backbone: Backbone) -> bool:
    tokenizer = backbone.tokenizer
    tokens = tokenizer.batch_decode([[id_] for id_ in range(0, len(tokenizer), 10)])
    return bool(sum(not token.isascii() for token in tokens) > _NON_ASCII_TOKENS * len(tokens))
