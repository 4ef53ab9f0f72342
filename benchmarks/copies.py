"""How many honest essays are flagged as copies, how many planted ones are found, and how fast."""

import csv
import gzip
import time
from collections.abc import Callable, Iterator
from functools import cache
from random import Random

import click

from aes_sdk import find_copies
from aes_sdk.core.text.words import sentences
from benchmarks import common

_CLASS, _TIMED = 30, 5000
_SHORT_ANSWERS = ("asap-sas", "scientsbank", "saf", "summaries")

Prompt = tuple[dict[str, str], str | None]  # The essays by id, and the assignment.
Rewording = Callable[[str, str, Random], str]  # From an essay, and another to take words from.


def rows_of(path: str) -> Iterator[dict[str, str]]:
    """A corpus's table."""
    opener = gzip.open if path.endswith(".gz") else open
    with opener(common.DATA / path, "rt", encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)


@cache
def _prompts(corpus: str, test: bool) -> dict[str, Prompt]:
    splits = ("test",) if test else ("train", "validation")
    if corpus in _SHORT_ANSWERS:
        rows = [row for row in rows_of(f"answers/{corpus}.csv.gz") if row["split"] in splits]
    elif corpus == "ellipse":
        rows = list(rows_of(f"ellipse/{'sample' if test else 'train'}.csv.gz"))
    else:
        rows = [row for split in splits for row in rows_of(f"{corpus}/{split}.csv.gz")]
    tasks = "answers/prompts.csv" if corpus in _SHORT_ANSWERS else "persuade/assignments.csv"
    assignments = {row["prompt"]: row["assignment"] for row in rows_of(tasks)}
    prompts: dict[str, Prompt] = {}
    for at, row in enumerate(rows):
        name = row.get("prompt", corpus)
        prompts.setdefault(name, ({}, assignments.get(name)))[0][f"{at}"] = row["text"]
    return prompts


def _flagged(essays: dict[str, str], assignment: str | None) -> set[str]:
    pairs = find_copies(essays, assignment=assignment)
    return {essay for pair in pairs for essay in (pair.first, pair.second)}


def _classes(essays: dict[str, str]) -> Iterator[dict[str, str]]:
    shuffled = Random(0).sample(list(essays.items()), len(essays))
    return (dict(shuffled[at : at + _CLASS]) for at in range(0, len(shuffled), _CLASS))


def every(step: int) -> Rewording:
    """Changes one word in `step`."""

    def reword(text: str, other: str, random: Random) -> str:
        words, spare = text.split(), other.split()
        for at in range(random.randrange(step), len(words), step):
            words[at] = random.choice(spare)
        return " ".join(words)

    return reword


def at_random(text: str, other: str, random: Random) -> str:
    """Changes a fifth of the words."""
    spare = other.split()
    return " ".join(random.choice(spare) if random.random() < 0.2 else w for w in text.split())


def _reordered(text: str, _: str, random: Random) -> str:
    return " ".join(random.sample(parts := sentences(text), len(parts)))


def _added(text: str, other: str, _: Random) -> str:
    return f"{text}\n\n{' '.join(other.split()[:150])}"


_REWORDINGS: dict[str, Rewording] = {
    "Unchanged": lambda text, *_: text,
    "A paragraph added": _added,
    "Sentences reordered": _reordered,
    "Every eighth word changed": every(8),
    "All three": lambda text, *rest: _added(_reordered(every(8)(text, *rest), *rest), *rest),
    "Every fifth word changed": every(5),
    "A fifth of the words changed at random": at_random,
}


def _found(corpus: str, test: bool, reword: Rewording, copiers: int) -> float:
    """Of the copies of one essay in each class."""
    random, found = Random(0), list[bool]()
    for essays, assignment in _prompts(corpus, test).values():
        for room in [group for group in _classes(essays) if len(group) == _CLASS][:3]:
            original, *spare = (room.pop(key) for key in list(room)[: copiers + 1])
            planted = {f"copy {n}": reword(original, text, random) for n, text in enumerate(spare)}
            flagged = _flagged(room | {"original": original} | planted, assignment)
            found += [key in flagged for key in planted]
    return sum(found) / len(found)


@click.group()
def main() -> None:
    """Thresholds were chosen without --test."""


_test = click.option("--test", is_flag=True, help="On the test splits.")


@main.command()
@_test
@click.option("--show", is_flag=True, help="Print the flagged pairs, to be read.")
def flagged(test: bool, show: bool) -> None:
    """The share of each corpus that is flagged, prompt by prompt and in classes of 30."""
    rows = []
    for corpus in ("persuade", "asap", "ellipse", *_SHORT_ANSWERS):
        prompts, counts, in_classes = _prompts(corpus, test), {}, 0
        for name, (essays, assignment) in prompts.items():
            pairs = find_copies(essays, assignment=assignment)
            counts[name] = len({essay for pair in pairs for essay in (pair.first, pair.second)})
            in_classes += sum(len(_flagged(room, assignment)) for room in _classes(essays))
            for pair in pairs if show else ():
                print(name, pair, repr(essays[pair.first]), repr(essays[pair.second]), sep="\n  ")
        total = sum(len(essays) for essays, _ in prompts.values())
        worst = max(counts, key=lambda name: counts[name] / len(prompts[name][0]))
        most = f"{counts[worst]} of {len(prompts[worst][0])}"
        shares = (f"{count / total:.2%}" for count in (sum(counts.values()), in_classes))
        rows.append([corpus, f"{total:,}", *shares, most])
    common.print_table(["Corpus", "Essays", "Flagged", "In classes of 30", "Worst prompt"], rows)


@main.command()
@_test
def planted(test: bool) -> None:
    """The share of planted copies that is found, with one or five copiers in a class of 30."""
    cases = [(corpus, copiers) for corpus in ("persuade", "asap") for copiers in (1, 5)]
    common.print_table(
        ["Copy", *(f"{corpus}, {copiers}" for corpus, copiers in cases)],
        (
            [name, *(f"{_found(corpus, test, how, copiers):.0%}" for corpus, copiers in cases)]
            for name, how in _REWORDINGS.items()
        ),
    )


@main.command()
def speed() -> None:
    """CPU seconds for 5,000 essays."""
    prompts = _prompts("persuade", False).values()
    texts = [text for essays, _ in prompts for text in essays.values()][:_TIMED]
    random = Random(0)
    cases = {
        "Different essays": texts,
        "One essay": [texts[0]] * _TIMED,
        "One essay, reworded by each": [every(8)(texts[0], text, random) for text in texts],
    }
    rows = []
    for name, essays in cases.items():
        start = time.process_time()
        find_copies(dict(enumerate(essays)))
        rows.append([name, f"{time.process_time() - start:.1f}"])
    common.print_table(["5,000 of", "CPU seconds"], rows)


if __name__ == "__main__":
    main()
