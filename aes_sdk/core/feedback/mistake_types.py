"""A mistake, and the rules that it can break, each with its name and its explanation."""

from typing import Any, NamedTuple, Self


class Rule(NamedTuple):
    """What one sort of mistake is called, and how it is explained."""

    kind: str  # "spelling", "grammar" or "punctuation".
    name: str  # For a teacher.
    explanation: str  # For a student.


# Whatever is right in a dialect is explained as a difference from formal written English.
_FORMAL = "In formal written English,"
# fmt: off
RULES = {
    "spelling": Rule("spelling", "Spelling", "Check the spelling of this word."),
    "confused_words": Rule("spelling", "Words that sound alike",
        "This word is easily mixed up with one that looks or sounds like it."),
    "word_break": Rule("spelling", "One word or two",
        "Check whether this is written as one word, as two, or with a hyphen."),
    "informal": Rule("grammar", "Informal words",
        "This is used in speech and in messages, but formal written English has another form."),
    "subject_verb": Rule("grammar", "Subject-verb agreement",
        f"{_FORMAL} a verb matches its subject, as in “she walks” and “they walk”."),
    "verb_form": Rule("grammar", "Verb forms",
        f"{_FORMAL} the words before this verb call for another form of it."),
    "irregular_verb": Rule("grammar", "Irregular verbs",
        f"{_FORMAL} this verb has a past form of its own, which does not end in “ed”."),
    "tense": Rule("grammar", "Tense",
        f"{_FORMAL} a verb shows when something happens, so keep to the time that you mean."),
    "plural": Rule("grammar", "Singular and plural",
        f"{_FORMAL} the form of a word shows whether you mean one or more than one."),
    "uncountable": Rule("grammar", "Nouns with no plural",
        f"{_FORMAL} this word takes no “s”, however much there is of it."),
    "a_an": Rule("grammar", "“A” and “an”",
        f"{_FORMAL} “an” goes before a vowel sound, and “a” before any other sound."),
    "article": Rule("grammar", "Articles",
        "Check whether “a”, “an”, “the” or none of them belongs here."),
    "preposition": Rule("grammar", "Prepositions",
        "Check which small linking word, such as “in”, “on” or “to”, belongs here, if any."),
    "pronoun": Rule("grammar", "Pronouns",
        f"{_FORMAL} a pronoun matches what it stands for and its job in the sentence."),
    "word_form": Rule("grammar", "Word forms", f"{_FORMAL} this word has another form here."),
    "missing_word": Rule("grammar", "Missing words", f"{_FORMAL} another word is needed here."),
    "extra_word": Rule("grammar", "Extra words", f"{_FORMAL} this word is not needed here."),
    "repeated_word": Rule("grammar", "Repeated words", "This word is written twice in a row."),
    "wording": Rule("grammar", "Wording",
        "Read this part aloud, and check how formal written English would put it."),
    "run_on": Rule("punctuation", "Run-on sentences",
        "Two sentences run together here, so end the first before you start the next."),
    "comma": Rule("punctuation", "Missing commas",
        "A comma is needed here, to show where one part of the sentence ends."),
    "extra_comma": Rule("punctuation", "Extra commas",
        "These words belong together, so no comma goes between them."),
    "apostrophe": Rule("punctuation", "Apostrophes",
        "An apostrophe shows who owns something, or stands for letters that are left out."),
    "capital": Rule("punctuation", "Capital letters",
        "A capital letter starts a sentence, a name and the word “I”, but not other words."),
    "spacing": Rule("punctuation", "Spaces", "Leave a space after a comma."),
    "punctuation": Rule("punctuation", "Other punctuation", "Check the punctuation here."),
}
# fmt: on


class _Mark(NamedTuple):
    kind: str
    start: int
    end: int
    suggestion: str | None = None


class Mistake(_Mark):
    """A passage of a text, and what should replace it, where that is sure.

    It is a tuple of `kind`, `start`, `end` and `suggestion`, and has three more attributes.
    """

    rule: str  # A key of RULES.
    explanation: str  # One sentence for the student.
    sure: bool  # Whether the mark and its suggestion are all but certain.

    def __new__(
        cls,
        kind: str,
        start: int,
        end: int,
        suggestion: str | None = None,
        rule: str = "",
        explanation: str = "",
        sure: bool = False,
    ) -> Self:
        """Without a rule, as in what was stored before there were any, it has its kind's widest."""
        self = super().__new__(cls, kind, start, end, suggestion)
        self.rule = rule or (kind if kind in RULES else "wording")
        self.explanation = explanation or RULES[self.rule].explanation
        self.sure = sure
        return self

    def at(self, start: int, end: int) -> Self:
        """The same mistake at other offsets, as in another form of the text."""
        return self._replace(start=start, end=end)

    def _asdict(self) -> dict[str, Any]:
        return super()._asdict() | vars(self)

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**self._asdict() | changes)
