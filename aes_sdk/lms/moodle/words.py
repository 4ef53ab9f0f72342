"""What Moodle's language packs write in a worksheet, as far as a grade depends on it.

Each pattern is for the start of a cell. The languages are Dutch, English, French, German,
Indonesian, Italian, Lithuanian, Portuguese, Spanish and Swedish.
"""

import re

SUBMITTED = re.compile(
    "submitted|opdracht ingestuurd|remis pour|zur bewertung|terkirim|consegnato|pateikta"
    "|enviado para|submetido para|inlämnad",
    re.IGNORECASE,
)
DRAFT = re.compile(
    r"(draft|kladwerk|brouillon|entwurf|draf|bozza|juodraštis|rascunho|borrador|utkast)( \(|$)",
    re.IGNORECASE,
)
REOPENED = re.compile(
    "(reopened|heropend|rouvert|erneut geöffnet|dibuka kembali|riaperto|vėl atidarytas|reaberto"
    "|re-?abierto|återöppnad)( -|$)",
    re.IGNORECASE,
)
GROUP = re.compile("(group|groep|groupe|gruppe|grup|gruppo|grupė|grupo|grupp)$", re.IGNORECASE)
NO = re.compile("(no|nee|non|nein|tidak|ne|não|nej)$", re.IGNORECASE)
