"""What to do next: one step for the ideas, and one for the language. None is to write more."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest

from aes_sdk.core.feedback.draft import OPENING_WORDS, Draft, listed, quoted
from aes_sdk.core.feedback.genre import Genre
from aes_sdk.core.feedback.mistakes import Mistake
from aes_sdk.core.text.spelling import correction, dictionary

# A part is missing if no span of it was found, and its signal is below this. The most needed
# comes first. `benchmarks.parts` measures how often that is right. Of the other parts, the
# models are never sure enough.
MISSING_BELOW = {"counterclaim": 0.12, "lead": 0.25}
_MOST_SHOWN = 3
_CERTAIN = 0.98  # A comment orders a change, where a mark only suggests it.
_RUN_ON = 45  # Words.
_JOINING = (" and ", " but ", " so ", " because ", " then ")
_SAME_OPENINGS, _SAME_OPENING_SHARE = 4, 0.3
_VAGUE = ("good", "bad", "things", "stuff", "really", "very", "nice")
_VAGUE_USES, _VAGUE_SHARE = 4, 0.01
_CHOPPY, _CHOPPY_RUN = 7, 3  # Words, and sentences in a row.
_LIKELY_CLAIM = 0.55  # The advice only asks a question of it, so it need not be sure.
_PLAIN_POINT = range(7, 26)  # Words.
_REASONS = (
    "one reason",
    "another reason",
    "first reason",
    "second reason",
    "one way",
    "another way",
)


def idea_step(draft: Draft) -> str:
    """A part that it surely lacks, a repeat, or else a point to take further."""
    if kind := missing_part(draft):
        return draft.say(f"no {kind}")
    if repeats := draft.essay.repeats:
        prose = draft.essay.prose
        start, end = prose.in_document(*max(repeats, key=lambda own: own[1] - own[0]))
        return draft.say("repeat", quote=quoted(prose.document[start:end]))
    key = f"deepen {draft.genre.name.lower()}"
    point = next(_points(draft), None)
    return (
        draft.say(f"{key}, unshown")
        if point is None
        else draft.say(key, quote=draft.point_at(point))
    )


def language_step(draft: Draft) -> str | None:
    """Its commonest fault, or else a habit."""
    by_kind: dict[str, list[Mistake]] = {}
    for mistake in draft.mistakes:
        by_kind.setdefault(mistake.kind, []).append(mistake)
    commonest = max(by_kind.values(), key=len, default=[])
    run_ons = [at for at, size in enumerate(draft.sizes) if size >= _RUN_ON and _runs_on(draft, at)]
    # One sentence that runs on costs a reader as much as several slips.
    if run_ons and _MOST_SHOWN * len(run_ons) >= len(commonest):
        longest = max(run_ons, key=draft.sizes.__getitem__)
        return draft.say("run-on", quote=draft.point_at(longest, OPENING_WORDS))
    if len(commonest) < 2 and (habit := next(_habits(draft), None)):
        return habit
    return _corrections(draft, commonest) if commonest else None


def missing_part(draft: Draft) -> str | None:
    """The most needed part that the prompt's better essays have, and this one surely has not."""
    if draft.genre is not Genre.ARGUMENT:
        return None
    found = {part.kind for part in draft.parts}
    for kind, below in MISSING_BELOW.items():
        is_wanted = kind in draft.norms.expected and kind not in found
        if is_wanted and (signal := draft.measure(kind)) is not None and signal < below:
            return kind
    return None


def _points(draft: Draft) -> Iterator[int]:
    """Sentences that make a point which a detail could back up."""
    if draft.genre is Genre.STORY:
        return
    sentences = draft.essay.sentences
    if draft.genre is Genre.ARGUMENT and draft.parts:
        starts = _claims(draft)
    else:
        starts = [start for start, _ in draft.places_of(_REASONS)]
    for at in map(draft.sentence_at, starts):
        shows = any('"' in own or "example" in own for own in sentences[at : at + 2])
        is_free = not draft.is_quoted(at) and draft.sizes[at] in _PLAIN_POINT
        is_question = sentences[at].endswith("?")
        if is_free and not (shows or is_question) and draft.is_unbroken(at):
            yield at


