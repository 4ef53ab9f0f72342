"""Every sentence that a student may read. Each remark has several wordings, for variety.

A {quote} is a whole sentence with its stop where it ends a remark, and may be cut elsewhere.
"""

import re
from collections.abc import Iterable

from aes_sdk.core.flags import Flag

FOR_REVIEW = "This piece needs a closer look from your teacher before it gets full feedback."
CHECK_THE_WORK = (
    "Read the task again, and check that this is the version that you meant to hand in. "
    "Ask your teacher if anything is unclear."
)
UNSCORED = {
    Flag.BLANK: (
        "No answer could be found in what was handed in.",
        "Check that your work was saved, and hand it in again or talk to your teacher.",
    ),
    Flag.TOO_LONG: (
        "What was handed in is too large to be read as one essay.",
        "Check that it holds only this piece of work, and hand it in again.",
    ),
    Flag.UNREADABLE: (
        "What was handed in could not be read.",
        "Hand your essay in again as typed text, or ask your teacher for help.",
    ),
}

_STRENGTHS = {
    "position": (
        "You tell the reader where you stand: {quote}",
        "Your position is there for the reader to see: {quote}",
        "You give your essay a main point to work towards: {quote}",
    ),
    "claim": (
        "You give a reason for your position: {quote}",
        "You put forward a point that supports your view: {quote}",
    ),
    "evidence": (
        "You back up a point, starting here: {quote}",
        "You go on to support your point, in the passage that begins: {quote}",
        "You give the reader support for what you say, from this sentence on: {quote}",
    ),
    "counterclaim": (
        "You make room for another point of view: {quote}",
        "You show that you have thought about the other side: {quote}",
    ),
    "rebuttal": (
        "You bring up another view and then answer it: {quote}",
        "You do not just mention the other side, you reply to it: {quote}",
    ),
    "lead": (
        "You lead the reader into your topic: {quote}",
        "Your opening sets the scene for your argument: {quote}",
    ),
    "conclusion": (
        "You round your essay off with a conclusion, which begins: {quote}",
        "You draw your argument to a close, starting here: {quote}",
    ),
    "other view": (
        "You think about what others might say: {quote}",
        "You bring in someone else's view: {quote}",
    ),
    "other view, unshown": ("You bring in other people's views, with the words {phrase}.",),
    "source": (
        "You show the reader where your information comes from: {quote}",
        "You point back to your source: {quote}",
        "You draw on what you have read: {quote}",
    ),
    "source, unshown": (
        "You point the reader to your source, with the words {phrase}.",
        "With {phrase}, you show where your information comes from.",
    ),
    "example": (
        "You use an example to show what you mean: {quote}",
        "An example helps the reader to follow your point: {quote}",
        "You give the reader an example to go on: {quote}",
    ),
    "example, unshown": (
        "You bring in an example, and signal it with {phrase}.",
        "The words {phrase} let the reader know that you will show what you mean.",
    ),
    "contrast": (
        "You set one idea against another: {quote}",
        "You look at more than one side of things here: {quote}",
    ),
    "contrast, unshown": ("You use {phrase} to set one idea against another.",),
    "reason": (
        "You tell the reader why, and not only what: {quote}",
        "You link a statement to its reason: {quote}",
        "You give a reason here, which helps the reader to follow you: {quote}",
    ),
    "reason, unshown": (
        "You use {phrase} to give a reason, which helps the reader to follow you.",
        "You tell the reader why, with the word {phrase}.",
    ),
    "view": (
        "You say what you think: {quote}",
        "You let the reader know your own view: {quote}",
    ),
    "view, unshown": ("You share your own view, and signal it with {phrase}.",),
    "meaning": (
        "You go on to explain what a detail means: {quote}",
        "You say what a detail shows, instead of leaving the reader to guess: {quote}",
    ),
    "meaning, unshown": ("With {phrase}, you go on to explain what a detail means.",),
    "signpost": (
        "You show the reader where they are in your answer: {quote}",
        "You use a signpost to guide the reader: {quote}",
    ),
    "signpost, unshown": (
        "You guide the reader with the signpost {phrase}.",
        "With {phrase}, you help the reader to follow your answer.",
    ),
    "speech": (
        "You let the reader hear someone speak: {quote}",
        "You use speech to bring a moment to life: {quote}",
    ),
    "time": (
        "You help the reader to follow the order of events: {quote}",
        "You show when things happen, as here: {quote}",
        "You guide the reader through time: {quote}",
    ),
    "time, unshown": (
        "You use {phrase} to show the reader when things happen.",
        "Starting a sentence with {phrase} helps the reader to follow the order of events.",
    ),
    "word choice": (
        "You reach beyond everyday words, with {words}.",
        "Words such as {words} show the range of your vocabulary.",
        "Your vocabulary has range: you use {words}.",
    ),
    "variety": (
        "You vary your sentences, following a long one with a short one: {quote}",
        "After a long sentence, this short one changes the pace: {quote}",
    ),
    "careful spelling": (
        "Your spelling is careful, so the reader can keep their mind on your ideas.",
        "You have taken care over your spelling.",
        "Careful spelling makes your writing easier to read.",
    ),
    "a sentence": (
        "Here is a sentence that you can build on: {quote}",
        "This sentence gives you something to work with: {quote}",
    ),
    "a start": (
        "You have a draft on the page, and that gives you something to build on.",
        "You have made a start, which is often the hardest part.",
    ),
}

