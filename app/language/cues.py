"""The words that deny, doubt or set aside a finding, and those that end their reach."""

from enum import IntEnum, auto

from app.language.words import expand, key_of, stem


class Cue(IntEnum):
    """Those up to HISTORY set a status. The rest give a sentence its shape."""

    NONE = 0
    DENIES_NEXT = auto()
    DENIES_PREVIOUS = auto()
    DENIES_EITHER = auto()
    """What follows it directly, or else what came before: "resolved"."""
    DOUBTS_NEXT = auto()
    DOUBTS_PREVIOUS = auto()
    DOUBTS_EITHER = auto()
    DOUBTS_BOTH = auto()
    SETS_ASIDE = auto()
    """Conditions, advice and the limits of radiography say nothing about this picture."""
    SETS_ASIDE_PREVIOUS = auto()
    HISTORY = auto()
    """Sets aside what follows, as far as the next verb."""
    TURN = auto()
    """A new statement starts."""
    AFFIRMS = auto()
    """What came just before is there, whatever was denied earlier: "is unchanged"."""
    COMMA = auto()
    AND = auto()
    OR = auto()
    WITH = auto()
    VERB = auto()
    NORMAL = auto()
    BRACKET = auto()
    BRACKET_END = auto()
    INERT = auto()
    """Holds a cue or a term, and is neither."""


_SEEN = (
    "(seen|identified|present|visualized|visible|demonstrated|evident|appreciated|noted|detected"
    "|apparent|observed|found|shown|appreciable|redemonstrated|confirmed|reproduced"
    "|discernible|detectable|identifiable|demonstrable)"
)
_CLEARLY = "(definitely|clearly|convincingly|currently|definitively|confidently|readily|again|)"
_ENTIRELY = "(entirely|completely|definitely|definitively|totally|fully|confidently|reliably|)"
_NO_REAL = (
    "(no|without|no evidence of|not been any|not much) (significant|appreciable|substantial"
    "|definite|relevant|acute|major|further|obvious|notable|real|gross|radiographic|) (interval|)"
)
_CANNOT = "(cannot|can not|can t|could not)"
_CONTRACTED = "(doesn|don|isn|aren|didn|wasn|weren)"

