"""Chooses the remarks that suit an essay's marks, and joins them into the comment."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from aes_sdk.core.feedback.analysis import Analysis
from aes_sdk.core.feedback.answer_remarks import (
    answer_remarks,
    copying_remarks,
    fact_remarks,
    point_remarks,
    summary_remarks,
)
from aes_sdk.core.feedback.criteria import share_of, topics_of
from aes_sdk.core.feedback.essay_praise import essay_praise, source_praise
from aes_sdk.core.feedback.essay_steps import essay_steps
from aes_sdk.core.feedback.language_remarks import correction, style_remarks
from aes_sdk.core.feedback.sentences import MOST_QUOTED, closed, quoted
from aes_sdk.core.feedback.story_remarks import description_remarks, story_praise, story_steps
from aes_sdk.core.feedback.task import Genre
from aes_sdk.core.feedback.types import LOW, OVERALL, START, Feedback, Remark
from aes_sdk.core.flags import Flag

_BY_GENRE = {
    Genre.ARGUMENT: (essay_praise, essay_steps),
    Genre.EXPLANATION: (essay_praise, essay_steps),
    Genre.STORY: (story_praise, story_steps),
    Genre.DESCRIPTION: (description_remarks,),
    Genre.SUMMARY: (summary_remarks, source_praise),
    Genre.ANSWER: (answer_remarks,),
}
_ONE_OF = re.compile("(?:a point|one of your points), such as this one:")
_LANGUAGE = ("sentences", "conventions", "style")  # The most useful first.


def remarks_on(essay: Analysis) -> tuple[Remark, ...]:
    """All that could be said, whatever the marks, but for the correction of mistakes."""
    makers = (fact_remarks, point_remarks, *_BY_GENRE[essay.genre], style_remarks)
    return *copying_remarks(essay.feedback), *(remark for make in makers for remark in make(essay))


def with_comment(feedback: Feedback) -> Feedback:
    """Choose up to two strengths and two next steps."""
    suited = [remark for remark in feedback.remarks if _suits(remark, feedback)]
    praise = [each for each in suited if each.is_praise and _may_praise(feedback)]
    praise = [each for each in praise if each.topic != START] or praise
    strengths = [each.text for each in _one_a_topic(praise)]
    strengths = strengths[: 2 if _standing(feedback) >= LOW else 1]
    steps = _steps(feedback, [remark for remark in suited if not remark.is_praise])
    texts = [step.text for step in steps]
    for strength in strengths if steps else ():
        # A step that builds on the sentence that was just praised does not quote it again.
        if (quote := strength.partition(": ")[2]) and f": {quote}" in texts[0]:
            texts[0] = _ONE_OF.sub("this point:", texts[0]).replace(", such as this one:", ":")
            texts[0] = texts[0].replace(f": {quote}", ".")
            if "this" in texts[0].partition(".")[0].lower().split():  # It must be clear which.
                strengths = [strength]
    if steps and (aim := _aim(feedback, steps[0])):
        texts[0] += f" {aim}"
    feedback = replace(feedback, strengths=tuple(strengths), next_steps=tuple(texts))
    return replace(feedback, comment=joined(feedback))


def joined(feedback: Feedback) -> str:
    """The strengths, the next steps and the weaker criterion as one paragraph."""
    said, steps = list(feedback.strengths), feedback.next_steps
    if feedback.weaker_criterion:
        said.append(f"On the rubric, you have most to gain in {quoted(feedback.weaker_criterion)}.")
    if len(steps) == 1:
        said += ["Next step:", *steps]
    elif steps:
        said += ["Next steps: (1)", steps[0], "(2)", steps[1]]
    return " ".join(said)


def _criterion(feedback: Feedback, remark: Remark) -> str | None:
    """The name of the criterion that judges a remark's topic most narrowly."""
    names = [name for name in feedback.result.criteria if remark.topic in topics_of(name)]
    return min(names, key=lambda name: len(topics_of(name)), default=None)


def _standing(feedback: Feedback) -> float:
    """The score's share of its scale, but for scores that cannot be gone by."""
    flags, share = feedback.result.flags, share_of(feedback.result)
    if Flag.CONTRADICTION in flags:
        return 0
    return max(share, LOW) if Flag.UNCALIBRATED in flags else share


def _suits(remark: Remark, feedback: Feedback) -> bool:
    if not (name := _criterion(feedback, remark)):
        return remark.lowest <= _standing(feedback) < remark.highest
    mark = feedback.result.criteria[name]
    share = share_of(mark)
    # The teacher's mark outranks the model's view of what the criterion is about.
    is_overruled = mark.graded and (share < LOW if remark.is_praise else share == 1)
    return remark.lowest <= share < remark.highest and not is_overruled


def _may_praise(feedback: Feedback) -> bool:
    """Work under review is not praised, unless the doubt is about the fit and not about it."""
    return set(feedback.result.flags) <= {Flag.UNCALIBRATED, Flag.LOW_CONFIDENCE}


def _one_a_topic(remarks: Iterable[Remark]) -> Iterator[Remark]:
    topics = set()
    for remark in remarks:
        if remark.topic not in topics:
            topics.add(remark.topic)
            yield remark


def _steps(feedback: Feedback, steps: list[Remark]) -> list[Remark]:
    """One step on the ideas and one on the language. First that on the weakest criterion."""
    shares = {
        name: share_of(mark)
        for name, mark in feedback.result.criteria.items()
        if mark.graded or name == feedback.weaker_criterion
    }
    weakest = [name for name, share in shares.items() if share == min(shares.values())]
    is_even = len(weakest) == len(feedback.result.criteria)
    weak = {topic for name in weakest for topic in topics_of(name) if not is_even}
    ideas = [step for step in steps if step.topic not in _LANGUAGE]
    ideas.sort(key=lambda step: step.topic not in {*weak, "own words"})
    language = [step for step in (*steps, correction(feedback)) if step and step.topic in _LANGUAGE]
    language.sort(key=lambda step: _LANGUAGE.index(step.topic))
    chosen = [*ideas[:1], *language[:1]]
    # Where the sentences are too long for a step to quote one, splitting them comes first.
    if chosen and chosen[-1].topic == "sentences" and ": “" not in chosen[0].text:
        chosen.reverse()
    return sorted(chosen, key=lambda step: step.topic not in weak)


def _aim(feedback: Feedback, step: Remark) -> str | None:
    """What the rubric asks for. Its lower levels describe faults, so this is the top one."""
    goals = {
        name: closed(quoted(criterion.levels[-1].description))
        for name, criterion in feedback.criteria.items()
        if criterion.next_level and len(criterion.levels[-1].description.split()) <= MOST_QUOTED
    }
    if not feedback.result.criteria:
        return f"The rubric's goal is {goals[OVERALL]}" if goals else None
    if (name := _criterion(feedback, step) or "") in goals:
        return f"The rubric's goal for {quoted(name)} is {goals[name]}"
    for name in sorted(goals, key=lambda name: name != feedback.weaker_criterion)[:1]:
        return f"As you revise, keep in mind the goal for {quoted(name)}: {goals[name]}"
    return None
