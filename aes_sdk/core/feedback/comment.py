"""Chooses the remarks that suit an essay's marks, and joins them into the comment."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from aes_sdk.core.feedback.analysis import Analysis, may_praise
from aes_sdk.core.feedback.answer_remarks import (
    answer_remarks,
    copying_remarks,
    point_remarks,
    summary_remarks,
)
from aes_sdk.core.feedback.criteria import share_of, topics_of
from aes_sdk.core.feedback.essay_praise import essay_praise, source_praise
from aes_sdk.core.feedback.essay_steps import essay_steps
from aes_sdk.core.feedback.language_remarks import correction, long_sentence
from aes_sdk.core.feedback.report_remarks import report_remarks
from aes_sdk.core.feedback.sentences import MOST_QUOTED, closed, quoted
from aes_sdk.core.feedback.story_remarks import description_remarks, story_praise, story_steps
from aes_sdk.core.feedback.task import Genre
from aes_sdk.core.feedback.types import LOW, OVERALL, START, Feedback, Remark
from aes_sdk.core.flags import Flag

_BY_GENRE = {
    Genre.ARGUMENT: (essay_praise, essay_steps),
    Genre.EXPLANATION: (essay_praise, essay_steps),
    Genre.REPORT: (report_remarks,),
    Genre.STORY: (story_praise, story_steps),
    Genre.DESCRIPTION: (description_remarks,),
    Genre.SUMMARY: (summary_remarks, source_praise),
    Genre.ANSWER: (answer_remarks,),
}
_NEAREST = {"ideas": "evidence", "other side": "position"}  # Where no criterion has the topic.
_LANGUAGE = ("sentences", "conventions")  # The most useful first.


def remarks_on(essay: Analysis) -> tuple[Remark, ...]:
    """All that could be said, whatever the marks, but for the correction of mistakes."""
    makers = (point_remarks, *_BY_GENRE[essay.genre], long_sentence)
    return *copying_remarks(essay.feedback), *(remark for make in makers for remark in make(essay))


def with_comment(feedback: Feedback) -> Feedback:
    """Choose up to two strengths and two next steps."""
    praise = [each for each in feedback.remarks if each.is_praise and _suits(each, feedback)]
    praise = [each for each in praise if each.topic != START] or praise
    strengths = [each.text for each in _without_repeats(praise) if may_praise(feedback)]
    steps = next_steps(feedback)
    # No sentence is quoted twice. If the only praise is for the step's, the step points back to it.
    others = [text for text in strengths if not any(_quote(text) in step for step in steps)]
    if strengths and not others:
        steps = [step.replace(_quote(strengths[0]), ".") for step in steps]
    strengths = others[: 2 if _standing(feedback) >= LOW else 1] or strengths[:1]
    feedback = replace(feedback, strengths=tuple(strengths), next_steps=tuple(steps))
    return replace(feedback, comment=joined(feedback))


def next_steps(feedback: Feedback) -> list[str]:
    """The steps in full, so that each can stand alone. One says what the rubric asks for."""
    suited = [each for each in feedback.remarks if not each.is_praise and _suits(each, feedback)]
    steps = _steps(feedback, suited)
    aimed = next((step for step in steps if _aim(feedback, step)), None)
    return [f"{s.text} {_aim(feedback, s)}" if s is aimed else s.text for s in steps]


def joined(feedback: Feedback) -> str:
    """The strengths, the next steps and the weaker criterion as one paragraph."""
    said, steps = list(feedback.strengths), feedback.next_steps
    if feedback.weaker_criterion:
        said.append(f"On the rubric, you have most to gain in {quoted(feedback.weaker_criterion)}.")
    if len(steps) == 1:
        said += ["Next step:", *steps] if said else steps
    elif steps:
        said += [
            "Next steps:" if said else "Two things to work on:",
            "(1)",
            steps[0],
            "(2)",
            steps[1],
        ]
    return " ".join(said)


def _criterion(feedback: Feedback, topic: str) -> str | None:
    """The name of the criterion that judges a topic most narrowly."""
    names = [name for name in feedback.result.criteria if topic in topics_of(name)]
    return min(names, key=lambda name: len(topics_of(name)), default=None)


def _standing(feedback: Feedback) -> float:
    """The score's share of its scale. With no graded essays to go by, it is never taken as low."""
    flags, share = feedback.result.flags, share_of(feedback.result)
    return max(share, LOW) if Flag.UNCALIBRATED in flags else share


def _suits(remark: Remark, feedback: Feedback) -> bool:
    if not (name := _criterion(feedback, remark.topic)):
        return remark.lowest <= _standing(feedback) < remark.highest
    mark = feedback.result.criteria[name]
    share = share_of(mark)
    # The teacher's mark outranks the model's view of what the criterion is about.
    is_overruled = mark.graded and (share < LOW if remark.is_praise else share == 1)
    return remark.lowest <= share < remark.highest and not is_overruled


def _quote(text: str) -> str:
    """From the colon before the sentence that a remark ends with. Without one, all of it."""
    return text[max(text.find(": “"), 0) :]


def _without_repeats(remarks: Iterable[Remark]) -> Iterator[Remark]:
    """One for each topic and each sentence."""
    seen = set[str]()
    for remark in remarks:
        if seen.isdisjoint(keys := (remark.topic, _quote(remark.text))):
            seen.update(keys)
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
    name = _criterion(feedback, step.topic) or _criterion(feedback, _NEAREST.get(step.topic, ""))
    return (
        f"The rubric's goal for {quoted(name)} is {goals[name]}" if name and name in goals else None
    )
