"""Which aspect of writing a criterion is about, from the teacher's words for it."""

import re
from enum import StrEnum
from functools import lru_cache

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
# Names that rubrics use for conventions as often as for anything else.
_VAGUE = re.compile(r"(use of )?language( use| skills)?")
_CLEAR_SHARE = 0.6  # Of the telling words in a criterion's descriptions.


def aspects_of(rubric: Rubric) -> list[Aspect]:
    """One for each score that the rubric gives. A single scale is about everything."""
    described = (" . ".join(levels.values()) for levels in rubric.descriptions)
    return list(map(_aspect_of, rubric.names, described)) or [Aspect.OTHER]


@lru_cache(maxsize=256)  # Cross-validation asks once for each fold.
def _aspect_of(name: str, descriptions: str) -> Aspect:
    """The descriptions decide only where the name does not, as with "Criterion B"."""
    found = set(_mentioned(name))
    if not found or _VAGUE.fullmatch(_plain(name)):
        mentioned = _mentioned(descriptions)
        least = _CLEAR_SHARE * len(mentioned)
        clear = {aspect for aspect in mentioned if mentioned.count(aspect) >= least}
        found = clear or set(mentioned) - {Aspect.CONVENTIONS} or found
        if Aspect.CONVENTIONS in mentioned and not clear:
            return Aspect.OTHER
    if Aspect.CONVENTIONS in found:
        return Aspect.OTHER if found & {Aspect.IDEAS, Aspect.ORGANISATION} else Aspect.CONVENTIONS
    in_order = Aspect.ORGANISATION, Aspect.IDEAS, Aspect.LANGUAGE
    return next((aspect for aspect in in_order if aspect in found), Aspect.OTHER)


def _mentioned(text: str) -> list[Aspect]:
    return [_PATTERNS[int(str(word.lastgroup)[1:])][0] for word in _ANY.finditer(_plain(text))]


def _plain(text: str) -> str:
    """Lower-case words, also from a column's name such as WordChoice or word_choice_2."""
    return " ".join(re.findall("[a-z]+", re.sub("(?<=[a-z]{2})(?=[A-Z])", " ", text).lower()))
