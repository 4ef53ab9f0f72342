"""What an essay does well. Each remark says only what was found in it, and shows where."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, TypeVar

from aes_sdk.core.feedback.analysis import Analysis, listed
from aes_sdk.core.feedback.norms import Genre
from aes_sdk.core.text.spelling import counts

Item = TypeVar("Item")

_SURE_PART = 0.8  # The least confidence of a part that a comment names.
_MAIN_PARTS = ("position", "evidence", "claim", "conclusion", "lead")


class _Move(NamedTuple):
    """A rhetorical move, and the phrases that signal it."""

    key: str
    phrases: str  # Separated by commas.
    offset: int | None = None  # The fewest characters before the phrase. None: it must come first.
    needs: tuple[str, ...] = ("",)  # One of these must follow it.


_OTHER_VIEW = _Move(
    "other view",
    "some people say, some people argue, some may say, some might say, some may argue, "
    "some might argue, some would argue, some people may say, some people might say, "
    "some people may argue, some people might argue, critics, opponents",
)
_SOURCE = _Move(
    "source",
    "according to the, author states, author says, article states, article says, text states, "
    "text says, passage states, passage says, story says, in paragraph",
    offset=0,
)
_EXAMPLE = _Move("example", "for example, for instance")
_CONTRAST = _Move("contrast", "although, even though, on the other hand", needs=(",",))
_REASON = _Move("reason", "because", offset=20)
_VIEW = _Move(
    "view",
    "i believe, in my opinion, i think, i agree, i disagree, i feel that",
    # "I think I took nine trips" is a guess, and no view.
    needs=(" should", " is ", " are ", " would ", " will ", " can ", " because ", " with "),
)
_MEANING = _Move("meaning", "this shows, this means, this proves")
_SIGNPOST = _Move(
    "signpost",
    "firstly, secondly, first of all, to begin with, one reason, another reason, one way, "
    "another way, another problem, lastly, in addition, in conclusion",
)
_TIME = _Move("time", "suddenly, the next day, finally, later, after, as soon as, one day")
# The groups are tried in order. Each is rotated by essay, so that a class hears different things.
_MOVES = {
    Genre.ARGUMENT: (
        (_OTHER_VIEW,),
        (_SOURCE, _EXAMPLE, _CONTRAST, _MEANING),
        (_REASON, _VIEW, _SIGNPOST),
    ),
    Genre.STORY: ((_TIME,), (_REASON,)),
    Genre.OTHER: ((_SOURCE, _EXAMPLE, _MEANING), (_REASON, _CONTRAST, _SIGNPOST, _VIEW)),
}
_LEAST_AFTER = 20  # Characters. A phrase with less after it leads nowhere.
_SPEAKING = ("said", "asked", "yelled", "whispered", "replied", "shouted")
_WORDS_TO_JUDGE = 80
_FEW_MISTAKES = 0.01  # Mistakes per word.
_LONG_WORD, _RARE, _VERY_RARE = 8, 12_000, 800  # Letters, and counts in the dictionary.
_CHOICE_WORDS = 3
_ENDINGS = ("s", "ed", "ing", "ly")  # A rare form of an everyday word is no choice word.
_SHORT_SENTENCE, _LONG_SENTENCE, _RUN_ON = 8, 22, 40


def strengths_of(analysis: Analysis) -> tuple[str, ...]:
    """Up to two remarks: one about the ideas and one about the language, if they are earned."""
    ideas = chain(_parts(analysis), _speech(analysis), _moves(analysis))
    first = next(ideas, None)
    second = next(_language(analysis), None) or next(ideas, None)
    return tuple(filter(None, (first, second))) or (_a_start(analysis),)


def _rotated(analysis: Analysis, key: str, items: tuple[Item, ...]) -> tuple[Item, ...]:
    first = analysis.pick(key, len(items))
    return items[first:] + items[:first]


def _parts(analysis: Analysis) -> Iterator[str]:
    sure = [part for part in analysis.parts if part.confidence >= _SURE_PART]
    kinds = {part.kind for part in sure}
    if analysis.genre is not Genre.ARGUMENT or not (analysis.norms.expected or "position" in kinds):
        return
    answers = {"counterclaim", "rebuttal"} <= kinds
    for kind in (
        "rebuttal" if answers else "counterclaim",
        *_rotated(analysis, "parts", _MAIN_PARTS),
    ):
        # A part that is a mere clause would be lost in its sentence, and a later sentence may not
        # show what the part does.
        full = [p for p in sure if p.kind == kind and analysis.fills_sentence(p.start, p.end)]
        if quote := analysis.example(analysis.sentence_at(part.start) for part in full):
            yield analysis.say(kind, quote=quote)


def _speech(analysis: Analysis) -> Iterator[str]:
    if analysis.genre is Genre.STORY:
        speaking = (analysis.sentence_at(start) for start, _ in analysis.places_of(_SPEAKING))
        spoken = (index for index in speaking if analysis.essay.sentences[index].count('"') >= 2)
        if quote := analysis.example(spoken, speech=True):
            yield analysis.say("speech", quote=quote)


def _moves(analysis: Analysis) -> Iterator[str]:
    """Praise rhetorical moves. If each sentence with one has mistakes, quote only its phrase."""
    unshown = []
    for group in _MOVES[analysis.genre]:
        for move in _rotated(analysis, "moves", group):
            places = list(_places(analysis, move))
            if quote := analysis.example(index for index, _, _ in places):
                yield analysis.say(move.key, quote=quote)
            else:
                unshown += [(move, place) for place in places[:1]]
    for move, (_, start, end) in unshown[:1]:
        yield analysis.say(f"{move.key}, unshown", phrase=analysis.quote(start, end))


def _places(analysis: Analysis, move: _Move) -> Iterator[tuple[int, int, int]]:
    for start, end in analysis.places_of(move.phrases.split(", ")):
        sentence = analysis.sentence_at(start)
        first, last = analysis.range_of(sentence)
        stands_right = start == first if move.offset is None else start - first >= move.offset
        is_denied = analysis.essay.text.endswith(("just ", "not "), first, start)
        rest = analysis.essay.text[end:last]
        leads_on = len(rest) >= _LEAST_AFTER and any(word in rest for word in move.needs)
        if stands_right and leads_on and not is_denied:
            yield sentence, start, end


def _language(analysis: Analysis) -> Iterator[str]:
    length = len(analysis.essay.words)
    if length >= _WORDS_TO_JUDGE and len(analysis.mistakes) <= _FEW_MISTAKES * length:
        for remark in _rotated(analysis, "language", (_word_choice, _variety, _spelling)):
            yield from remark(analysis)


def _word_choice(analysis: Analysis) -> Iterator[str]:
    if not analysis.is_above_usual("long_vocabulary_share"):
        return
    known, norms, chosen = counts(), analysis.norms, []
    # A word that is used once, and that the class does not share, is the student's choice.
    rare = [
        word
        for word, uses in analysis.counts.items()
        if uses == 1 and len(word) >= _LONG_WORD and _VERY_RARE < known.get(word, 0) < _RARE
    ]
    for start, end in analysis.places_of(sorted(rare, key=known.__getitem__)):
        word = analysis.essay.text[start:end]
        if (
            word.islower()
            and all(known.get(word.removesuffix(ending), 0) < _RARE for ending in _ENDINGS)
            and analysis.is_clean(analysis.sentence_at(start))
            and not norms.is_shared(word)
        ):
            chosen.append(analysis.quote(start, end))
        if len(chosen) == _CHOICE_WORDS:
            yield analysis.say("word choice", words=listed(chosen))
            return


def _variety(analysis: Analysis) -> Iterator[str]:
    sizes = analysis.sizes
    if max(sizes) <= _RUN_ON and sum(size >= _LONG_SENTENCE for size in sizes) >= 2:
        after_long = (index for index in range(1, len(sizes)) if sizes[index - 1] >= _LONG_SENTENCE)
        if quote := analysis.example(
            index for index in after_long if sizes[index] <= _SHORT_SENTENCE
        ):
            yield analysis.say("variety", quote=quote)


def _spelling(analysis: Analysis) -> Iterator[str]:
    # A dictionary misses "there" for "their", so the model must agree.
    is_doubtful = analysis.suspected or analysis.is_above_usual("spelling")
    if analysis.parts and not (analysis.mistakes or is_doubtful):
        yield analysis.say("careful spelling")


def _a_start(analysis: Analysis) -> str:
    """A fallback remark that is true of any essay."""
    quote = analysis.example(range(len(analysis.sizes)))
    return analysis.say("a sentence", quote=quote) if quote else analysis.say("a start")
