"""The words that show what a sentence does, or what a task asks for."""

import re

from aes_sdk.core.text.terms import stem


def _any(phrases: str, before: str = r"\b") -> re.Pattern[str]:
    """A pattern for any of the phrases, which are patterns with a semicolon between them."""
    choices = re.sub(r"; *", "|", re.sub(r"\n *", "", phrases))
    return re.compile(rf"{before}(?:{choices})(?!\w)", re.IGNORECASE)


def _opening(phrases: str) -> re.Pattern[str]:
    return _any(phrases, r"^(?:(?:and|so|but|now|well),? )?")


# In a task.
ASKS_SUMMARY = _any("summar(?:y|i[sz]e); retell; pr[eé]cis")
ASKS_STORY = _any(
    r"""(?:write|tell|create) (?:an?|your) (?:\w+ ){0,2}(?:story|narrative|memoir|tale);
    diary entry; (?:(?:write|tell(?: us| me)?) about|describe) (?:an?|the|your) (?:\w+ ){0,2}
    (?:time|day|moment|experience|memory)"""
)
ASKS_ANALYSIS = _any(r"analy[sz]\w+; evaluat\w+; how (?:well |does )?the (?:author|poet|writer)")
ASKS_ARGUMENT = _any(
    r"""argu(?:e|ing|mentative); (?:an|your) argument; persua\w+; convinc\w+; position; opinion;
    agree or disagree; for or against; take a side; should (?:or should not|[^.?!]+\?)"""
)
ASKS_DESCRIPTION = _any(
    r"describe (?:a|an|your); pen ?pal; letter to (?:a|your) (?:friend|grand\w+)"
)
ASKS_REPORT = _any(
    "(?:lab|laboratory|practical) (?:report|write-?up); report on (?:the|your) exper\\w+"
)
ASKS_EXPLANATION = _any("report; explain; explanatory; review; discuss; compare")
ASKS_OWN_WORDS = _any("your own words")
ASKS_OTHER_SIDE = _any(r"counter-?\s?(?:claim|argument)s?; opposing; objections?; other side")
ASKS_SOURCE = _any(
    r"(?:the|this|these|from|both) (?:article|text|passage|excerpt|source|poem|novel|play|story)s?"
)
ASKS_CITATION = _any("cite; quote; quotations?")
ASKS = re.compile(
    r"\?$|(?:^|, )(?:also )?(?:explain|describe|summari[sz]e|state|name|list|give|write)\b",
    re.IGNORECASE,
)
LITERARY = _any(
    "poem; poet; novel; stanza; narrator; imagery; metaphor; symbol\\w*; mood; theme; the setting"
)
LETTER = re.compile(r"^\W*dear\b", re.IGNORECASE | re.MULTILINE)

BREAKS_OFF = re.compile(r"\b(?:because|and|but|or|if|when|the|an?|were)\W*$|[,:;]$")

