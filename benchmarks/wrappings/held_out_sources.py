"""The held-out set's reference lists. Do not read this if you change the prose rules."""

import textwrap

from benchmarks.wrappings.forms import Paper, Slot, numbers

# As citation generators, databases and footnotes give them, and as students copy them by hand.
_MANNERS = {
    "generator": (
        "$family, $given. \u201c$Headline.\u201d $outlet, $outlet, $dd $abbr $yyyy, $bare.",
        "\u201c$Headline | $outlet.\u201d $host, $yyyy, $bare. Accessed $dd $abbr $yyyy.",
        "$agency. \u201c$Headline.\u201d YouTube, uploaded by $outlet, $dd $abbr $yyyy, $link.",
        "$family, $given. \u201c$Headline.\u201d $periodical, vol. $vol, $yyyy, p. $page. JSTOR.",
    ),
    "older_mla": (
        '$family, $given. "$Headline." $periodical $vol.2 ($yyyy): $span. Print.',
        "$family, $given, ed. $volume_title. $place: $house, $yyyy. Print.",
        '"$Headline." $outlet. $agency, n.d. Web. $dd $abbr $yyyy. <$link>.',
        "$family, $given. Personal interview. $dd $abbr $yyyy.",
    ),
    "psychology": (
        "$family, $i. M., $second, A., & Yoon, H.-J. ($yyyy). $headline. $periodical, $vol, $span.",
        "$family, $i. (${yyyy}a). $headline. In L. $second (Ed.), $volume_title (pp. $span). "
        "$house.",
        "$agency. (n.d.). $headline [Fact sheet]. $link",
        "$family, $i. ($yyyy). $headline [Doctoral dissertation, University of Tarn]. $link",
    ),
    "notes": (
        "$given $family, $volume_title ($place: $house, $yyyy), $page.",
        "$given $family, \u201c$Headline,\u201d $outlet, $full_month $dd, $yyyy, $link.",
        "$given $family and Ruth $second, \u201c$Headline,\u201d $periodical $vol ($yyyy): $page.",
    ),
    "turabian": (
        "$family, $given. $volume_title. Translated by Ruth $second. $place: $house, $yyyy.",
        "$agency. \u201c$Headline.\u201d Accessed $full_month $dd, $yyyy. $link.",
    ),
    "british": (
        "$family, $i., $yyyy. $volume_title. 3rd edn. $place: $house.",
        "$agency, $yyyy. $headline. [online] Available at: <$link> [Accessed $dd $abbr $yyyy].",
        "$family, $i. & $second, D. $yyyy, \u2018$headline\u2019, $periodical, $vol, pp.$span.",
    ),
    "medical": (
        "$family ${i}A, $second B, et al. $headline. $periodical $yyyy; $vol: $span.",
        "$agency. $headline [Internet]. $yyyy [cited $yyyy $abbr $dd]. Available from: $link",
    ),
    "pasted": ("$link", "$link?utm_source=share&ref=$page", "$bare", "$link#:~:text=the%20study"),
    "by_hand": ("$Headline, $outlet, $yyyy", "$given $family, $volume_title", "$Headline: $link"),
}
_NUMBERED = ("notes", "medical")


def _sources(paper: Paper) -> str:
    rng = paper.rng
    manner = rng.choice([*_MANNERS, "generator", "psychology"])
    entries = paper.several(f"${manner}", 1, 7)
    if manner in _NUMBERED or rng.random() < 0.2:
        label = rng.choice(["{}. ", "{}.\t", "({}) ", "{}) ", "[{}] "])
        entries = [label.format(at) + entry for at, entry in enumerate(entries, 1)]
    else:
        entries.sort()
    if rng.random() < 0.15:  # A hanging indent made with the return and tab keys.
        wrapper = textwrap.TextWrapper(
            85, subsequent_indent="\t", break_long_words=False, break_on_hyphens=False
        )
        entries = [wrapper.fill(entry) for entry in entries]
    return rng.choice(["\n", "\n\n", "\n \n"]).join(entries)


SOURCES: dict[str, Slot] = {
    **_MANNERS,
    "sources": _sources,
    "caption": (
        *("Works Cited", "Works Cited:", "Works cited", "\t\t\tWorks Cited", "Works Cited Page"),
        *("References", "References:", "REFERENCES", "Bibliography:", "Works Consulted"),
        *("Sources used", "Resources", "Source(s):", "My sources", "**References**"),
    ),
    "second": ("Van der Wal", "Ferreira", "Quill", "Abdi"),
    "i": lambda paper: paper["given"][0],
    "headline": (
        "Young drivers are more distracted than they think",
        "Ten things parents should know about online school",
        "Peer effects on civic participation among rural youth",
        "Is the four-day week here to stay",
        "Mapping a hostile planet: Lessons from three probes",
        "After-school clubs and later earnings",
    ),
    "Headline": lambda paper: " ".join(
        word.capitalize() if len(word) > 3 else word for word in paper["headline"].split()
    ),
    "volume_title": ("Minds at Work", "The Vote and Its Discontents", "Growing Up Wired: A Guide"),
    "periodical": ("Adolescence and Society", "Am. J. Educ. Pract.", "Planetary Notes"),
    "outlet": ("Daily Meridian", "KidFacts", "WQRT", "The Tarn Valley Post"),
    "agency": ("Institute for Safer Streets", "Dept. of Youth Affairs", "Fenwick Research Center"),
    "house": ("Bramble Books", "Tarn UP", "Oakhurst and Sons"),
    "place": ("Oxford", "Toronto", "San Francisco", "Washington, DC"),
    "vol": numbers(1, 112),
    "page": numbers(3, 410),
    "span": ("44\u201361", "7-9", "1120\u20131134", "88-102"),
    "host": ("meridian.example.com", "kidfacts.example.org", "data.example.net"),
    "bare": ("$host/$yyyy/$dd/ten-things-to-know/", "$host/wiki/Civic_duty", "$host/r$page.pdf"),
    "link": ("https://$bare",),
}
