"""Next steps: one for the ideas, and one for the language. None tells a student to write more."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest

from aes_sdk.core.feedback.analysis import OPENING_WORDS, Analysis, Quoter, listed, quoted
from aes_sdk.core.feedback.norms import Genre
from aes_sdk.core.feedback.types import Mistake
from aes_sdk.core.text.spelling import correction, dictionary

# A part is missing if no span of it was found, and its signal is below this. The most needed
# comes first. `benchmarks.parts` measures how often that is right. Of the other parts, the
# models are never sure enough.
MISSING_BELOW = {"counterclaim": 0.12, "lead": 0.25}
_MOST_SHOWN = 3
_CERTAIN = 0.98  # A comment tells the student to change it, so it needs more than a suggestion.
_RUN_ON = 45  # Words.
_JOINING = (" and ", " but ", " so ", " because ", " then ")
_SAME_OPENINGS, _SAME_OPENING_SHARE = 4, 0.3
_VAGUE = ("good", "bad", "things", "stuff", "really", "very", "nice")
_VAGUE_USES, _VAGUE_SHARE = 4, 0.01
_CHOPPY, _CHOPPY_RUN = 7, 3  # Words, and sentences in a row.
_LIKELY_CLAIM = 0.55  # The advice only asks a question of it, so it need not be sure.
_PLAIN_POINT = range(7, 26)  # Words.
_REASONS = "one reason, another reason, first reason, second reason, one way, another way"


def idea_step(analysis: Analysis) -> str:
    """Advise on a missing part that better essays have, a repeat, or a point to develop."""
    found = {part.kind for part in analysis.parts}
    wanted = analysis.norms.expected - found if analysis.genre is Genre.ARGUMENT else ()
    for kind, below in MISSING_BELOW.items():
        if kind in wanted and analysis.measures[kind] < below:
            return analysis.say(f"no {kind}")
    if repeats := analysis.essay.repeats:
        prose = analysis.essay.prose
        start, end = prose.in_document(*max(repeats, key=lambda repeat: repeat[1] - repeat[0]))
        return analysis.say("repeat", quote=quoted(prose.document[start:end]))
    key = f"deepen {analysis.genre.name.lower()}"
    for sentence in _points(analysis):
        return analysis.say(key, quote=analysis.point_at(sentence))
    return analysis.say(f"{key}, unshown")


def language_step(analysis: Analysis) -> str | None:
    """Advise on the commonest kind of mistake, or else on a habit of style."""
    count, sizes = len(_commonest(analysis.mistakes)), analysis.sizes
    run_ons = [i for i, size in enumerate(sizes) if size >= _RUN_ON and _runs_on(analysis, i)]
    # One sentence that runs on costs a reader as much as several slips.
    if run_ons and _MOST_SHOWN * len(run_ons) >= count:
        longest = max(run_ons, key=sizes.__getitem__)
        return analysis.say("run-on", quote=analysis.point_at(longest, OPENING_WORDS))
    if count < 2 and (habit := next(_habits(analysis), None)):
        return habit
    return correction_step(analysis)


def correction_step(quoter: Quoter) -> str | None:
    """Show mistakes of the commonest kind. Those with a sure correction teach most."""
    if not (mistakes := _commonest(quoter.mistakes)):
        return None
    text, kind = quoter.essay.text, mistakes[0].kind
    first_of = {text[mistake.start : mistake.end]: mistake for mistake in reversed(mistakes)}
    uses = Counter(text[mistake.start : mistake.end] for mistake in mistakes)
    distinct = {written: first_of[written] for written, _ in uses.most_common()}
    if kind == "spelling":
        # A real word may be right elsewhere in the essay, so it is shown with its context below.
        unknown = [written for written in distinct if written.lower() not in dictionary()]
        certain = (
            _change(quoter, distinct[written])
            for written in unknown
            if distinct[written].suggestion and correction(written.lower(), quoter.counts, _CERTAIN)
        )
        if changes := list(islice(certain, _MOST_SHOWN)):
            return quoter.say("spelling", changes=listed(changes))
        if shown := [distinct[written] for written in unknown[:_MOST_SHOWN]]:
            words = [quoter.quote(mistake.start, mistake.end) for mistake in shown]
            return quoter.say("spelling, unsure", words=listed(words))
        kind = "wrong word"
    written, mistake = min(distinct.items(), key=lambda item: not item[1].suggestion)
    place = _in_context(quoter, mistake)
    if not mistake.suggestion:
        return quoter.say(f"{kind}, unsure", quote=place)
    if mistake.suggestion.lower() == written.lower():
        kind = "capitals"
    elif mistake.suggestion.replace("'", "").lower() == written.replace("'", "").lower():
        kind = "apostrophes"
    return quoter.say(kind, quote=place, changes=_change(quoter, mistake))


def _commonest(mistakes: Sequence[Mistake]) -> list[Mistake]:
    kinds = Counter(mistake.kind for mistake in mistakes)
    commonest = max(kinds, key=kinds.__getitem__, default=None)
    return [mistake for mistake in mistakes if mistake.kind == commonest]


def _points(analysis: Analysis) -> Iterator[int]:
    """Sentences that make a point which a detail could back up."""
    if analysis.genre is Genre.STORY:
        return
    sentences = analysis.essay.sentences
    if analysis.genre is Genre.ARGUMENT and analysis.parts:
        starts = _claims(analysis)
    else:
        starts = [start for start, _ in analysis.places_of(_REASONS.split(", "))]
    for index in map(analysis.sentence_at, starts):
        shows = any('"' in text or "example" in text for text in sentences[index : index + 2])
        is_free = index not in analysis.quoted_sentences and analysis.sizes[index] in _PLAIN_POINT
        is_question = sentences[index].endswith("?")
        if is_free and not (shows or is_question) and analysis.is_unbroken(index):
            yield index


def _claims(analysis: Analysis) -> list[int]:
    """Where the claims that fill a sentence begin. Those with the least evidence come first."""
    support = {}
    for part, after in zip_longest(analysis.parts, analysis.parts[1:]):
        is_claim = part.kind == "claim" and part.confidence >= _LIKELY_CLAIM
        if is_claim and analysis.fills_sentence(part.start, part.end):
            is_backed = after is not None and after.kind == "evidence"
            support[part.start] = after.end - after.start if is_backed else 0
    return sorted(support, key=support.__getitem__)


def _runs_on(analysis: Analysis, sentence: int) -> bool:
    text = analysis.essay.sentences[sentence]
    is_built = any(sign in text for sign in '";:')
    return not is_built and sum(map(text.count, _JOINING)) >= 2 and analysis.is_unbroken(sentence)


def _change(quoter: Quoter, mistake: Mistake) -> str:
    return f"{quoter.quote(mistake.start, mistake.end)} to {quoted(mistake.suggestion or '')}"


def _in_context(quoter: Quoter, mistake: Mistake) -> str:
    """The mistake with a few words of its sentence on each side."""
    text = quoter.essay.text
    first, last = quoter.range_of(quoter.sentence_at(mistake.start))
    before = " ".join(text[first : mistake.start].rsplit(" ", 4)[-4:]).lstrip(".,;:!? ")
    after = " ".join(text[mistake.end : last].split(" ", 4)[:4]).rstrip(".,;:!?")
    return quoter.quote(mistake.start - len(before), mistake.end + len(after))


def _habits(analysis: Analysis) -> Iterator[str]:
    sentences, sizes = analysis.essay.sentences, analysis.sizes
    openings = Counter(sentence.lstrip().partition(" ")[0].rstrip(",") for sentence in sentences)
    word, uses = openings.most_common(1)[0]
    is_habit = uses >= max(_SAME_OPENINGS, _SAME_OPENING_SHARE * len(sentences))
    if is_habit and word.isalpha() and word != "The":
        yield analysis.say("openings", word=quoted(word), count=uses)
    word = max(_VAGUE, key=analysis.counts.__getitem__)
    is_habit = analysis.counts[word] >= max(_VAGUE_USES, _VAGUE_SHARE * len(analysis.essay.words))
    if is_habit and word not in analysis.norms.given_words:
        yield analysis.say("vague word", word=quoted(word), count=analysis.counts[word])
    if analysis.genre is Genre.STORY:  # There, short sentences may be meant.
        return
    for index in range(len(sizes) - _CHOPPY_RUN + 1):
        run = range(index, index + _CHOPPY_RUN)
        if all(3 <= sizes[i] <= _CHOPPY and sentences[i].endswith(".") for i in run):
            yield analysis.say("choppy", quote=analysis.point_at(index))