# In an argument or an explanation.
VIEW = _any(
    r"""i (?:\w+ly |do |do not |don'?t |for one )?
    (?:believe|think|feel|agree|disagree|support|approve);
    in my (?:\w+ )?(?:opinion|view); my (?:position|opinion|view|claim) (?:is|on);
    i (?:\w+ly )?(?:urge|advise|suggest|recommend|ask that);
    i(?: a|')m (?:\w+ly )?(?:for|against|in favou?r|convinced|certain);
    i (?:would )?(?:prefer|choose|rather)"""
)
VERDICT = _any(
    r"""should(?:n'?t| not)?; i would (?:definitely |not )?(?:go|make|pick|choose);
     ought to; we (?:must|need to);
    (?:is|be|'s) (?:not )?(?:a|the) (?:\w+ )?(?:good|bad|great|terrible|best)[ ]
    (?:idea|choice|option|alternative);
    (?:is|are|be)(?:n'?t)? (?:not )?(?:\w+ )?
    (?:better|best|beneficial|valuable|worth|unfair|wrong)"""
)
ANNOUNCES = _any(
    r"""let'?s (?:talk|look); this essay;
    (?:going|about|like|here) to (?:tell|talk|explain|show|inform you about);
    i will (?:give|tell|explain|show|be); the following; my name is;
    did you know; there are (?:\w+ ){1,4}(?:reasons|ways)[^,:]*$; in \w+ ways\W*$"""
)
UNDECIDED = _any(
    r"""whether; should or should; or not; not sure; both; don'?t know; depend(?:s|ing); maybe;
    pros and; yes and no; but should(?:n'?t| not); (?:issue|question) is;
    (?<=^)should; good (?:\w+ )?(?:and|or) (?:a )?bad;
    (?:is|are) (?:believed|said|thought) to"""
)
OTHER_SIDE = _any(
    r"""(?:some|many|other|others|most)(?: \w+){0,3} (?:say|argue|think|believe|claim|feel|worry);
    (?:you|one|they|people) (?:may|might|could) (?:say|argue|think|object); critics; opponents;
    (?<=^)(?:\w+ )?(?!lets|studies|scientists|experts|doctors|researchers|statistics)\w+s[ ]
    (?:argue|insist|say) that"""
)
# Wide, because a comment may call the other side missing only if there is no trace of it.
CONCESSION = _any(
    r"""however; al?though; even though; the other (?:hand|side); admittedly; granted;
    (?:yes|sure)(?=,); it(?: is|'?s) true; despite; i (?:do )?(?:understand|know|get|realize) that;
    disagree; counter(?:claim|argument)s?; argues?; objections?; say that; downsides?; cons;
    (?:may|might) (?:\w+ )?(?:seem|say|think\w*|ask\w*|sound|wonder\w*); some (?:may|might|would);
    disadvantages?; drawbacks?; (?:good|bad|negative|positive) side; (?<=^)while; (?<=^)yet;
    (?<!i )(?:answer|insist|claim|object|think|believe)s? that;
    (?:that|who) (?:think|believe|say)s?; (?<=^)but"""
)
REPLY = _any("but; however; yet; although; though; still; nevertheless")
TURNS = re.compile(r"(?:^|[,;] )(?:but|however|yet)\b", re.IGNORECASE)
POINT = _opening(
    r"""first(?:ly| of all| off|(?=,)); second(?:ly)?; third(?:ly)?; lastly; finally;
    to begin(?: with)?; last but not least; next(?=,);
    (?:the (?!one)|my |a )?(?:one|another|first|second|third|last|final|main|next) (?:\w+ )?
    (?:reason|way|advantage|benefit|problem|point|obstacle); in addition; additionally;
    furthermore; moreover"""
)
CONCLUDES = _any(r"(?:in|to) (?:\w+ )?(?:conclu\w+|summary|sum|closing|summari[sz]e); all in all")
THAT_IS_WHY = _opening("(?:that|this)(?:'?s| is) why")
ENDING = _any(
    rf"""{CONCLUDES.pattern}; overall; in the end; i hope; thank(?:s| you); therefore; ultimately;
    (?:that|this|these|those)(?:'?s| is| are) (?:\w+ ){{0,3}}(?:why|reasons?); as you can see;
    please; sincerely; reasons"""
)
EXAMPLE = _any(r"for instance; example; such as; (?<=, )like; (?<=^)like; ex(?=[.:]); let'?s say")
OPENS_EXAMPLE = _opening("for (?:(?:an )?example|instance); (?:an|one|another) example")
IMAGINED = _opening(
    r"(?:for example,? )?(?:imagine|suppose|picture|(?:let'?s )?say (?:you|that|a))"
)
OWN_LIFE = _any(
    r"""when i (?:was|had|went|\w+ed);
    last (?:year|spring|summer|fall|autumn|winter|month|week|\w+day);
    one (?:time|day),? (?:i|my|we|when); (?:years?|months?) ago; i (?:once|used to|remember);
    friend of mine; i was at; (?:my|own|personal|from) experience;
    i had a; (?:in|during) my (?:\w+ ){1,2}class;
    for (?:example|instance),? (?:i(?! think| believe| would)|my);
    my (?:\w+ )?(?:mom|mum|mother|dad|father|sister|brother|cousin|aunt|uncle|grand\w+|friend)"""
)
# Wide, because a comment may ask for a real example only if there is no trace of one.
TELLS = _any(
    r"""my(?! (?:\w+ )?(?:opinion|reason|view|point|idea|name|letter|essay)); myself;
    (?:i|we) (?:\w+ly |once |also )?(?:was|were|had|did|went|got|saw|met|took|made|[a-z]+ed);
    i(?:'ve| have)? (?:seen|been|know (?:a|some|many|people|kids)); i (?:enjoy|like|love|play|go)"""
)
YEAR = _any(r"in (?:1[5-9]|20)\d\d")
SURVEY = _any("survey; poll; found that; conducted")
STUDIES = _any(r"(?:studies|research|statistics|scientists)(?: have| has)? (?:show|prove|say)[sn]?")
SELF = _any("i; me; my; we; our")
YOU = _any("you; your")
FIGURE = re.compile(
    r"(?<![\w@#])(?<!paragraph )(?<!source )(?<!page )(?<!policy )(?<!line )(?<!\()"
    r"(?:\d[\d,.]*\d(?!\w|\)|% (?:sure|agree))|\d (?:hours|times|years|million|percent|out of)"
    r"|(?:\w+teen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)\b)",
    re.IGNORECASE,
)
STATISTIC = _any(
    r"""(?!1[01]0\b)\d+ ?(?:%|percent); (?:\w+ty|five|ten) percent; \d+,\d{3}; \d million;
    (?:\d+|one|two|three|four|nine) out of (?:every )?(?:\d+|four|five|ten)"""
)
CAPITALISED = re.compile(r"(?<=[a-z0-9,] )[A-Z][a-z]{2,}")
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)+")
# Four words or more, and no title.
_NO_TITLE = "".join(f"(?<!{word} )" for word in "article story book titled called".split())
QUOTATION = re.compile(
    _NO_TITLE
    + r'(?<![\w.!?])"(?![^"]{0,60}: [A-Z])(?=[^"]*(?: [a-z][^"\s]* )[^"]* [a-z])'
    + r'\S[^"]{12,800}(?<! )"(?!,? [Bb]y [A-Z])'
)
QUOTATION_MARKS = re.compile(r"\"|(?<!\w)' ?\w[^']{15,}'(?!\w)")
ENDS_IN_QUOTATION = re.compile(r'"\W*(?:\([^)]*\)\W*)?$')
LEANS_BACK = _opening(
    r"""(?:this|that)(?! is (?:\w+ )?why| being said); (?:these|those) (?:are|were|can|will|would);
    it; they; he; she; which; because; i (?:think|say|believe) this; also,? (?:it|they)"""
)
SOURCE = _any(
    r"""(?:the|this) (?:author|writer|article|text|passage|excerpt|narrator|poem|poet|speaker);
    the novel; in paragraph; stanza;
    (?:says|states|writes)(?=,? ?")"""
)
ATTRIBUTION = _any(
    r"""according to; (?:author|article|passage|excerpt|narrator|source)\W?s?; the (?:text|story);
    paragraph; stanza; it (?:says|states|said); stated; states that; stud(?:y|ies) (?:by|from|at)"""
)
NAMES_AUTHORITY = re.compile(r"[Aa]ccording to (?:the )?[A-Z][\w.]*\w(?: [A-Z]\w+)*")
SAYS = _any(r"(?:it|text|author|article|story|passage) (?:also )?(?:say'?s|said|states|stated)")
JUDGES = _any(r"support\w*; convinc\w+; effective\w*; persua\w+; (?:good|great|poor) job; evidence")
INTERPRETS = _any("shows?; suggests?; uses; argues; presents; reveals; portrays; conveys; quote")
INTERPRETATION = _opening(
    r"""(?:this|that|these|which)(?: \w+){0,2} (?:shows?|means?|proves?|suggests?|tells?|reveals?|
    explains?|implies|demonstrates?|illustrates?); in other words; by (?:saying|using|\w+ing)"""
)
CAUSE = _any(
    r"""(?<=\w\w )(?<!just )(?<!but )because(?! of)(?: \S+){4,}; (?<=, )because(?: \S+){4,};
    so that; as a result; which (?:means|causes|makes|leads|is why)"""
)
GIVES_REASON = _any("because; since; (?<=\\w )so; therefore; due to; that way")