CUES: dict[Cue, list[str]] = {
    Cue.DENIES_NEXT: [
        "(show|with|demonstrate) (interval|complete|full) (interval|) resolution of",
        "(no|not|no longer|without|neither|nor|never|w / o|zero)",
        "(negative for|neg for|free of|free from|clear of|devoid of|absence of|lack of)",
        "(rather than|instead of)",
        "(resolution|removal|clearing|clearance|extraction|discontinuation|disappearance) of",
        "(fail|failed) to (show|demonstrate|reveal)",
        f"{_CONTRACTED} t",
        f"({_CANNOT[1:-1]}|unable to) (see|identify|detect|appreciate)",
        "(nothing|none of|unremarkable for|ve for|nor is there|nor are there)",
        "(not|don t) (think|believe) (that|) there",
        "(this|which|study|exam|film|radiograph) (excludes|rules out)",
        f"{_NO_REAL} change (or|of|to suggest|suggestive of|suggesting|consistent with)",
    ],
    Cue.DENIES_PREVIOUS: [
        f"(not|no longer) {_CLEARLY} {_SEEN}",
        f"(not|no longer) {_CLEARLY} {_SEEN} on (this|today|the current|the present)",
        f"{_CANNOT} be {_CLEARLY} {_SEEN}",
        f"{_CONTRACTED} t {_SEEN}",
        f"no longer be {_SEEN}",
        "(not|no longer) persist",
        f"nowhere (to be|) {_SEEN}",
        "(is|are) lacking",
        "(show|with|demonstrate) (interval|complete|full) (interval|) resolution",
        "(has|have) (completely|fully|) (re expanded|reexpanded)",
        "been (completely|fully) (drained|evacuated)",
        "(there is|there are) none",
        ": (n|neg)",
        "(not|no longer) (suspected|suggested|in place|in situ)",
        f"not (appear|seem) to be {_SEEN}",
        f"not (been|) (radiographically|) {_SEEN}",
        "(none|ruled out|excluded|gone|taken out|disappeared|removal|pulled out)",
        "not recurred",
    ],
    Cue.DENIES_EITHER: [
        "(absent|negative|resolved|removed|cleared|discontinued|explanted|nil)",
        "(been|was|were) (withdrawn|pulled)",
        "(is|are) (now|) out",
    ],
    Cue.DOUBTS_NEXT: [
        "(may|might|could|maybe|perhaps|possibly|probably|presumably|presumed|potentially)",
        "(can|would) (represent|reflect|be seen in|be seen with)",
        "(uncertain|unclear|not clear|indeterminate) (if|whether|for)",
        "(whether|if any|ddx|poss|prob|presumptive|consider)",
        "(thought|felt|believed|favored|favoured) to (be|represent|reflect)",
        "(uncertain|unclear|not clear|) (whether) there",
        "(uncertain|unclear|not clear) if there",
        "normal (or|to)",
        "(suspicious|suspicion|concerning|concern|worrisome) (for|of)",
        "(suggest|suggesting|suggestive|suggestion|suspect|question|questionably|query|possibility)",
        "(favor|favoring|favour|favouring|differential|consideration|equivocal|potential|either)",
        f"({_CANNOT[1:-1]}|difficult to|unable to|not|hard to) {_ENTIRELY} (exclude|rule out)",
        "(it is|) (impossible|not possible) to (exclude|rule out)",
        "it is (difficult|hard) to (exclude|rule out)",
        "correlate (clinically|) for",
    ],
    Cue.DOUBTS_PREVIOUS: [
        f"{_CANNOT} {_ENTIRELY} be {_ENTIRELY} (excluded|ruled out)",
        f"not (be|been|) {_ENTIRELY} (excluded|ruled out)",
        f"(is|are|remain|would be) (difficult|hard|impossible) to {_ENTIRELY} (exclude|rule out)",
        "not (excludable|well seen|well visualized|well demonstrated|well appreciated)",
        "(is|are) (also|) (considered|uncertain|equivocal)",
        "(may|might|could) (also|) be (present|considered|developing|superimposed)",
        "(may|might|could) (also|) (coexist|appear similar|look similar)",
        "(may|might|could|can) (also|) have (this|a similar|similar|the same) appearance",
        "(is|are|remain) (also|) (a|another|) (possibility|consideration|concern)",
        "(may|might|could) have (resolved|cleared)",
        "(should|must|need to|has to) (also|) be (considered|excluded)",
        "(is|are|remain) in the differential",
        f"(probably|possibly|likely) (also|) {_SEEN}",
        "(is|are) not (definite|certain)",
        ": (indeterminate|equivocal|uncertain|maybe)",
    ],
    Cue.DOUBTS_EITHER: [
        "(possible|probable|likely|unlikely|questionable|questioned|suspected|favored|favoured)",
        "(suggested|doubtful|?)",
    ],
    Cue.DOUBTS_BOTH: ["(versus|vs)", "(favored|favoured) over", "more likely than", "and / or"],
    Cue.SETS_ASIDE: [
        "(evaluate|evaluation|assess|assessment|eval|screen|screening|workup|monitor|look) for",
        "(to|better|further) evaluate for",
        "(check|limited|suboptimal|surveillance) for",
        "(exclude|evaluate|eval|follow up of|followup of)",
        "(rule out|r / o|to exclude|if|if there|should there|in case of|risk of|risk for)",
        "(can|could|may|might) (obscure|mask|hide|miss)",
        "(sensitive|sensitivity|insensitive) (for|in|to)",
        "(detection of|detecting|to detect)",
        "clinical (concern|suspicion) (for|of)",
        "(may|might) not (demonstrate|show|detect|reveal)",
        "(ensure|document|confirm|until|to) (complete|) (resolution|clearing) of",
    ],
    Cue.SETS_ASIDE_PREVIOUS: [
        f"(may|might) not be {_SEEN}",
        "(may|might|can|could) be (missed|occult|radiographically occult)",
        "(by history|is suspected clinically|is clinically suspected)",
    ],
    Cue.HISTORY: [
        "(history|hx|pmh|h / o|indication|reason for exam|reason for examination)",
        "(treated for|referred for|admitted for|admitted with|presents with|presenting with)",
        "(evaluation|assessment) of",
    ],
    Cue.AFFIRMS: [
        "(is|are|appear|remain) (unchanged|stable|similar|again|still|larger|smaller|worse|new)",
        "(persist|in place|in situ|terminate|yes)",
    ],
    Cue.BRACKET: ["["],
    Cue.BRACKET_END: ["]"],
    Cue.TURN: [
        "(but|however|although|though|except|yet|whereas|while|otherwise|nevertheless|besides|;)",
        "(apart from|aside from|other than|exception of|despite|save for)",
        "(because|given|since|now with)",
        "(beyond|excluding|save|on a background of|in this patient with|in a patient with)",
        "(to explain|to account for) (the|this|these|patient s)",
        "(after|following|status post|s / p|in the setting of|limited by|limited due to)",
        "(and|with) (interval|new|) (placement|insertion|development) of",
        "there",
        "positive for",
        f"{_NO_REAL} (increase|decrease|improvement|worsening|progression) (in|of|to)",
        f"{_NO_REAL} (growth|reduction|resolution|clearing) (in|of)",
        f"{_NO_REAL} (change|difference) (in|to|)",
        f"{_NO_REAL} change of (the|a|position|size|left|right|bilateral|small|mild|moderate)",
    ],
    Cue.COMMA: ["(,|:)"],
    Cue.AND: ["and", "as well as"],
    Cue.OR: ["(or|/)"],
    Cue.WITH: ["with"],
    Cue.VERB: [
        "(is|are|was|were|has|have|appear|remain|seem|show|demonstrate|reveal|look)",
    ],
    Cue.NORMAL: ["(normal|unremarkable|clear|intact|sharp|midline|normally|low normal)"],
    Cue.INERT: [
        "not (significantly|substantially|appreciably|) (changed|improved|progressed|worsened)",
        "not (significantly|) (increased|decreased|changed) in size",
        "that there",
        "(the following|not insignificant|further evaluation of|further assessment of)",
        "(recommend|suggest|advise|consider|before|prior to) removal (of|)",
        "(hasn|haven) t (yet|) (resolved|cleared|changed)",
        "(been|was|were) (withdrawn|pulled) (back|by|slightly|to|into|and now)",
        "(is|are) out of",
        "(follow up of|followup of|evaluate) (the|this|these)",
        "(to|better|further) evaluate",
        "lung (has|have) (completely|fully|) (re expanded|reexpanded)",
        "consider (a|) (chest|repeat|dedicated|) (ct|mri|follow up|followup|imaging|radiograph)",
        "(this|which|study|exam|film|radiograph) excludes the",
        "(consistent|compatible|in keeping) with (the|) (patient s|) (known|) history of",
        "vascular engorgement (is|appear) within",
        f"not (yet|) {_ENTIRELY} (been|) (resolved|cleared|removed)",
        "(partially|partly|nearly|almost|largely|mostly|incompletely) (completely|) "
        "(resolved|cleared)",
        "(partial|incomplete|near|near complete|nearly complete|almost complete|near total|some"
        "|slight|minimal|mild|further|continued) (interval|) (resolution|clearing) of",
        f"not {_CLEARLY} {_SEEN} (on|in) (the|) (prior|previous|comparison|earlier|lateral)",
        f"not {_SEEN} (on|in) (the|) (old|older|last|preceding)",
        f"not {_SEEN} on the (radiograph|film|study|exam|examination) (of|from|dated)",
        f"not previously {_SEEN}",
        f"not {_SEEN} (previously|before)",
        "(not only|no doubt|gram negative|lack of inspiration)",
        "no (larger|smaller|bigger|worse|better|different) than",
        "(should|to|can|could|must|will|may) be removed",
        "(with|and) (or|and|) without contrast",
        "(consistent|compatible|in keeping|associated) with",
        "(non|un) (calcified|enlarged|dilated)",
        "(mass effect|body mass|bone density|bone mineral density|large airway)",
        "soft tissue density",
        "(oxygen tubing|heart border|cardiac border)",
        "(in|from|of|since|dated) may",
        "(line|tube|device) (and|/|,) (line|tube|device) :",
        "(tb|tuberculosis) (test|skin test|exposure)",
        "(x|gamma) ray tube",
    ],
}


