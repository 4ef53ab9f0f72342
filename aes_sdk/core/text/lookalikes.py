"""Turns letters that only look Latin back into Latin, and leaves real Cyrillic or Greek alone."""

import re
import unicodedata

_NAMES_BY_PREFIX = {
    "CYRILLIC SMALL LETTER": (
        "a=A,c=ES,d=KOMI DE,e=IE,h=SHHA,i=BYELORUSSIAN-UKRAINIAN I,j=JE,k=KA,l=PALOCHKA,m=EM,"
        "n=PE,o=O,p=ER,q=QA,r=GHE,s=DZE,t=TE,v=IZHITSA,w=WE,x=HA,y=U,y=STRAIGHT U"
    ),
    "CYRILLIC CAPITAL LETTER": (
        "A=A,B=VE,C=ES,E=IE,H=EN,I=BYELORUSSIAN-UKRAINIAN I,J=JE,K=KA,M=EM,O=O,P=ER,Q=QA,S=DZE,"
        "T=TE,W=WE,X=HA,Y=U,Y=STRAIGHT U"
    ),
    "CYRILLIC LETTER": "I=PALOCHKA",
    "GREEK SMALL LETTER": (
        "a=ALPHA,c=FINAL SIGMA,e=EPSILON,i=IOTA,k=KAPPA,n=ETA,o=OMICRON,p=RHO,t=TAU,u=UPSILON,"
        "v=NU,w=OMEGA,x=CHI,y=GAMMA"
    ),
    "GREEK CAPITAL LETTER": (
        "A=ALPHA,B=BETA,E=EPSILON,H=ETA,I=IOTA,K=KAPPA,M=MU,N=NU,O=OMICRON,P=RHO,T=TAU,X=CHI,"
        "Y=UPSILON,Z=ZETA"
    ),
    "GREEK LETTER": "j=YOT",
    "ARMENIAN SMALL LETTER": "g=CO,h=HO,n=VO,o=OH,q=ZA,u=SEH",
    "LATIN SMALL LETTER": "a=ALPHA,g=SCRIPT G,i=IOTA,i=DOTLESS I,j=DOTLESS J",
    "LATIN LETTER SMALL CAPITAL": ",".join(f"{c.lower()}={c}" for c in "ABCDEFGHIJKLMNOPRSTUVWYZ"),
}
_TO_LATIN = {
    ord(unicodedata.lookup(f"{prefix} {entry[2:]}")): entry[0]
    for prefix, entries in _NAMES_BY_PREFIX.items()
    for entry in entries.split(",")
}
_OTHER_LETTER = re.compile(r"[^\W\d_a-zA-Z]")
# Accented Latin letters, which say nothing about which alphabet a text is in.
_ACCENTED = re.compile("[\xc0-\u0130\u0132-\u0236\u1e00-\u1eff]")
_LETTERS = re.compile(r"[^\W\d_]+")
_ASCII_LETTER = re.compile("[a-zA-Z]")
# Real Russian and Greek stay far below this share of Latin-looking letters.
_DISGUISED_SHARE = 0.9


def fold_lookalikes(text: str) -> str:
    """Fold the whole text if it is Latin in disguise; otherwise only words that mix alphabets."""
    foreign = [letter for letter in _OTHER_LETTER.findall(text) if not _ACCENTED.match(letter)]
    lookalikes = sum(ord(letter) in _TO_LATIN for letter in foreign)
    if not lookalikes:
        return text
    if lookalikes >= _DISGUISED_SHARE * len(foreign) and _ASCII_LETTER.search(text):
        folded = text.translate(_TO_LATIN)
    else:
        folded = _LETTERS.sub(_fold_mixed_word, text)
    return unicodedata.normalize("NFC", folded)


def _fold_mixed_word(match: re.Match[str]) -> str:
    word = match.group()
    return word.translate(_TO_LATIN) if _ASCII_LETTER.search(word) else word
