"""What a student is told where there can be no real comment."""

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
