"""The development set's reference lists."""

from benchmarks.wrappings.forms import Paper, Slot, numbers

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
}


def _reference_list(paper: Paper) -> str:
    style = paper.rng.choice(list(_STYLES))
    entries = sorted(paper.several(f"${style}", 1 if paper.rng.random() < 0.15 else 2, 6))
    marks = ["[{}] ", "{}. "] if style == "ieee" else ["", "", "", "", "{}. ", "- "]
    mark, gap = paper.rng.choice(marks), paper.rng.choice(["\n", "\n\n"])
    return gap.join(mark.format(at) + entry for at, entry in enumerate(entries, 1))


SOURCES: dict[str, Slot] = {
    **_STYLES,
    "reference_list": _reference_list,
    "list_heading": (
        *("Works Cited", "Works Cited", "References", "References", "Bibliography", "Sources:"),
        *("Work Cited", "WORKS CITED", "Reference List", "Sources", "Citations:", "works cited:"),
    ),
    "co": ("Brandvold", "Achebe-Lund", "Tiwari", "Moncrieff", "de Souza"),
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
    ),
    "Article": lambda paper: paper["article"].title(),
    "book": ("The restless classroom", "A short history of the ballot", "How towns learn to walk"),
    "Book": lambda paper: paper["book"].title(),
    "journal": ("Journal of School Life", "Civic Studies Quarterly", "Review of Youth Research"),
    "site": ("The Harlow Courier", "LearnWell", "Science for Schools", "Northgate News"),
    "body_name": ("National Council on Study Habits", "Office of Road Research", "Teen Health Now"),
    "publisher": ("Larkspur Press", "Eastmere University Press", "Holt & Varley"),
    "city": ("New York", "London", "Chicago", "Boston, MA"),
    "volume": numbers(2, 68),
    "issue": numbers(1, 4),
    "pages": ("12-29", "101-118", "233\u201347", "5\u201319"),
    "path": (
        "learnwell.example.org/articles/$year/attention",
        "courier.example.com/news/local/story-$volume$day.html",
        "example.edu/research?id=$volume$year",
    ),
    "url": ("https://$path", "https://www.$path", "http://$path"),
    "doi": ("https://doi.org/10.5555/jsl.$year.0$volume", "doi:10.5555/$year$volume", ""),
}
