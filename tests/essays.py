"""Made-up essays whose score follows their length and wording, for training small models."""

import csv
import random

TOPICS = {
    "parks": "park garden bench tree pond playground grass path picnic fountain",
    "space": "rocket planet orbit moon telescope astronaut comet launch gravity crater",
    "food": "bread kitchen recipe soup market oven spice dinner harvest orchard",
}
SCALES = {"parks": (1, 6, 1), "space": (0, 3, 0.5), "food": (-2, 2, 1)}
PLAIN = "good nice big bad fun small cool old"
RICH = "remarkable essential sustainable beneficial considerable fragile generous intricate"
VERBS = "helps changes needs shows brings protects improves replaces follows supports"
LINKS = "because although when and but while"


def essay(topic, quality, rng):
    """`quality` runs from 0 to 1."""
    sentences = []
    for _ in range(4 + round(12 * quality) + rng.randrange(3)):
        one, two, three = rng.sample(TOPICS[topic].split(), 3)
        first, second = (
            rng.choice((RICH if rng.random() < quality else PLAIN).split()) for _ in "ab"
        )
        verb, link = rng.choice(VERBS.split()), rng.choice(LINKS.split())
        sentences.append(f"The {first} {one} {verb} a {two} {link} our {three} is {second}.")
    return " ".join(sentences)


def graded(topic, count, seed=0):
    rng = random.Random(f"{topic}/{seed}")
    low, high, step = SCALES[topic]
    levels = round((high - low) / step)
    rows = []
    for number in range(count):
        level = number % (levels + 1)
        text = essay(topic, level / levels, rng)
        rows.append(
            {"id": f"{topic}-{number}", "prompt": topic, "text": text, "score": low + level * step}
        )
    return rows


def write_csv(path, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_reader_data(folder):
    """The data's path, then options for more. An essay's first sentence is its position."""
    rows, further = graded("parks", 60) + graded("space", 42), graded("food", 30)
    parts = []
    for row in rows:
        text, cut = row["text"], row["text"].index(".") + 1
        parts.append({"id": row["id"], "start": 0, "end": cut, "type": "Position"})
        parts.append({"id": row["id"], "start": cut + 1, "end": len(text), "type": "Evidence"})
    tables = {
        "parts": parts,
        "rubrics": [
            {"text": r["text"], "wording": r["score"], "length": len(r["text"])} for r in further
        ],
        "unscored": [{"text": row["text"]} for row in graded("food", 5, seed=2)],
        "corrections": [
            {"sentence": "The park help a tree .", "mended": "The park helps a tree ."}
        ],
    }
    options = [f"--{name}={write_csv(folder / f'{name}.csv', own)}" for name, own in tables.items()]
    return [write_csv(folder / "data.csv", rows), *options]


def write_vectors(path):
    """Made-up word vectors in GloVe's format. The first number tells rich words from plain."""
    rng = random.Random(0)
    lines = [
        " ".join([word, *(f"{n:.4f}" for n in (lean, *(rng.gauss(0, 1) for _ in range(7))))])
        for words, lean in ((RICH, 40), (PLAIN, -40), (f"{VERBS} {LINKS} the a our is", 0))
        for word in words.split()
    ]
    path.write_text("\n".join(lines) + "\n")
    return path
