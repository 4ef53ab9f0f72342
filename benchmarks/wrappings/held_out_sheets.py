"""The held-out set's worksheets and assignments. Do not read this if you change the prose rules."""

import html
import re
from random import Random

from benchmarks.wrappings.forms import Edit, Paper, Slot

SHEETS = (
    "Name $writer\tBell $digit\n\nOn-Demand Writing\n\nRead the question on the board twice. Plan "
    "on scrap paper first, then type your finished piece underneath. It should be at least four "
    "paragraphs long.\n\n$essay",
    "Paragraph 1: Intro\n$opening\n\nParagraphs 2-4: Support\n$middle\n\n"
    "Paragraph 5: Conclusion\n$ending",
    "Grade 8 Humanities | Quarter 2 Performance Task\nFirst and last name: $writer\n\n"
    "Requirements:\n- 12 pt font, double spaced\n- A thesis that someone could argue with\n"
    "- One counterargument, with your rebuttal\n- No contractions or slang\n"
    "Due Friday at 11:59 pm.\n\nPaste your essay here:\n\n$essay",
    "$essay\n\nSelf-assessment (highlight one)\nI did my best work.   Yes / Mostly / Not yet\n"
    "A partner read my draft.   Yes / No\nI would like a writing conference.   Yes / No",
    "Hi everyone! Since I'm out today, please finish the essay we started on Monday. The sub can't "
    "help you with it, so look back at your organizer if you get stuck. Hit Turn In when you're "
    "done.\n\n$essay",
    "Hamburger Essay\n\nTop bun (What is your topic, and where do you stand?)\n$opening\n\n"
    "Fillings (Pile on the facts and examples.)\n$middle\n\n"
    "Bottom bun (Say it again in a fresh way.)\n$ending",
    "ORCHARD LANE SECONDARY SCHOOL\nYear 10 Mock Examination\nSection B: Writing\n"
    "Time allowed: 45 minutes\n\nYou are advised to spend five minutes planning. Marks are awarded "
    "for accurate spelling, punctuation and grammar.\n\n$essay\n\n[Total: 40 marks]",
    "Author: $writer\n\n$essay\n\nRubric\n4 - Exceeds: The writer takes a precise position and "
    "supports it fully.\n3 - Meets: The writer takes a position and supports it.\n"
    "2 - Approaching: Support is thin or wanders off the topic.\n"
    "1 - Beginning: The position is missing or hard to find.",
    "Standard W.9-10.1\nEssential question: How do writers change minds?\n\n"
    "Your turn! Use what we practiced this week to compose a complete response.\n\n"
    "Response:\n$essay",
    "Section\tYour writing\nLead and thesis\t$opening\nReasons, in order of strength\t$middle\n"
    "Call to action\t$ending",
    "Write in English. You may use a dictionary, but not a translator.\n"
    "Escribe en ingl\xe9s. Puedes usar un diccionario, pero no un traductor.\n\n$essay\n\n"
    "Finished early? Read your library book quietly.",
    "Timed Essay Cover Sheet\nStudent: $writer\nSection: $digit\n\nThis diagnostic is ungraded. It "
    "helps your instructor see where you are as a writer, so please work alone and in one sitting. "
    "If you have an accommodation for extra time, it applies here.\n\n$essay\n\n"
    "Questions? Visit the Writing Center in Gorse Hall 114.",
)
COPIED = (
    *["$assignment\n\n\n$essay", "Writing prompt:\n\n$assignment\n\n$essay"] * 2,
    "Topic: $assignment\nResponse: $essay",
    "Instructions\n$assignment\n\n$title\n\n$body",
    "$writer\n$lesson\n\n$assignment\n\n\t$essay",
    "Essay Question #2 - $assignment (50 pts)\n\n$essay",
    "\u201c$assignment\u201d\n$essay",
    "$assignment\n______________________________\n\n$essay",
    "$essay\n\n\n\nprompt for reference:\n$assignment",
    "$from_a_pdf\n\n$essay",
    "$retyped\n\n$essay",
    "<h3>Task</h3><p><strong>$escaped</strong></p><p>&nbsp;</p>$html_opening$html_middle$html_ending",
)


def _from_a_pdf(paper: Paper) -> str:
    """A line ends, with a space, wherever it did on the page."""
    return re.sub(r"(.{80,}? )", "\\1\n", paper["assignment"]).replace("fi", "\ufb01")


def _delete_the_top(form: str, _: Random) -> str:
    top, _gap, rest = form.partition("\n\n")
    return form if "$essay" in top or "$opening" in top or not rest else rest


COPIES: dict[str, Slot] = {
    "from_a_pdf": _from_a_pdf,
    "retyped": lambda paper: re.sub(r'[",]', "", paper["assignment"]).lower(),
    "escaped": lambda paper: html.escape(paper["assignment"]),
}
CHANGES: tuple[Edit, ...] = (
    _delete_the_top,
    lambda form, _: f"$writer\n{form}",
    lambda form, _: form.replace("\n", "\n\n"),
    lambda form, _: form.replace("$essay", "$title\n$body"),
    lambda form, _: re.sub(r"\$(essay|opening|middle|ending)", "\n\t\\g<0>\n", form),
)
