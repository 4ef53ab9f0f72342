"""How many real summaries are flagged as their source, and how many planted copies are found."""

import time
from collections.abc import Callable
from random import Random

import click

from aes_sdk.core.text.admission import admit
from aes_sdk.core.text.document import Document, Ignored
from aes_sdk.core.text.prose.template import Template
from aes_sdk.core.text.words import sentences
from benchmarks import common
from benchmarks.copies import at_random, every, rows_of

_PLANTED, _SENTENCES = 50, 6  # For each source, and in each copy.


def _pasted(parts: list[str], random: Random) -> list[str]:
    return parts[(start := random.randrange(len(parts) - _SENTENCES)) : start + _SENTENCES]


_TAKINGS: dict[str, Callable[[list[str], Random], list[str]]] = {
    "In one piece": _pasted,
    "A patchwork": lambda parts, random: random.sample(parts, _SENTENCES),
    "Each sentence quoted": lambda parts, random: [
        f' It says, "{part.strip()}"' for part in random.sample(parts, _SENTENCES)
    ],
}
_SWAPS = {"Unchanged": lambda text, *_: text} | {
    "Every fifth word changed": every(5),
    "Every third": every(3),
    "A fifth at random": at_random,
}


def _copied_share(document: Document) -> float:
    copied = (document[s.start : s.end] for s in document.spans if s.kind is Ignored.SOURCE)
    return len(" ".join(copied).split()) / len(document.split())


@click.command()
@click.option("--test", is_flag=True, help="On the test split. Thresholds were chosen without it.")
def main(test: bool) -> None:
    """Real summaries, planted copies, and essays beside a long text that they never saw."""
    sources = {row["prompt"]: row["source"] for row in rows_of("answers/prompts.csv")}
    templates = {name: Template(source=(text,)) for name, text in sources.items() if text}
    split = "test" if test else "validation"
    rows = [row for row in rows_of("answers/summaries.csv.gz") if row["split"] == split]
    found = [(admit(row["text"], templates[row["prompt"]]).document, row) for row in rows]
    table = []
    for name, low, high in (("All", -9, 9), ("Lowest", -9, -1), ("Above the mean", 0, 9)):
        some = [document for document, row in found if low <= float(row["wording"]) < high]
        counts = sum(d.copies_source for d in some), sum(_copied_share(d) > 0 for d in some)
        table.append([name, len(some), *(f"{count / len(some):.1%}" for count in counts)])
    common.print_table(["Raters' score for wording", "Summaries", "Flagged", "Cut"], table)

    random, spare = Random(split), " ".join(row["text"] for row in rows[:: len(rows) // 20])
    table = []
    for name, take in _TAKINGS.items():
        table.append([name])
        for swap in _SWAPS.values():
            copies = [
                admit(swap("".join(take(sentences(sources[key]), random)), spare, random), template)
                for key, template in templates.items()
                for _ in range(_PLANTED)
            ]
            table[-1].append(f"{sum(c.document.copies_source for c in copies) / len(copies):.0%}")
    common.print_table(["Flagged", *_SWAPS], table)

    essays = common.texts(common.everyone(common.load("persuade", split)))
    other = " ".join(common.texts(common.everyone(common.load("asap", split))))
    table = []
    for length in (0, 10_000, 1_000_000):
        started = time.process_time()
        template = Template(source=(other[:length],) if length else ())
        indexed = time.process_time()
        documents = [admit(essay, template).document for essay in essays[::5]]
        each = 1000 * (time.process_time() - indexed) / len(documents)
        counts = (
            sum(d.copies_source for d in documents),
            sum(map(bool, map(_copied_share, documents))),
        )
        table.append([length, indexed - started, each, len(documents), *counts])
    header = ["Source's characters", "Seconds to index", "Ms an essay", "Essays", "Flagged", "Cut"]
    common.print_table(header, table)


if __name__ == "__main__":
    main()
