"""The development set's worksheets and pasted assignments: the teacher's own words."""

import html
import re
import textwrap
from random import Random

from benchmarks.wrappings.forms import Edit, Slot

WORKSHEETS = (
    "Name: $name\nDate: $date\n\nDirections: Write a well-organized essay in the space below. "
    "Support your ideas with reasons and examples, and check your spelling before you turn it in."
    "\n\n$essay",
    "Introduction (hook the reader and state your thesis):\n$opening\n\n"
    "Body paragraphs (give your reasons, and back each one with evidence):\n$middle\n\n"
    "Conclusion (restate your thesis and leave the reader thinking):\n$ending",
    "Unit 4 Writing Assessment\nYou have fifty minutes. Don't use your notes.\n"
    "Type your answer here:\n$essay\n\nBefore you submit, check your work:\n"
    "[ ] I stated my position clearly.\n[ ] I gave at least two reasons.\n"
    "[ ] I read my essay aloud and fixed my mistakes.",
    "1. What is your main point? Explain it in your own words.\n$opening\n\n"
    "2. What evidence supports it? Use at least two details.\n$middle\n\n"
    "3. Why does it matter?\n$ending",
    "Claim: $opening\n\nEvidence and reasoning: $middle\n\nClosing statement: $ending",
    "$essay\n\nHonor pledge: I have neither given nor received help on this assignment, and the "
    "words above are my own.\nSigned: $name",
    "Student name: $name\n\nHow you'll be graded\nIdeas (10 points): The essay has a clear focus."
    "\nOrganization (5 points): Each paragraph builds on the last.\n"
    "Conventions (5 points): Errors don't get in the reader's way.\n\nFINAL DRAFT\n\n$essay",
    "Make a copy of this document and put your name in the title.\n\nWriter: $name\n\n"
    "Today's goal: I can develop an idea across several paragraphs.\n\n"
    "Start writing below this line. Do not delete the instructions!\n"
    "-----------------------------------\n$essay",
    "PART A \u2013 Beginning\nTell the reader what you think. Aim for 3\u20135 sentences.\n$opening"
    "\n\nPART B \u2013 Middle\nRemember PEEL: point, evidence, explain, link.\n$middle\n\n"
    "PART C \u2013 End\nSum up. Don't bring in anything new.\n$ending\n\nSTOP. Raise your hand.",
    "Dear students,\n\nThis is your last big piece of the term, so show me what you've learned. "
    "I care more about your thinking than about long words. Late work loses ten percent a day."
    "\n\nGood luck,\nMr. Thackeray-Obi\n\n$essay",
    "$essay\n\nFor teacher use only\nFocus\t1\t2\t3\t4\nSupport\t1\t2\t3\t4\n"
    "Language\t1\t2\t3\t4\nWhat went well:\nEven better if:",
    "Word bank: however, therefore, for instance, on the other hand, as a result\n"
    "Tips\n\u2022 Indent every paragraph.\n\u2022 Don't start two sentences the same way.\n"
    '\u2022 Avoid "I think" and "I feel".\n\nYour response: $essay',
    "Tarn Valley School District\nWinter Benchmark, Form B\nLearner $name   Homeroom $page\n\n"
    "$opening\n\nGo on to the next page.\n\n$middle\n\nGo on to the next page.\n\n$ending\n\n"
    "This material may not be copied or taken from the testing room.",
    "Step 1) Open with your big idea \u2192 $opening\nStep 2) Prove it! How do you know? \u2192 "
    "$middle\nStep 3) Wrap it up for your reader \u2192 $ending",
    "By submitting this work I confirm that it is mine, that I used no writing tool but a spell "
    "checker, and that I've credited every source.\n\n"
    "Question 1 (25 marks)\n$essay\n\nEnd of paper",
)
PASTED = (
    "$assignment\n\n$essay",
    "Prompt: $assignment\n\n$essay",
    "$assignment $essay",
    "Question:\n$assignment\n\nAnswer:\n$essay",
    "$essay\n\n$assignment",
    '"$assignment"\n\n$essay',
    "$wrapped_assignment\n\n$essay",
    "Essay topic\n$assignment\n\nMy essay\n$essay",
    "$assignment\n$essay",
    "1. $assignment\n\n$essay",
    "$typeset_assignment\n\n\n$essay",
    "$assignment_by_sentence\n\n$essay",
    "**$assignment**\n\n$essay",
    "$name\n$date\n\nQ: $assignment\n\nA: $essay",
    "$essay\n\n(The assignment: $assignment)",
    "<blockquote><em>$html_assignment</em></blockquote>$html_opening$html_middle$html_ending",
)


def _typeset(text: str) -> str:
    text = re.sub(r"(?<!\S)'", "\u2018", re.sub(r'(?<!\S)"', "\u201c", text))
    return text.replace("'", "\u2019").replace('"', "\u201d").replace(". ", ".\xa0 ")


def _drop_a_line(form: str, rng: Random) -> str:
    lines = form.split("\n")
    dropped = rng.choice([line for line in lines if line and "$" not in line] or [""])
    return "\n".join(line for line in lines if line != dropped)


def _clear_the_end(form: str, _: Random) -> str:
    """Deletes whatever follows the student's own writing."""
    return re.sub(r"(\$(?:essay|ending)).*", r"\1", form, flags=re.DOTALL)


ASSIGNMENTS: dict[str, Slot] = {
    "wrapped_assignment": lambda paper: textwrap.fill(paper["assignment"], 72),
    "typeset_assignment": lambda paper: _typeset(paper["assignment"]),
    "assignment_by_sentence": lambda paper: re.sub(r"(?<=[.?:;]) +", "\n", paper["assignment"]),
    "html_assignment": lambda paper: html.escape(paper["assignment"]),
}
EDITS: tuple[Edit, ...] = (
    _drop_a_line,
    _clear_the_end,
    lambda form, _: _typeset(form),
    lambda form, _: form.replace("\n\n", "\n"),
    lambda form, _: form.replace("\n", " \r\n"),
    lambda form, _: re.sub(r"\n(?=\$)", " ", form),  # Types straight after the teacher's words.
)
