"""The way back from a normalised text to the one it was made from. Scoring never needs it."""

import unicodedata
from functools import lru_cache

from aes_sdk.text.normalise import normalise_plain


def origins(source: str, normalised: str) -> list[int]:
    """For each character of `normalised`, the position in `source` that it comes from.

    Normalising keeps every letter and digit in order, so those are paired off. Any other character
    is looked for before the next pair, and one that was put in stands where the source does then.
    """
    atoms = [(atom, at) for at, character in enumerate(source) for atom in _atoms_of(character)]
    positions, cursor = [], 0
    for character in normalised:
        found = []
        for atom in unicodedata.normalize("NFKD", character):
            match = _next_like(atom, atoms, cursor)
            if match is not None:
                found.append(atoms[match][1])
                cursor = match + 1
        put_in = atoms[cursor][1] if cursor < len(atoms) else max(len(source) - 1, 0)
        positions.append(found[0] if found else put_in)
    return positions


@lru_cache(maxsize=4096)
def _atoms_of(character: str) -> str:
    if character.isspace():
        return " "
    return unicodedata.normalize("NFKD", normalise_plain(character))


def _next_like(atom: str, atoms: list[tuple[str, int]], cursor: int) -> int | None:
    for at in range(cursor, len(atoms)):
        other = atoms[at][0]
        if other == atom or (other.isalnum() and atom.isalnum()):  # It may be a look-alike.
            return at
        if other.isalnum():
            break
    return None
