"""The mistakes that a list or a pattern finds more surely than the tagger does."""

import re
from collections.abc import Iterator

from aes_sdk.core.feedback.mistake_explanations import explained
from aes_sdk.core.feedback.mistake_types import Mistake
from aes_sdk.core.text.spelling import dictionary
from aes_sdk.core.text.words import FUNCTION_WORDS

# Not "we'll", "she'd" or "let's": without an apostrophe they are other common words.
_CONTRACTIONS = """
anyone's aren't can't could've couldn't didn't doesn't don't everybody's everyone's hadn't hasn't
haven't he's here's I'm I've isn't it'll nobody's o'clock she's should've shouldn't somebody's
someone's that's there's they'd they'll they're they've today's wasn't we've weren't what's who's
won't would've wouldn't you'd you'll you're you've children's men's women's
"""
_CAPITALISED = """
I I'd I'll I'm I've Africa African America American Americans April Asia Asian Australia Britain
British California Canada Chinese Christmas December England English Europe European February
Florida France Friday Germany India Instagram Italy January Japanese July London Mexico Monday
November October Russia Russian Saturday September Snapchat Spanish Sunday Texas Thursday Tuesday
Wednesday
"""
# By rule, each word and what should stand there. The dictionary has them, or would guess wrongly.
_LISTED = {
    "word_break": """
        alot/a_lot abit/a_bit afew/a_few alittle/a_little aswell/as_well atleast/at_least
        eachother/each_other eventhough/even_though everytime/every_time highschool/high_school
        incase/in_case infact/in_fact infront/in_front inorder/in_order noone/no_one
        ofcourse/of_course samething/same_thing thankyou/thank_you
        """,
    "spelling": "accidently/accidentally ect/etc greatful/grateful wether/whether wich/which",
    "plural": """
        childs/children criterias/criteria feets/feet lifes/lives wifes/wives womans/women
        """,
    "uncountable": """
        advices/advice equipments/equipment evidences/evidence furnitures/furniture
        homeworks/homework informations/information knowledges/knowledge musics/music
        percents/percent
        """,
    "pronoun": """
        hisself/himself ourselfs/ourselves theirselves/themselves themselfs/themselves
        """,
    "informal": """
        ain't/ aint/ bc/because cuz/because dunno/don't_know finna/about_to gimme/give_me
        gonna/going_to gotta/ idk/ imma/I'm_going_to kinda/kind_of lemme/let_me outta/out_of
        ppl/people sorta/sort_of tho/though thru/through tryna/trying_to wanna/ y'all/ yall/
        """,
}
WRONG_WORDS: dict[str, tuple[str, str | None]] = {
    **{right.lower().replace("'", ""): ("apostrophe", right) for right in _CONTRACTIONS.split()},
    **{right.lower(): ("capital", right) for right in _CAPITALISED.split()},
    **{
        wrong: (rule, right.replace("_", " ") or None)
        for rule, listed in _LISTED.items()
        for wrong, right in (pair.split("/") for pair in listed.split())
    },
}

_START = r"(?<![^ (])"  # Of a word.
_A = rf"{_START}(?:a|^A|(?<=[.!?] )A)"  # Not "Plan A".
_NO_NOUN = rf"(?!(?:{'|'.join(sorted(FUNCTION_WORDS - {'even', 'almost', 'only'}))})\b)"
_VOWEL_SOUND = r"(?:[ai]|e(?![uw])|o(?!ne|nce|ui)|u(?:[glmp]|n(?!i|an))|ho(?=ur|nes|no))[a-z]{2}"
_CONSONANT_SOUND = (
    r"[bcdfgj-np-tvwyz][lrh]?[aeiou][a-z]|s[cmpt][a-z]{2}|h[au][a-z]|hi[gd]|uni[qvt]|use|euro"
)
_MODAL = r"\b(?:(?:could|should|would)(?:n't)?|must)"
_PARTICIPLES = """
ate/eaten became/become began/begun broke/broken came/come chose/chosen drank/drunk drew/drawn
drove/driven forgot/forgotten gave/given grew/grown knew/known ran/run rode/ridden spoke/spoken
stole/stolen swam/swum threw/thrown took/taken went/gone wore/worn wrote/written
"""
_TO_PLURAL = "is/are was/were has/have does/do doesn't/don't isn't/aren't wasn't/weren't"
_TO_SINGULAR = "are/is have/has don't/doesn't aren't/isn't haven't/hasn't"
# Where a subject can begin: not after "does", "let" or "that", as in "it is vital that he have".
_CLAUSE = r"(?i:^|\b(?:although|because|but|if|since|so|when|while) )"
# Not "had": "the money that they had went on food".
_HAVE = r"\b(?:ha(?:s|ve)(?:n't)?|\w+'ve)(?: (?:already|always|ever|just|never|not))?"
# Each marks its first group, and has its correction as a template.
_PATTERNS = [
    (rule, re.compile(pattern), template)
    for rule, pattern, template in (
        ("a_an", rf"({_A}) {_NO_NOUN}{_VOWEL_SOUND}", r"\1n"),
        ("a_an", rf"(({_A})n) {_NO_NOUN}(?:{_CONSONANT_SOUND})", r"\2"),
        *(
            (rule, rf"{before} ({wrong})(?![\w'-])", right)
            for rule, before, pairs in (
                ("verb_form", _HAVE, _PARTICIPLES),
                ("subject_verb", rf"{_CLAUSE}(?:[Tt]hey|[Ww]e|[Yy]ou)", _TO_PLURAL),
                ("subject_verb", rf"{_CLAUSE}(?:[Hh]e|[Ss]he|[Ii]t)", _TO_SINGULAR),
            )
            for wrong, right in (pair.split("/") for pair in pairs.split())
        ),
        ("confused_words", rf"{_MODAL} (of) (?!course|necessity)", "have"),
        ("spacing", rf"{_START}(([a-z]{{2,}}),([a-z]{{2,}}))(?=[.,!?]?(?: |$))", r"\2, \3"),
    )
]
_TWICE = re.compile(rf"{_START}([A-Za-z']+) \1(?![\w'-])", re.IGNORECASE)
# "He had had enough", "what it is is", "very very good", "log in in time".
_RIGHT_TWICE = frozenset(
    "blah bye do far for ha had her in is it long many much my no on really so that to very well"
    " you".split()
)


def by_patterns(sentence: str) -> Iterator[Mistake]:
    """The mistakes that a word's neighbours give away."""
    for rule, pattern, template in _PATTERNS:
        for found in pattern.finditer(sentence):
            yield explained(rule, sentence, *found.span(1), found.expand(template))
    for found in _TWICE.finditer(sentence):
        second = found[0].partition(" ")[2]
        if second in dictionary() and second not in _RIGHT_TWICE:
            yield explained("repeated_word", sentence, *found.span(), found[1])


def is_overprinted(sentence: str) -> bool:
    """Where word after word is doubled, a program did it, as when a PDF overprints for bold."""
    return sum(word.lower() not in _RIGHT_TWICE for word in _TWICE.findall(sentence)) > 1
