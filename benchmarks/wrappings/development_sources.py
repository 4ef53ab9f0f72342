"""The development set's reference lists."""

import textwrap

from benchmarks.wrappings.forms import Paper, Slot, numbers

# As style guides, citation generators and footnotes give them, and as students copy them by hand.
_STYLES = {
    "mla": (
        '$last, $first. "$Article." $journal, vol. $volume, no. $issue, $year, pp. $pages.',
        "$last, $first. $Book. $publisher, $year.",
        '"$Article." $site, $day $mon $year, www.$path. Accessed $day $mon 2024.',
        '$last, $first, and $other. "$Article." $site, $day $mon $year, $url.',
        '$last, $first, et al. "$Article." $site. N.p., $day $mon $year. Web.',
    ),
    "apa": (
        "$last, $initial. ($year). $article. $journal, $volume($issue), $pages. $doi",
        "$last, $initial., & $co, R. T. ($year). $book (2nd ed.). $publisher.",
        "$body_name. ($year, $month $day). $article. $site. $url",
        "$article. (n.d.). Retrieved $month $day, $year, from $url",
    ),
    "chicago": (
        "$last, $first. $Book. $city: $publisher, $year.",
        '$last, $first. "$Article." $journal $volume, no. $issue ($year): $pages.',
        '$body_name. "$Article." Last modified $month $day, $year. $url.',
        '$last, $first, and $other. $year. "$Article." $journal $volume ($issue): $pages.',
    ),
    "harvard": (
        "$last, $initial. ($year) $book. $city: $publisher.",
        "$last, $initial. and $co, P. ($year) '$article', $journal, $volume($issue), pp. $pages.",
        "$body_name ($year) $article. Available at: $url (Accessed: $day $month 2023).",
    ),
    "ieee": (
        '$initial. $last, "$article," $journal, vol. $volume, pp. $pages, $year.',
        "$initial. $last and M. $co, $Book. $city: $publisher, $year.",
        "$last $initial, $co KL. $article. $journal. $year;$volume($issue):$pages.",
    ),
    "links": ("$url", "$url", "www.$path"),
    "casual": ('"$Article" by $first $last', "$site - $url", "$Book by $first $last ($year)"),
    "generator": (
        "$last, $first. \u201c$Headline.\u201d $site, $site, $day $mon $year, $path.",
        "\u201c$Headline | $site.\u201d $host, $year, $path. Accessed $day $mon $year.",
        "$body_name. \u201c$Headline.\u201d YouTube, uploaded by $site, $day $mon $year, $url.",
        "$last, $first. \u201c$Headline.\u201d $journal, vol. $volume, $year, p. $page. JSTOR.",
    ),
    "older_mla": (
        '$last, $first. "$Headline." $journal $volume.2 ($year): $pages. Print.',
        "$last, $first, ed. $volume_title. $city: $publisher, $year. Print.",
        '"$Headline." $site. $body_name, n.d. Web. $day $mon $year. <$url>.',
        "$last, $first. Personal interview. $day $mon $year.",
    ),
    "psychology": (
        "$last, $initial. M., $co, A., & Yoon, H.-J. ($year). $article. $journal, $volume, $pages.",
        "$last, $initial. (${year}a). $article. In L. $co (Ed.), $volume_title (pp. $pages). "
        "$publisher.",
        "$body_name. (n.d.). $article [Fact sheet]. $url",
        "$last, $initial. ($year). $article [Doctoral dissertation, University of Tarn]. $url",
    ),
    "notes": (
        "$first $last, $volume_title ($city: $publisher, $year), $page.",
        "$first $last, \u201c$Headline,\u201d $site, $month $day, $year, $url.",
        "$first $last and Ruth $co, \u201c$Headline,\u201d $journal $volume ($year): $page.",
    ),
    "turabian": (
        "$last, $first. $volume_title. Translated by Ruth $co. $city: $publisher, $year.",
        "$body_name. \u201c$Headline.\u201d Accessed $month $day, $year. $url.",
    ),
    "british": (
        "$last, $initial., $year. $volume_title. 3rd edn. $city: $publisher.",
        "$body_name, $year. $article. [online] Available at: <$url> [Accessed $day $mon $year].",
        "$last, $initial. & $co, D. $year, \u2018$article\u2019, $journal, $volume, pp.$pages.",
    ),
    "medical": (
        "$last ${initial}A, $co B, et al. $article. $journal $year; $volume: $pages.",
        "$body_name. $article [Internet]. $year [cited $year $mon $day]. Available from: $url",
    ),
    "pasted": ("$url", "$url?utm_source=share&ref=$page", "$path", "$url#:~:text=the%20study"),
    "by_hand": ("$Headline, $site, $year", "$first $last, $volume_title", "$Headline: $url"),
}
_NUMBERED = ("ieee", "notes", "medical")


