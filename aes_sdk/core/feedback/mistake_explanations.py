"""Explains a mistake more exactly than its rule does, where its correction shows how."""

from aes_sdk.core.feedback.mistake_types import RULES, Mistake

# Words that are written for one another, each with what is said of it.
MEANINGS = {
    "their": "means “belonging to them”",
    "there": "points to a place or starts “there is”",
    "they're": "is short for “they are”",
    "your": "means “belonging to you”",
    "you're": "is short for “you are”",
    "its": "means “belonging to it”",
    "it's": "is short for “it is” or “it has”",
    "whose": "says who owns something",
    "who's": "is short for “who is” or “who has”",
    "to": "shows direction or goes before a verb",
    "too": "means “also” or “more than enough”",
    "two": "is the number",
    "than": "compares",
    "then": "is about time or what follows",
    "lose": "is the opposite of “win”, “find” or “keep”",
    "loose": "means “not tight”",
    "affect": "means “to change something”",
    "affects": "means “changes something”",
    "effect": "is usually a result",
    "effects": "are usually results",
    "where": "is about a place",
    "were": "is the past of “are”",
    "we're": "is short for “we are”",
    "accept": "means “to take or agree to”",
    "except": "means “but not”",
    "advice": "is what you give",
    "advise": "is what you do",
    "whether": "means “if”",
    "weather": "is sun, wind and rain",
    "quite": "means “fairly”",
    "quiet": "means “not loud”",
}
_OWNER = "To show who owns something, formal written English uses an apostrophe with the “s”."
_CONTRACTION = "An apostrophe stands in the place of the letters that are left out."


def explained(
    rule: str, text: str, start: int, end: int, suggestion: str | None, sure: bool = True
) -> Mistake:
    """The mistake at `text[start:end]`."""
    exact = _explanation(rule, text[start:end], suggestion) if suggestion else ""
    return Mistake(RULES[rule].kind, start, end, suggestion, rule, exact, sure and bool(suggestion))


def _explanation(rule: str, written: str, right: str) -> str:
    """Empty, where the rule's own will do."""
    old, new = written.lower(), right.lower()
    match rule:
        case "confused_words" if old in MEANINGS and new in MEANINGS:
            return f"“{new.capitalize()}” {MEANINGS[new]}, but “{old}” {MEANINGS[old]}."
        case "confused_words" if new == "have":
            return "It can sound like “of”, but the word after “could” or “should” is “have”."
        case "confused_words":
            return f"“{old.capitalize()}” and “{new}” look or sound alike, but are different words."
        case "word_break":
            form = (
                "with a hyphen" if "-" in new else "as two words" if " " in new else "as one word"
            )
            return f"Here this is written {form}."
        case "apostrophe" if "'" not in new:
            return "This word needs no apostrophe, since it shows no owner and leaves nothing out."
        case "apostrophe" if not new.endswith(("'s", "s'")) or new[:-2] in _SHORTENED:
            return _CONTRACTION
        case "apostrophe" if not new.endswith(("one's", "body's")):  # These may be either.
            return _OWNER
        case "capital" if right.islower():
            return "This word needs no capital letter, since it is no name and starts no sentence."
        case "capital" if new.partition("'")[0] == "i":
            return "The word “I” always has a capital letter."
        case "comma":
            return f"A comma goes before “{written.strip()}”, where a part of the sentence ends."
    return ""


_SHORTENED = frozenset("he here how it let she that there what where who".split())