_IDEAS = {
    "no counterclaim": (
        "Add a counterclaim: say what someone who disagrees would argue, and then answer them.",
        "Think of the best reason against your view. Put that counterclaim in, and reply to it.",
    ),
    "no lead": (
        "Open with a question, a fact or a short scene that draws the reader in before you give "
        "your view.",
        "Before you state your view, give the reader a way in, such as a surprising fact or a "
        "question.",
    ),
    "repeat": (
        "The passage at {quote} says again what you have said before. Keep the better version.",
        "You come back to the same words at {quote} Say it once, where it fits best.",
    ),
    "deepen argument": (
        "Go back to this point: {quote} Which one fact or example would make it most convincing?",
        "Look again at this reason: {quote} Make sure that a specific example shows it in action.",
        "Test this point on a reader who doubts it: {quote} Which detail would win them over?",
    ),
    "deepen argument, unshown": (
        "Find your most general statement, and replace it with a specific fact or example.",
        "Wherever you give an example, check that you explain how it proves your point.",
        "Decide which of your points is the weakest, and ask what detail would make it convincing.",
        "Check that each point connects to the one before it, and to your main idea.",
    ),
    "deepen story, unshown": (
        "Choose the moment that matters most, and show what could be seen, heard or felt in it.",
        "Find a place where you could show a feeling through what someone does or says.",
        "Pick the most important scene, and swap its general words for details that the reader "
        "can picture.",
        "Reread your ending, and check that it shows the reader why these events mattered.",
    ),
    "deepen other": (
        "Go back to this sentence: {quote} Ask which exact detail would show it best.",
        "Look again at this sentence: {quote} Check that the reader can see how you know this.",
    ),
    "deepen other, unshown": (
        "Reread the task, and check that each of your sentences helps to answer it.",
        "Pick your most important idea, and make sure that one exact detail shows it.",
        "For each detail that you give, check that the reader can tell why it matters.",
    ),
}

CORRECTIONS = {
    "spelling": (
        "Check your spelling: change {changes}.",
        "When you proofread for spelling, change {changes}.",
        "Take another look at your spelling, and change {changes}.",
    ),
    "spelling, unsure": (
        "Check the spelling of {words}.",
        "Use a dictionary to check {words}.",
    ),
    "wrong word": (
        "Watch for words that are easy to mix up: in {quote}, change {changes}.",
        "Some words are easily confused. In {quote}, change {changes}.",
    ),
    "wrong word, unsure": ("Check that each word in {quote} is the one that you mean.",),
    "capitals": (
        "Check your capital letters: in {quote}, change {changes}.",
        "Proofread for capital letters. Start at {quote}, and change {changes}.",
    ),
    "apostrophes": (
        "Check your apostrophes: in {quote}, change {changes}.",
        "Proofread for apostrophes. Start at {quote}, and change {changes}.",
    ),
    "punctuation": (
        "Check your punctuation: in {quote}, change {changes}.",
        "Proofread for punctuation. Start at {quote}, and change {changes}.",
    ),
    "punctuation, unsure": (
        "Read your work aloud to hear where it pauses, and check the punctuation around {quote}.",
        "Take another look at your punctuation, starting with {quote}.",
    ),
    "grammar": (
        "Check your grammar: in {quote}, change {changes}.",
        "Read your work aloud to catch slips. In {quote}, change {changes}.",
    ),
    "grammar, unsure": (
        "Read {quote} aloud, and check that it says just what you mean.",
        "Take another look at the grammar of {quote}.",
    ),
}

_HABITS = {
    "run-on": (
        "The sentence that begins {quote} carries a lot at once. Split it where a new idea starts.",
        "Read aloud the sentence that begins {quote} and end it where one thought is complete.",
        "Break up the long sentence that begins {quote} so that each idea has its own.",
    ),
    "openings": (
        "Vary how your sentences begin: {count} of them start with {word}.",
        "You start {count} sentences with {word}. Try opening some of them in another way.",
    ),
    "vague word": (
        "You use {word} {count} times. Look for places where a more exact word would say more.",
        "The word {word} appears {count} times. Replace some of them with more precise wording.",
    ),
    "choppy": (
        "Try joining some of the short sentences that start here: {quote}",
        "Link two short sentences to show how their ideas connect, starting here: {quote}",
    ),
}

_LINKS = {
    "weaker criterion": (
        "On the rubric, {name} is where you have most to gain.",
        "Of the rubric's criteria, look at {name} first.",
    ),
    "one step": ("Here is a next step.", "Now, one thing to try.", "Here is what to try next."),
    "two steps": (
        "Here are two next steps.",
        "Now, two things to try.",
        "There are two things to work on next.",
        "When you revise, try these two things.",
    ),
}

WORDING: dict[str, tuple[str, ...]] = _STRENGTHS | _IDEAS | CORRECTIONS | _HABITS | _LINKS
LANGUAGE_PRAISE = ("word choice", "variety", "careful spelling")
# Words in a criterion's name, and the remarks that judge the same thing.
_TOPICS = {
    "thesis|position|claim|argument|ideas": ("position", "claim", "reason", "view"),
    "evidence|support|develop|example|source": ("evidence", "example", "source", "meaning"),
    "counter|rebuttal|opposing": ("counterclaim", "rebuttal", "other view", "no counterclaim"),
    "intro|opening|organi[sz]|structure": ("lead", "no lead", "signpost"),
    "conclusion|ending|organi[sz]|structure": ("conclusion",),
}
_KEYS = {re.sub("{.*", "“", text): key for key, texts in WORDING.items() for text in texts}


def key_of(remark: str) -> str | None:
    """Which remark a finished sentence is, going by its words up to its first quotation."""
    opening, quotation_mark, _ = remark.partition("“")
    return _KEYS.get(opening + quotation_mark)


def is_about(remark: str, criteria: Iterable[str]) -> bool:
    """Whether a remark judges what one of these criteria is named after."""
    key, names = (key_of(remark) or "").removesuffix(", unshown"), " ".join(criteria).lower()
    return any(key in keys and re.search(rf"\b({words})", names) for words, keys in _TOPICS.items())
