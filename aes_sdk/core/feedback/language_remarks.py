"""What can be said of the language, in any kind of writing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.mistake_explanations import MEANINGS
from aes_sdk.core.feedback.mistake_types import Mistake
from aes_sdk.core.feedback.sentences import RUN_ON, closed, listed, quoted
from aes_sdk.core.feedback.types import Feedback, Remark
from aes_sdk.core.text.spelling import dictionary
from aes_sdk.core.text.words import FUNCTION_WORDS

# These have nothing to teach, or a correction that needs other words to change too.
_UNTAUGHT = ("wording", "punctuation", "pronoun", "informal")
# These count half: they seldom hide the meaning, or one alone may be a matter of choice.
_SLIGHT = ("comma", "extra_comma", "capital", "spacing", "word_break", "tense", "article")
_MOST_SPELLINGS, _MOST_TRIED = 3, 20
_FEWEST_AROUND = 4  # Words that show where a mistake is.
_REACH = 200  # Characters on each side of a mistake.
_WORD = r"""(?:Mrs?\.|Dr\.|[^\s.,;:!?"“”]+)"""
_BEFORE = re.compile(rf"(?:(?<!\S){_WORD}[^\S\n]+){{0,8}}\S*\Z")
_AFTER = re.compile(rf"{_WORD}?(?:[^\S\n]+(?!(?:and|but|because|so)\s){_WORD}){{0,7}}")
_LOOSE_END = re.compile(rf"(?<=\w)(?: +(?:{'|'.join(sorted(FUNCTION_WORDS))}))+\Z")
_STOP = re.compile(r"[a-z][.!?]")
_JOINS = re.compile(r"\b(?:and|but|so|because|then)\b")
_OPENING_WORDS = 16


def correction(feedback: Feedback) -> Remark | None:
    """The most frequent kind of mistake, with the student's own example and the rule."""
    by_rule = defaultdict(list)
    for mistake in feedback.mistakes:
        by_rule[mistake.rule].append(mistake)
    weights = {rule: len(some) / (1 + (rule in _SLIGHT)) for rule, some in by_rule.items()}
    for rule in sorted(weights, key=lambda rule: -weights[rule]):
        # "The students books" may be one student's or many students'.
        sure = [m for m in by_rule[rule] if m.suggestion and m.sure and m.suggestion[-2:] != "s'"]
        if rule == "capital":  # A symbol such as "cwnd" keeps its case.
            sure = [m for m in sure if feedback.text[m.start : m.end].lower() in dictionary()]
        if rule == "confused_words":  # Only for the usual pairs is the other word all but certain.
            sure = [m for m in sure if str(m.suggestion).lower() in MEANINGS]
        if rule == "spelling" and not sure:
            whole = [m for m in by_rule[rule] if not feedback.text[m.end : m.end + 1].isalpha()]
            written = dict.fromkeys(feedback.text[m.start : m.end] for m in whole)
            odd = [
                word
                for word in written
                if re.fullmatch("[a-z]{5,}", word) and word not in dictionary()
            ]
            shown = [quoted(word) for word in odd if word.title() not in feedback.text]  # A name.
            if len(shown) > 1:
                return Remark(
                    "conventions", f"Check the spelling of {listed(shown[:_MOST_SPELLINGS])}."
                )
        if not sure or rule in _UNTAUGHT or weights[rule] < 1:
            continue
        # A real word may be right elsewhere in the essay, so it is shown in its place.
        unknown = [m for m in sure if feedback.text[m.start : m.end].lower() not in dictionary()]
        if rule == "spelling" and unknown:
            changes = Counter(correcting(feedback.text, mistake) for mistake in unknown)
            shown = [change for change, _ in changes.most_common(_MOST_SPELLINGS)]
            is_all = len(by_rule[rule]) <= sum(changes[change] for change in shown) + 1
            more = "" if is_all else " Then look for more words to correct."
            return Remark("conventions", f"Check your spelling: change {listed(shown)}.{more}")
        place, mistake = _clearest(feedback, sure[:_MOST_TRIED])
        if " " not in place or "@" in place:  # A piece of a web address, or a name was removed.
            continue
        how = f"change {closed(correcting(feedback.text, mistake))} {mistake.explanation}"
        if rule == "comma":
            word = quoted(as_shown(feedback.text, mistake)[0].split()[0])
            how = f"put a comma after {word}, to show where that part of the sentence ends."
        if rule == "run_on":
            ahead = re.findall(r"[^\s.,;:!?]+", feedback.text[mistake.start :][:_REACH])
            if len(ahead) < 2 or not str(mistake.suggestion).startswith(ahead[0]):
                continue  # Only a stop is missing.
            last, first = quoted(ahead[0]), quoted(" ".join(ahead[1:3]))
            how = f"two sentences run together. End one at {last}, and start the next at {first}."
        more = " Then look for the same kind of mistake elsewhere." if len(sure) > 1 else ""
        return Remark("conventions", f"In {place}, {how}{more}")
    return None


def as_shown(text: str, mistake: Mistake) -> tuple[str, str | None]:
    """What was written, and its correction. A stop or a comma comes with the word before it."""
    written, lead = text[mistake.start : mistake.end], ""
    if not written[:1].isalnum():
        lead = re.split(r"\s", text[max(mistake.start - _REACH, 0) : mistake.start])[-1]
    return lead + written, mistake.suggestion and lead + mistake.suggestion


def correcting(text: str, mistake: Mistake) -> str:
    """What to change to what, both in quotation marks."""
    written, suggestion = as_shown(text, mistake)
    return f"{quoted(written)} to {quoted(suggestion or '')}"


def _clearest(feedback: Feedback, mistakes: list[Mistake]) -> tuple[str, Mistake]:
    """The mistake with the fewest others near it, and a quotation of the words around it."""
    text, ranked = feedback.text, []
    for mistake in mistakes:
        before = _BEFORE.search(text, max(mistake.start - _REACH, 0), mistake.start)
        after = _AFTER.match(text, mistake.end, mistake.end + _REACH)
        assert before and after
        start, end = before.start(), after.end()
        if re.match(r" +\w", text[end : end + 3]):  # It breaks off, but not after "the" or "to".
            end = mistake.end + len(_LOOSE_END.sub("", after[0]))
        place = text[start:end].strip().rstrip(",;:")
        uses = place.split().count(text[mistake.start : mistake.end])
        others = sum(start <= other.start < end for other in feedback.mistakes)
        rank = uses > 1, len(place.split()) < _FEWEST_AROUND, others + place.count("@")
        ranked.append((rank, len(place), quoted(place), mistake))
    return min(ranked, key=lambda each: each[:2])[2:]


def long_sentence(essay: Analysis) -> Iterator[Remark]:
    """The longest sentence, if it runs on."""
    for sentence in sorted(essay.sentences, key=lambda each: -len(each.words)):
        is_built = any(sign in sentence.plain for sign in '";:') or not sentence.counts
        is_built |= bool(_STOP.search(sentence.plain[:-2]))
        size = len(sentence.text.split())
        if size >= RUN_ON and len(_JOINS.findall(sentence.plain)) >= 2 and not is_built:
            text = (
                f"The sentence that begins {quoted(sentence.text, _OPENING_WORDS)} is very long. "
                "Read it aloud, and end a sentence wherever one idea is complete."
            )
            yield Remark("sentences", text)
            break
