"""What an essay does well. Each remark says only what was found in it, and shows where."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, TypeVar

from aes_sdk.core.feedback.draft import Draft, listed
from aes_sdk.core.feedback.genre import Genre
from aes_sdk.core.text.spelling.lexicon import counts

Item = TypeVar("Item")

_SURE_PART = 0.8  # The least confidence of a part that a comment names.
_MAIN_PARTS = ("position", "evidence", "claim", "conclusion", "lead")


class _Move(NamedTuple):
    """Something that a writer does, and the phrases that show it."""

    key: str
    phrases: tuple[str, ...]
    before: int = 0  # The fewest characters of its sentence before the phrase, ...
    opens: bool = False  # ... or whether it must come first.
    needs: tuple[str, ...] = ("",)  # One of these must follow it.


def _phrases(listed: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in listed.split("/"))


_OTHER_VIEW = _Move(
    "other view",
    _phrases(
        "some people say / some people argue / some may say / some might say / some may argue /"
        "some might argue / some would argue / some people may say / some people might say /"
        "some people may argue / some people might argue / critics / opponents"
    ),
    opens=True,
)
_SOURCE = _Move(
    "source",
    _phrases(
        "according to the / author states / author says / article states / article says /"
        "text states / text says / passage states / passage says / story says / in paragraph"
    ),
)
_EXAMPLE = _Move("example", ("for example", "for instance"), opens=True)
_CONTRAST = _Move(
    "contrast", ("although", "even though", "on the other hand"), opens=True, needs=(",",)
)
_REASON = _Move("reason", ("because",), before=20)
_VIEW = _Move(
    "view",
    _phrases("i believe / in my opinion / i think / i agree / i disagree / i feel that"),
    opens=True,
    # "I think I took nine trips" is a guess, and no view.
    needs=(" should", " is ", " are ", " would ", " will ", " can ", " because ", " with "),
)
_MEANING = _Move("meaning", ("this shows", "this means", "this proves"), opens=True)
_SIGNPOST = _Move(
    "signpost",
    _phrases(
        "firstly / secondly / first of all / to begin with / one reason / another reason /"
        "one way / another way / another problem / lastly / in addition / in conclusion"
    ),
    opens=True,
)
_TIME = _Move(
    "time",
    _phrases("suddenly / the next day / finally / later / after / as soon as / one day"),
    opens=True,
)
# Within each group they take turns, so that a class hears different things.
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
_FEW_MISTAKES = 0.01  # For each word.
_LONG_WORD, _RARE, _VERY_RARE = 8, 12_000, 800  # Letters, and counts in the dictionary.
_CHOICE_WORDS = 3
_ENDINGS = ("s", "ed", "ing", "ly")  # A rare form of an everyday word is no choice word.
_SHORT_SENTENCE, _LONG_SENTENCE, _RUN_ON = 8, 22, 40


def strengths_of(draft: Draft) -> tuple[str, ...]:
    """One about its ideas and one about its language, as far as it has earned them."""
    ideas = chain(_parts(draft), _speech(draft), _moves(draft))
    first = next(ideas, None)
    second = next(_language(draft), None) or next(ideas, None)
    return tuple(filter(None, (first, second))) or (_a_start(draft),)


def _in_turn(draft: Draft, key: str, items: tuple[Item, ...]) -> tuple[Item, ...]:
    first = draft.pick(key, len(items))
    return items[first:] + items[:first]


def _parts(draft: Draft) -> Iterator[str]:
    sure = [part for part in draft.parts if part.confidence >= _SURE_PART]
    kinds = {part.kind for part in sure}
    if draft.genre is not Genre.ARGUMENT or not (draft.norms.expected or "position" in kinds):
        return
    answers = {"counterclaim", "rebuttal"} <= kinds
    for kind in ("rebuttal" if answers else "counterclaim", *_in_turn(draft, "parts", _MAIN_PARTS)):
        # A part that is a mere clause would be lost in its sentence, and a later sentence may not
        # show what the part does.
        fill = [
            draft.sentence_at(p.start) for p in sure if p.kind == kind and draft.fills_sentence(p)
        ]
        if quote := draft.example(fill):
            yield draft.say(kind, quote=quote)


def _speech(draft: Draft) -> Iterator[str]:
    if draft.genre is Genre.STORY:
        speaking = (draft.sentence_at(start) for start, _ in draft.places_of(_SPEAKING))
        spoken = (at for at in speaking if draft.essay.sentences[at].count('"') >= 2)
        if quote := draft.example(spoken, speech=True):
            yield draft.say("speech", quote=quote)


def _moves(draft: Draft) -> Iterator[str]:
    """Where a move stands only in sentences with mistakes, its phrase alone is quoted."""
    unshown = []
    for group in _MOVES[draft.genre]:
        for move in _in_turn(draft, "moves", group):
            places = list(_places(draft, move))
            if quote := draft.example(at for at, _, _ in places):
                yield draft.say(move.key, quote=quote)
            else:
                unshown += [(move, place) for place in places[:1]]
    for move, (_, start, end) in unshown[:1]:
        yield draft.say(f"{move.key}, unshown", phrase=draft.quote(start, end))


def _places(draft: Draft, move: _Move) -> Iterator[tuple[int, int, int]]:
    for start, end in draft.places_of(move.phrases):
        sentence = draft.sentence_at(start)
        first, last = draft.range_of(sentence)
        stands_right = start == first if move.opens else start - first >= move.before
        is_denied = draft.essay.text.endswith(("just ", "not "), first, start)
        rest = draft.essay.text[end:last]
        leads_on = len(rest) >= _LEAST_AFTER and any(own in rest for own in move.needs)
        if stands_right and leads_on and not is_denied:
            yield sentence, start, end


def _language(draft: Draft) -> Iterator[str]:
    length = len(draft.essay.words)
    if length >= _WORDS_TO_JUDGE and len(draft.mistakes) <= _FEW_MISTAKES * length:
        for remark in _in_turn(draft, "language", (_word_choice, _variety, _spelling)):
            yield from remark(draft)


def _word_choice(draft: Draft) -> Iterator[str]:
    if not draft.is_above_usual("long_vocabulary_share"):
        return
    known, norms, chosen = counts(), draft.norms, []
    # A word that is used once, and that the class does not share, is the student's own choice.
    rare = [
        word
        for word, uses in draft.counts.items()
        if uses == 1 and len(word) >= _LONG_WORD and _VERY_RARE < known.get(word, 0) < _RARE
    ]
    for start, end in draft.places_of(sorted(rare, key=known.__getitem__)):
        word = draft.essay.text[start:end]
        if (
            word.islower()
            and all(known.get(word.removesuffix(ending), 0) < _RARE for ending in _ENDINGS)
            and draft.is_clean(draft.sentence_at(start))
            and not norms.is_shared(word)
        ):
            chosen.append(draft.quote(start, end))
        if len(chosen) == _CHOICE_WORDS:
            yield draft.say("word choice", words=listed(chosen))
            return


def _variety(draft: Draft) -> Iterator[str]:
    sizes = draft.sizes
    if max(sizes) <= _RUN_ON and sum(size >= _LONG_SENTENCE for size in sizes) >= 2:
        after_long = (at for at in range(1, len(sizes)) if sizes[at - 1] >= _LONG_SENTENCE)
        if quote := draft.example(at for at in after_long if sizes[at] <= _SHORT_SENTENCE):
            yield draft.say("variety", quote=quote)


def _spelling(draft: Draft) -> Iterator[str]:
    # A dictionary misses "there" for "their", so a reader must agree.
    is_doubtful = draft.doubts or draft.is_above_usual("spelling")
    if draft.parts and not (draft.mistakes or is_doubtful):
        yield draft.say("careful spelling")


def _a_start(draft: Draft) -> str:
    """What can be said of any essay."""
    quote = draft.example(range(len(draft.sizes)))
    return draft.say("a sentence", quote=quote) if quote else draft.say("a start")
