"""The words that deny, doubt or set aside a finding, and those that end their reach."""

from enum import IntEnum


class Cue(IntEnum):
    NONE = 0
    DENIES_NEXT = 1
    DENIES_PREVIOUS = 2
    DENIES_EITHER = 3
    """What follows it directly, or else what came before: "resolved"."""
    DOUBTS_NEXT = 4
    DOUBTS_PREVIOUS = 5
    DOUBTS_EITHER = 6
    DOUBTS_BOTH = 7
    SETS_ASIDE = 8
    """History, indications and advice say nothing about this picture."""
    TURN = 9
    """A new statement starts."""
    COMMA = 10
    AND = 11
    OR = 12
    WITH = 13
    VERB = 14
    NORMAL = 15
    INERT = 16
    """Holds a cue or a term, and is neither."""


_SEEN = (
    "(seen|identified|present|visualized|visible|demonstrated|evident|appreciated|noted|detected"
    "|apparent|observed|found|shown|appreciable)"
)
_CLEARLY = "(definitely|clearly|convincingly|currently|definitively|confidently|)"
_ENTIRELY = "(entirely|completely|definitely|definitively|totally|fully|)"
_CANNOT = "(cannot|can not|can t|could not)"

CUES: dict[Cue, list[str]] = {
    Cue.DENIES_NEXT: [
        "(without|neither|nor|never|w / o)",
        "(negative for|free of|clear of|absence of|lack of|rather than|instead of)",
        "(resolution|removal|clearing|clearance|extraction|discontinuation) of",
        "(fail|failed) to (show|demonstrate|reveal)",
        "(doesn|don|isn|aren|didn) t",
    ],
    Cue.DENIES_PREVIOUS: [
        f"(not|no longer) {_CLEARLY} {_SEEN}",
        f"(not|no longer) {_CLEARLY} {_SEEN} on (this|today|the current|the present)",
        f"{_CANNOT} be {_CLEARLY} {_SEEN}",
        f"(isn|aren) t {_SEEN}",
        "(not|no longer) (suspected|in place)",
        "(none|nil|ruled out|excluded|gone|taken out)",
    ],
    Cue.DENIES_EITHER: [
        "(no|not|no longer|absent|negative|resolved|removed|cleared|discontinued|explanted)",
    ],
    Cue.DOUBTS_NEXT: [
        "(may|might|could|maybe|perhaps|possibly|probably|presumably|presumed|potentially)",
        "(suspicious|suspicion|concerning|concern|worrisome) (for|of)",
        "(suggest|suggesting|suggestive|suggestion|suspect|question|questionably|query|possibility)",
        "(favor|favoring|favour|favouring|differential|consideration|equivocal|potential|either)",
        f"({_CANNOT[1:-1]}|difficult to|unable to|not|hard to) {_ENTIRELY} (exclude|rule out)",
        "correlate (clinically|) for",
    ],
    Cue.DOUBTS_PREVIOUS: [
        f"{_CANNOT} {_ENTIRELY} be {_ENTIRELY} (excluded|ruled out)",
        f"not (be|been|) {_ENTIRELY} (excluded|ruled out)",
        "(is|are|remain) (difficult|hard) to (exclude|rule out)",
        "(may|might|could) (also|) be (present|considered)",
        "(may|might|could|can) (also|) have (this|a similar|similar|the same) appearance",
        "(is|remain) (also|) a (possibility|consideration|concern)",
        "(should|must) (also|) be (considered|excluded)",
        "(is|are|remain) in the differential",
    ],
    Cue.DOUBTS_EITHER: [
        "(possible|probable|likely|unlikely|questionable|questioned|suspected|favored|favoured)",
        "(suggested|doubtful|?)",
    ],
    Cue.DOUBTS_BOTH: ["(versus|vs)", "and / or"],
    Cue.SETS_ASIDE: [
        "(history|hx|h / o|indication|reason for exam|reason for examination)",
        "(evaluate|evaluation|assess|assessment|eval|screen|screening|workup|monitor|look) for",
        "(rule out|r / o|to exclude|if|in case of|risk of|risk for|treated for|referred for)",
        "(sensitive|sensitivity|insensitive) (for|in|to)",
        "(detection of|detecting|to detect)",
        "clinical (concern|suspicion) (for|of)",
        "(may|might) not (demonstrate|show|detect|reveal)",
        "(ensure|document|confirm|until|to) (complete|) (resolution|clearing) of",
    ],
    Cue.TURN: [
        "(but|however|although|though|except|yet|whereas|while|otherwise|nevertheless|besides|;)",
        "(apart from|aside from|other than|exception of|despite|save for|which|because|given)",
        "there (is|are|has|have|was|were|remain|appear|continue)",
        "positive for",
        "(no|without) (significant|appreciable|substantial|definite|) (interval|) "
        "(change|increase|decrease|improvement|worsening|progression) (in|of|to)",
        "(no|without) (significant|appreciable|substantial|) (interval|) change",
    ],
    Cue.COMMA: ["(,|:)"],
    Cue.AND: ["and", "as well as"],
    Cue.OR: ["(or|/)"],
    Cue.WITH: ["with"],
    Cue.VERB: [
        "(is|are|was|were|has|have|appear|remain|seem|persist|show|demonstrate|reveal|look)",
    ],
    Cue.NORMAL: ["(normal|unremarkable|clear|intact|sharp|midline|normally)"],
    Cue.INERT: [
        "not (significantly|substantially|appreciably|) (changed|improved|increased in size)",
        f"not (yet|) {_ENTIRELY} (been|) (resolved|cleared|removed)",
        "(partially|partly|nearly|almost|largely|mostly|incompletely) (completely|) "
        "(resolved|cleared)",
        "(partial|incomplete|near|near complete|nearly complete|almost complete) (interval|) "
        "(resolution|clearing) of",
        f"not {_CLEARLY} {_SEEN} (on|in) (the|) (prior|previous|comparison|earlier)",
        f"not (previously {_SEEN}|{_SEEN} previously|well {_SEEN}|only)",
        "(with|and) (or|and|) without contrast",
        "(consistent|compatible|in keeping|associated) with",
        "(non|un) (calcified|enlarged|dilated)",
        "(mass effect|body mass|bone density|bone mineral density|large airway|soft tissue density)",
        "(ekg|ecg|monitor|monitoring|oxygen) (lead|device|tubing)",
        "(tb|tuberculosis) (test|skin test|exposure)",
        "(x|gamma) ray tube",
    ],
}

OPENS_STATEMENT = frozenset(
    "the a an mild mildly moderate moderately severe marked minimal slight small tiny trace stable"
    " unchanged persistent chronic old healed multiple bilateral left right low borderline only"
    " residual again likely probable possible new increased increasing worsening".split()
)
"""After a comma or "and", these start a new statement, unless an "or" shows that a list goes on."""

SINGULAR_VERBS = frozenset({"is", "was", "has"})
