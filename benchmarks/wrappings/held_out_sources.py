"""The held-out set's reference lists. Do not read this if you change the prose rules."""

from benchmarks.wrappings.forms import Paper, Slot, numbers

_ENTRIES = {
    "mla_web": (
        "$surname, $forename. \u201c$Story.\u201d $paper, $nth $short_month $yr, $address.",
        "\u201c$Story.\u201d $reference_work, $press, $yr, $address.",
        "$office. \u201c$Story.\u201d $yr, https://$address. Accessed $nth $short_month 2025.",
        '$surname, $forename. "$Story." $paper, $nth $short_month $yr, p. A$digit. Student '
        "Research Collection, $address.",
    ),
    "mla_print": (
        "$surname, $forename. \u201c$Story.\u201d $anthology, edited by $editor, $press, $yr, "
        "pp. $range.",
        "$surname, $forename, and $editor. $monograph. 4th ed., $press, $yr.",
        "$monograph. Directed by $editor, Halfmoon Pictures, $yr.",
        "$surname, $forename. \u201c$Story.\u201d $review, vol. $nth, no. $digit, Spring $yr, pp. "
        "$range, https://doi.org/10.5555/$serial.",
    ),
    "apa_seventh": (
        "$surname, $letter., & Okonjo, T. B. ($yr). $story. $review, $nth($digit), Article "
        "e$serial. https://doi.org/10.5555/$serial",
        "$surname, $letter. ($yr, $long_month $nth). $story. $paper. https://$address",
        "$office. ($yr). $story (Report No. $yr-$nth). https://$address",
        "$surname, $letter. (Host). ($yr). $story [Audio podcast episode]. In Homeroom Hour.",
    ),
    "author_date": (
        "$surname, $forename. $yr. $monograph. $town: $press.",
        "$surname $letter ($yr) $story. $review $nth:$range",
        "$surname, $letter. ($yr). $monograph. $town, $press.",
    ),
    "half_remembered": (
        "$surname, $forename. $Story. $yr",
        "$paper. \u201c$story\u201d $long_month $yr. $address",
        "$Story by $forename $surname, $paper",
        "$monograph, chapter $digit",
        "$reference_work ($address)",
    ),
    "labelled": (
        "Title: $Story\nAuthor: $forename $surname\nWebsite: https://$address",
        "$Story\nhttps://$address",
    ),
    "addresses": ("https://$address", "https://$address ", "https://docs.example.com/d/1x$serial"),
    "annotated": (
        "$surname, $forename. \u201c$Story.\u201d $paper, $yr.\nI used this for my statistics.",
        "$surname, $forename. $monograph. $press, $yr.\nThis book gave me the other side's view.",
    ),
}
_SHARES = (7, 3, 5, 2, 3, 1, 3, 1)


def _citations(paper: Paper) -> str:
    rng = paper.rng
    (style,) = rng.choices(list(_ENTRIES), _SHARES)
    entries = paper.several(f"${style}", 1, 5)
    if rng.random() < 0.2:  # One more, added in haste.
        entries += paper.several(rng.choice(["$addresses", "$half_remembered"]), 1, 1)
    elif rng.random() < 0.7:
        entries.sort()
    lead = rng.choice([*[""] * 10, "\t", "\u2022 ", "{}. ", "Source {}: "])
    lines = (lead.format(at) + entry for at, entry in enumerate(entries, 1))
    return rng.choice(["\n", "\n", "\n\n", "\r\n"]).join(lines)


CITATIONS: dict[str, Slot] = {
    **_ENTRIES,
    "citations": _citations,
    "label": (
        *["Works Cited"] * 7,
        *["References"] * 4,
        *("Bibliography", "Bibliography", "Sources", "sources -", "Work cited:", "Cited Works"),
        *("Reference", "Links:", "Websites I used:", "MLA Citations", "V. References"),
    ),
    "letter": lambda paper: paper["forename"][0],
    "story": (
        "Later bells, better grades",
        "Can a phone ban bring back lunchtime conversation",
        "Self-driving shuttles get a cool welcome downtown",
        "Measuring belonging in ninth grade: A mixed-methods study",
        "The case for paying students to tutor",
        "Five myths about the swing states",
        "How one village gave up its parking lots",
    ),
    "Story": lambda paper: " ".join(
        word if word in ("a", "the", "for", "to") else word.capitalize()
        for word in paper["story"].split()
    ),
    "monograph": ("Detention", "The Long Way to School", "Reading Faces: What Machines Get Wrong"),
    "anthology": ("Arguments for Our Time", "The Kestrel Reader", "Viewpoints on Education"),
    "editor": ("Colm Hathersage", "Renata B. Szalai", "Oyelaran Pike"),
    "review": ("Teaching and Mind", "Transport Policy Letters", "Northern Journal of Psychology"),
    "paper": ("Gorse County Ledger", "The Evening Lantern", "BrightDesk", "Channel 14 News"),
    "reference_work": ("Encyclopedia Corvina", "Factbook Junior", "OpenAlmanac"),
    "office": ("Bureau of Learning Statistics", "Wexcombe Foundation", "Parents for Play"),
    "press": ("Kestrel House", "Marlowe-Finch", "U of Wexcombe P", "Corvina, Inc."),
    "town": ("Melbourne", "Cambridge, MA", "Edinburgh", "Minneapolis"),
    "range": ("3\u201318", "56-74", "209\u201331", "640\u2013652"),
    "serial": numbers(104200, 104900),
    "address": (
        "www.lantern.example.com/opinion/later-bells-better-grades-$serial",
        "corvina.example.org/topic/public-transport",
        "stats.example.net/fastfacts/display.asp?id=$nth",
        "brightdesk.example.com/blog/$yr/0$digit/phones",
    ),
}