# In a report on an experiment.
NUMBER = re.compile(r"(?<![\w@])\d+(?:\.\d+)?(?!\. )")
FLAW = _any(r"sources? of error; (?:un|less )reliable; inaccurate; (?:un|not a )fair test")
RELIABILITY = _any(r"errors?; \w*reliab\w+; \w*accura\w+; \w*fair; mistakes?; improv\w+; next time")
REPORT = _any("experiment; hypothesis; results?; data; variables?; measured; degrees; grams; ml")

# In a model answer or a source.
MARKING = _any(r"accept\w*; alternativ\w+; answers?; correct; credit; following; fully; mention\w*")
# What an article begins and one of these words ends is mostly the name of a thing.
THING = re.compile(
    r"\b(?:the|an?) (?:[a-z-]+(?<!s)(?<!ed) )?[a-z]{3,}(?<!ed)(?<!ly)(?<!ing)"
    r"(?=[.,;:)]|$| (?:of|and|or|in|on|for|is|are|was|were|would|which|but|because|[a-z]+ing)\b)"
)

# In a story.
SPEECH = _any("said; asked; yelled; whispered; replied; shouted; called; screamed; cried; told")
SPOKEN = re.compile(r'(?<![\w.!?])"\S[^" ]* [^" ]+ [^"]+"')  # Three words or more.
SPEECH_OR_SELF = _any(f"{SPEECH.pattern}; i; you")
FEELING = re.compile(
    r"\b(?:was|were|felt|got|became) (?:(?:so|very|really|super|all|extremely|getting) )*"
    r"(happy|sad|scared|afraid|nervous|excited|angry|mad|upset|bored|embarrassed|proud|worried"
    r"|frustrated|annoyed|surprised|shocked|terrified|disappointed|relieved|impatient|anxious)\b",
    re.IGNORECASE,
)
SENSES = _any(
    r"""(?:smell|whisper|trembl|shiver|glow|sparkl|creak|groan|sting|thud|squeak|roar|
    crunch|splash|drip|sweat|stomp|slam|giggl|gasp|rustl|howl|buzz|flicker|grin|sigh)
    (?:e|es|s|ed|ing|ped|ping|med|d|ng)?; cold; icy; freezing; warm; golden; silver; loud; soft;
    sticky; salty; damp; muddy; dusty; shiny; tears; shaking; shook"""
)
TIME = _opening(
    r"""one (?:day|night|morning); the next (?:day|morning); after that; then; finally; later; soon;
    next(?=,| the); suddenly; at first; eventually; a few \w+ later; that night"""
)
GRIEF = _any(
    r"""die[ds]?; dead; death; dying; pass(?:ed|es) away; funeral; cancer; kill\w*; divorc\w+;
    abus\w+; suicid\w+"""
)
ACTION = _any(r"(?:i|we|he|she) (?:ran|walked|looked|sat|stood|saw|heard|grabbed|opened|jumped)")
TURN = _any("suddenly; finally; at last; all of a sudden; that's when; out of nowhere")
SIMILE = _any(r"(?<!i )(?<!would )(?<!was )(?<!not )like an?(?= \w+); as if; as \w+ as an?")
IN_GENERAL = _any("you(?:r|'re)?; people; someone; anyone; everyone; usually; always; life")
PAST = frozenset(
    "was were had said got did didn't wasn't couldn't went came told took saw walked looked asked "
    "felt knew ran sat waited started".split()
)
PRESENT = frozenset("is are can will should have has do don't may might can't isn't".split())

# Words that could stand in an essay on any subject.
GENERAL = frozenset(
    stem(word)
    for word in """
    able actual advantage affect agree argue argument article aspect author bad believe benefit
    beneficial best better big case certain choice choose clear come conclusion consider decide
    decision describe different disagree easy effect especially essay essential evidence example
    fact factor feel final first fun furthermore general give good great happen hard help idea
    impact important issue keep kind know last life look main matter mean moreover need new next
    nice numerous opinion option overall paragraph particular passage people person personally place
    point positive possible pretty probably problem put question reason result right second see seem
    several show side significant simple situation sometimes state stuff support sure take tell text
    think third time today topic true try type understand use valuable variety various view want
    world wrong
    """.split()
)
