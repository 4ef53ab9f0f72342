"""Which aspect of writing a criterion is about, from its name.

Descriptions are not read, so that rewording a level never regrades a class.
"""

import re
from enum import StrEnum

from aes_sdk.core.rubric import Rubric


class Aspect(StrEnum):
    """What a criterion is about."""

    IDEAS = "ideas"
    ORGANISATION = "organisation"
    CONVENTIONS = "conventions"
    LANGUAGE = "language"  # Style, voice, word choice and sentences.
    OTHER = "other"  # Unknown, or conventions together with what is said.


# Phrases come before the words in them, as the first pattern to match a place takes it.
_PATTERNS = (
    (
        Aspect.IDEAS,
        r"(analy[sz]\w+|interpret\w+|understanding)( of)? (the )?(\w+ s )?"
        r"(language|style|structure|form|word choice|tone|diction)( and \w+)?"
        r"|(?<=factual )errors?|(?<=content )errors?|language analysis",
    ),
    (Aspect.OTHER, r"(genre|disciplin\w+|citation|mla|apa) conventions?"),
    (
        Aspect.CONVENTIONS,
        r"conventions?|mechanic\w*|spell\w*|punctuat\w+|gramm[ae]\w*|capitali[sz]ation|usage|spag"
        r"|gums?|cups|editing|proof ?read\w*|errors?|mistakes?|typos?|orthograph\w+|correctness"
        r"|(technical|linguistic|language|written) (accuracy|control)|run ons?|fragments?"
        r"|(standard|edited|command of|use of) (\w+ )?english|(control|accuracy) of language"
        r"|sentence (formation|boundaries)|tenses?",
    ),
    (
        Aspect.LANGUAGE,
        r"sentences? (structures?|flow|development)|(?<!topic )sentences?|syntax|fluency|style"
        r"|voice|tone|register|word choices?|wording|vocab\w*|lexi[cs]\w*|diction|phras\w+"
        r"|expression|idioms?|language",
    ),
    (
        Aspect.ORGANISATION,
        r"organi[sz]\w+|org|structur\w+|cohe[rs]\w+|paragraph\w*|transitions?|sequenc\w+|flow"
        r"|intro|introduction|conclusions?|opening|closing|ending|hook|lead|arrangement|order"
        r"|progression|unity|topic sentences?|linking",
    ),
    (
        Aspect.IDEAS,
        r"ideas?|content|thes[ie]s|claims?|counter\w*|rebuttals?|argu\w+|evidence|support\w*"
        r"|reason\w*|logic\w*|analy\w+|elaborat\w+|develop\w*|details?|examples?|focus\w*|purpose"
        r"|position|stance|opinion|points?|topic|task|prompt|adherence|relevan\w+|understanding"
        r"|comprehension|knowledge|insights?|interpret\w+|thinking|thought\w*|sources?|research"
        r"|quot\w+|explan\w+|explain\w*|commentary|sophistication|synthesis|evaluation|reflection"
        r"|persuasi\w+|creativity|originality|depth|substance|themes?|plot|characters?|setting"
        r"|narrativ\w+|summary|facts?|factual|historical|scientific|concepts?|contextuali\w+"
        r"|application|inquiry|justification|perspectives?|reading|meaning|message|answers?",
    ),
)
_ANY = re.compile("|".join(rf"\b(?P<_{i}>{words})\b" for i, (_, words) in enumerate(_PATTERNS)))


def aspects_of(rubric: Rubric) -> list[Aspect]:
    """One for each score that the rubric gives. A single scale is about everything."""
    return list(map(_aspect_of, rubric.names)) or [Aspect.OTHER]


def _aspect_of(name: str) -> Aspect:
    # Also from a column's name, such as WordChoice or word_choice_2.
    words = " ".join(re.findall("[a-z]+", re.sub("(?<=[a-z]{2})(?=[A-Z])", " ", name).lower()))
    found = {_PATTERNS[int(str(match.lastgroup)[1:])][0] for match in _ANY.finditer(words)}
    if Aspect.CONVENTIONS in found:
        return Aspect.OTHER if found & {Aspect.IDEAS, Aspect.ORGANISATION} else Aspect.CONVENTIONS
    in_order = Aspect.ORGANISATION, Aspect.IDEAS, Aspect.LANGUAGE
    return next((aspect for aspect in in_order if aspect in found), Aspect.OTHER)