def _words(text: str) -> frozenset[str]:
    return frozenset(key_of(text))


SIDES = _words("left right bilateral bibasilar")
ARTICLES = _words("the a an")
GRADES = _words("mild moderate severe marked minimal slight small tiny trace stable unchanged")
OPENS_STATEMENT = (
    ARTICLES
    | GRADES
    | _words(
        "mildly moderately persistent chronic old healed multiple low borderline only just residual"
        " again new increased increasing worsening improved improving decreased decreasing"
        " continued known scattered incidental redemonstrated redemonstration similar some"
        " patchy streaky severely"
    )
)
"""After a comma or "and", these start a new statement, unless an "or" shows that a list goes on."""
NEVER_DENIED = _words("mild mildly minimal stable unchanged persistent")
"""Nobody lists these after "no", so they start a new statement even with an "or" to come."""
AWAITS_NOUN = _words("no for of left right acute new focal large")
"""A comma or "and" after these joins two adjectives, not two statements."""
CATCH_ALLS = _words("abnormality disease process finding film comparison prior")
EXAMPLES = _words("specifically including such particularly namely especially like to e")
ENDS_CLAUSE = _words(", ; ) and but with since on from in at over after following as today")
"""A cue before one of these is about what came before it."""
LABEL_ENDS = _words(": ? =")
BARE_ANSWERS = _words("evidence sign definite significant")
PREDICATES = frozenset(stem(word) for word in expand([_SEEN]))
"""They complete a denial, so a comma after one is no longer in its list."""
PLACES = _words("in within around from to near at beside along of")
TRACES = _words(
    "evidence sign trace recurrence visualization persistence any residual remnant demonstration"
    " indication suggestion return reaccumulation finding feature or"
)
"""With one, "no sign of the nodule" denies it; "no growth of the nodule" does not."""
PARTS = _words("tip extent")
ENDINGS = _words("removal resolution clearing clearance extraction discontinuation")
AUXILIARIES = _words("is are was were has have been now since")
SINGULAR_VERBS = _words("is was has")
NOTHING_NAMED = _words("abnormality disease process finding")
"""A denial may be complete after one of these, full stop or not."""
CERTAINTIES = _words("definite obvious")
MOVED = _words("withdrawn pulled")
OPENS_LIST = _words("differential ddx")
ASIDES = _words("which now since")
PAST = _words("old chronic known multiple healed")