def _reference_list(paper: Paper) -> str:
    rng = paper.rng
    style = rng.choice(list(_STYLES))
    entries = sorted(paper.several(f"${style}", 1, 7))
    if style in _NUMBERED or rng.random() < 0.25:
        mark = rng.choice(["{}. ", "{}.\t", "({}) ", "{}) ", "[{}] ", "- "])
        entries = [mark.format(index) + entry for index, entry in enumerate(entries, 1)]
    if rng.random() < 0.15:  # A hanging indent made with the return and tab keys.
        wrapper = textwrap.TextWrapper(
            85, subsequent_indent="\t", break_long_words=False, break_on_hyphens=False
        )
        entries = [wrapper.fill(entry) for entry in entries]
    return rng.choice(["\n", "\n\n", "\n \n"]).join(entries)


SOURCES: dict[str, Slot] = {
    **_STYLES,
    "reference_list": _reference_list,
    "list_heading": (
        *("Works Cited", "Works Cited", "References", "References", "Bibliography", "Sources:"),
        *("Work Cited", "WORKS CITED", "Reference List", "Sources", "Citations:", "works cited:"),
        *("Works Cited", "Works Cited:", "Works cited", "\t\t\tWorks Cited", "Works Cited Page"),
        *("References", "References:", "REFERENCES", "Bibliography:", "Works Consulted"),
        *("Sources used", "Resources", "Source(s):", "My sources", "**References**"),
    ),
    "co": (
        *("Brandvold", "Achebe-Lund", "Tiwari", "Moncrieff", "de Souza"),
        *("Van der Wal", "Ferreira", "Quill", "Abdi"),
    ),
    "other": ("Helen Brandvold", "Sanjay Tiwari", "Ian Moncrieff"),
    "initial": lambda paper: paper["first"][0],
    "article": (
        "Attention and the adolescent learner",
        "Why teenagers need more sleep than they get",
        "Does homework help? Evidence from twelve districts",
        "Traffic, air and health in three small cities",
        "What we lose when the library closes",
        "Screens in the classroom: A second look",
        "Volunteering is good for you, study finds",
        "Young drivers are more distracted than they think",
        "Ten things parents should know about online school",
        "Peer effects on civic participation among rural youth",
        "Is the four-day week here to stay",
        "Mapping a hostile planet: Lessons from three probes",
        "After-school clubs and later earnings",
    ),
    "Article": lambda paper: paper["article"].title(),
    "book": ("The restless classroom", "A short history of the ballot", "How towns learn to walk"),
    "Book": lambda paper: paper["book"].title(),
    "journal": (
        *("Journal of School Life", "Civic Studies Quarterly", "Review of Youth Research"),
        *("Adolescence and Society", "Am. J. Educ. Pract.", "Planetary Notes"),
    ),
    "site": (
        *("The Harlow Courier", "LearnWell", "Science for Schools", "Northgate News"),
        *("Daily Meridian", "KidFacts", "WQRT", "The Tarn Valley Post"),
    ),
    "body_name": (
        *("National Council on Study Habits", "Office of Road Research", "Teen Health Now"),
        *("Institute for Safer Streets", "Dept. of Youth Affairs", "Fenwick Research Center"),
    ),
    "publisher": (
        *("Larkspur Press", "Eastmere University Press", "Holt & Varley"),
        *("Bramble Books", "Tarn UP", "Oakhurst and Sons"),
    ),
    "city": (
        *("New York", "London", "Chicago", "Boston, MA"),
        *("Oxford", "Toronto", "San Francisco", "Washington, DC"),
    ),
    "volume": numbers(1, 112),
    "issue": numbers(1, 4),
    "pages": (
        *("12-29", "101-118", "233\u201347", "5\u201319"),
        *("44\u201361", "7-9", "1120\u20131134", "88-102"),
    ),
    "path": (
        "learnwell.example.org/articles/$year/attention",
        "courier.example.com/news/local/story-$volume$day.html",
        "example.edu/research?id=$volume$year",
        *("$host/$year/$day/ten-things-to-know/", "$host/wiki/Civic_duty", "$host/r$page.pdf"),
    ),
    "url": ("https://$path", "https://www.$path", "http://$path"),
    "doi": ("https://doi.org/10.5555/jsl.$year.0$volume", "doi:10.5555/$year$volume", ""),
    "Headline": lambda paper: " ".join(
        word.capitalize() if len(word) > 3 else word for word in paper["article"].split()
    ),
    "volume_title": ("Minds at Work", "The Vote and Its Discontents", "Growing Up Wired: A Guide"),
    "page": numbers(3, 410),
    "host": ("meridian.example.com", "kidfacts.example.org", "data.example.net"),
}
