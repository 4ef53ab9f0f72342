"""Words that are wrong wherever they stand, and whose correction needs no guess."""

from aes_sdk.core.feedback.mistakes.forms import REGULARISED
from aes_sdk.core.text.spelling import is_misspelled

Fix = tuple[str, str | None]  # A kind of mistake, and what should stand there.
UNKNOWN: Fix = ("spelling", None)  # For any other word that the dictionary lacks.

# Not "we'll", "she'd" or "let's": without an apostrophe they are other common words.
_CONTRACTIONS = """
ain't anyone's aren't can't could've couldn't didn't doesn't don't everybody's everyone's hadn't
hasn't haven't he's here's I I'd I'll I'm I've isn't it'll nobody's o'clock she's should've
shouldn't somebody's someone's that's there's they'd they'll they're they've today's wasn't we've
weren't what's who's won't would've wouldn't you'd you'll you're you've
"""
_CAPITALISED = """
Africa African America American Americans Asia Asian Australia Britain British California Canada
Chinese Christmas December England English Europe European February Florida France Friday Germany
India Instagram Italy January Japanese July Mexico Monday November October Russia Russian Saturday
September Snapchat Spanish Sunday Texas Thursday Tuesday Wednesday
"""
_RUN_TOGETHER = """
a_lot a_bit a_few a_little as_well at_least each_other even_though every_time high_school in_case
in_fact in_front in_order no_one of_course thank_you
"""
# The dictionary has these, or would guess another word.
_MISSPELLED = """
accidently/accidentally ect/etc greatful/grateful tho/though thru/through wether/whether wich/which
"""
_MISFORMED = """
advices/advice equipments/equipment evidences/evidence feets/feet
furnitures/furniture hisself/himself homeworks/homework informations/information
knowledges/knowledge lifes/lives musics/music ourselfs/ourselves percents/percent
theirselves/themselves themselfs/themselves wifes/wives criterias/criteria
"""


def _pairs(listed: str) -> list[list[str]]:
    return [pair.replace("_", " ").split("/") for pair in listed.split()]


_FIXES: dict[str, Fix] = {
    **{right.replace(" ", ""): ("spelling", right) for (right,) in _pairs(_RUN_TOGETHER)},
    **{wrong: ("spelling", right) for wrong, right in _pairs(_MISSPELLED)},
    **{wrong: ("grammar", right) for wrong, right in _pairs(_MISFORMED)},
    **{right.lower(): ("punctuation", right) for right in _CAPITALISED.split()},
    **{right.lower(): ("punctuation", right) for right in _CONTRACTIONS.split() if "I" in right},
    **{right.lower().replace("'", ""): ("punctuation", right) for right in _CONTRACTIONS.split()},
    **dict.fromkeys(("childrens", "childs", "mens", "womans", "womens"), ("grammar", None)),
}
del _FIXES["id"], _FIXES["ill"]


def fix_for(word: str) -> Fix | None:
    """For a word in lower case, if it is wrong."""
    if word in _FIXES or not is_misspelled(word):
        return _FIXES.get(word)
    if word in REGULARISED:
        return "grammar", REGULARISED[word]
    return _FIXES.get(word.replace("'", ""), UNKNOWN)  # "does'nt"