def _claims(draft: Draft) -> list[int]:
    """Where the claims that fill a sentence begin. Those with the least evidence come first."""
    support = {}
    for part, after in zip_longest(draft.parts, draft.parts[1:]):
        if part.kind == "claim" and part.confidence >= _LIKELY_CLAIM and draft.fills_sentence(part):
            is_backed = after is not None and after.kind == "evidence"
            support[part.start] = after.end - after.start if is_backed else 0
    return sorted(support, key=support.__getitem__)


def _runs_on(draft: Draft, sentence: int) -> bool:
    text = draft.essay.sentences[sentence]
    is_built = any(mark in text for mark in '";:')
    return not is_built and sum(map(text.count, _JOINING)) >= 2 and draft.is_unbroken(sentence)


def _corrections(draft: Draft, mistakes: list[Mistake]) -> str:
    """The mistakes are of one kind. Those with a sure correction teach most."""
    text, kind = draft.essay.text, mistakes[0].kind
    first_of = {text[own.start : own.end]: own for own in reversed(mistakes)}
    uses = Counter(text[own.start : own.end] for own in mistakes)
    distinct = [first_of[written] for written, _ in uses.most_common()]
    if kind == "spelling":
        # A real word may be right elsewhere in the essay, so it needs its place.
        wrong = [own for own in distinct if text[own.start : own.end].lower() not in dictionary()]
        certain = (own for own in wrong if own.suggestion and _is_certain(draft, own))
        if changes := [_change(draft, own) for own in islice(certain, _MOST_SHOWN)]:
            return draft.say("spelling", changes=listed(changes))
        if words := [draft.quote(own.start, own.end) for own in wrong[:_MOST_SHOWN]]:
            return draft.say("spelling, unsure", words=listed(words))
        kind = "wrong word"
    mistake = next((own for own in distinct if own.suggestion), distinct[0])
    written, place = text[mistake.start : mistake.end], _around(draft, mistake)
    if not mistake.suggestion:
        return draft.say(f"{kind}, unsure", quote=place)
    if mistake.suggestion.lower() == written.lower():
        kind = "capitals"
    elif mistake.suggestion.replace("'", "").lower() == written.replace("'", "").lower():
        kind = "apostrophes"
    return draft.say(kind, quote=place, changes=_change(draft, mistake))


def _is_certain(draft: Draft, misspelling: Mistake) -> bool:
    written = draft.essay.text[misspelling.start : misspelling.end]
    return correction(written.lower(), draft.counts, _CERTAIN) is not None


def _change(draft: Draft, mistake: Mistake) -> str:
    return f"{draft.quote(mistake.start, mistake.end)} to {quoted(mistake.suggestion or '')}"


def _around(draft: Draft, mistake: Mistake) -> str:
    """The mistake with a few words of its sentence on each side."""
    text = draft.essay.text
    first, last = draft.range_of(draft.sentence_at(mistake.start))
    before = " ".join(text[first : mistake.start].rsplit(" ", 4)[-4:]).lstrip(".,;:!? ")
    after = " ".join(text[mistake.end : last].split(" ", 4)[:4]).rstrip(".,;:!?")
    return draft.quote(mistake.start - len(before), mistake.end + len(after))


def _habits(draft: Draft) -> Iterator[str]:
    sentences, sizes = draft.essay.sentences, draft.sizes
    openings = Counter(sentence.lstrip().partition(" ")[0].rstrip(",") for sentence in sentences)
    word, uses = openings.most_common(1)[0]
    is_habit = uses >= max(_SAME_OPENINGS, _SAME_OPENING_SHARE * len(sentences))
    if is_habit and word.isalpha() and word != "The":
        yield draft.say("openings", word=quoted(word), count=uses)
    word = max(_VAGUE, key=draft.counts.__getitem__)
    is_habit = draft.counts[word] >= max(_VAGUE_USES, _VAGUE_SHARE * len(draft.essay.words))
    if is_habit and word not in draft.norms.given_words:
        yield draft.say("vague word", word=quoted(word), count=draft.counts[word])
    if draft.genre is Genre.STORY:  # There, short sentences may be meant.
        return
    for at in range(len(sizes) - _CHOPPY_RUN + 1):
        run = range(at, at + _CHOPPY_RUN)
        if all(3 <= sizes[own] <= _CHOPPY and sentences[own].endswith(".") for own in run):
            yield draft.say("choppy", quote=draft.point_at(at))
