"""How English words an action item, a decision and a date. Repeats are bounded."""

import re


def _words(words: str) -> str:
    return f"(?:{'|'.join(words.split()).replace('_', ' ')})"


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.IGNORECASE)


WORK = _words(
    """add address adjust amend analy[sz]e announce approve archive arrange ask assign audit
    benchmark book bring build buy calculate call cancel change chase check circle_back circulate
    clarify clean close collect compare compile complete configure confirm connect contact
    coordinate create cut debug decide define delete deliver deploy design dig_into discuss
    distribute do document double.check draft draw_up edit e-?mail enable escalate estimate evaluate
    explore export figure_out file fill finali[sz]e find finish fix flag follow.up forward gather
    get give handle hire implement inform install interview introduce investigate invite launch list
    log look_at look_into loop_in make measure meet merge message migrate monitor move negotiate
    notify open order organi[sz]e own pay pick_up ping plan post prepare present print prioriti[sz]e
    propose prototype provide publish pull push put raise reach_out read refactor release remind
    remove renew replace reply report request rerun reschedule research resend reserve resolve
    respond review revise rewrite roll rotate run schedule scope send set_up share ship sign
    sort_out speak submit summari[sz]e sync take talk tell test track train translate triage update
    upgrade upload validate verify work_on work_with write let_\\w+_know"""
)
STARTS_WITH_WORK = re.compile(rf"{WORK}\b", re.IGNORECASE)
NO_WORK = _any_of(
    "^" + _words("be have need say think see try admit bet miss never not lose want hear tell_you")
)

_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_SHORT_DAY = r"(?:mon|tues?|wed|thu(?:rs?)?|fri)"
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_NTH = r"\d{1,2}(?:st|nd|rd|th)?"
DATE = (
    rf"(?:(?:{_DAY}|{_SHORT_DAY}),? )?(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[/.-]\d\d?[/.-]\d{{2,4}}"
    rf"|{MONTH}\.? {_NTH}(?:,? \d{{4}})?|{_NTH}[ -](?:of )?{MONTH}(?:,?[ -]\d{{4}})?)(?!\d)"
)
_SOON = (
    r"today|tomorrow(?: morning| afternoon)?|tonight|asap|eod|eow|cob"
    rf"|(?:this|next) (?:week|month|sprint|morning|afternoon|{_DAY})"
)
_WHEN = (
    rf"{DATE}|(?:the )?end of (?:the |this |next )?(?:day|week|month|quarter|sprint|year|{MONTH})"
    rf"|(?:eod |cob )?(?:{_DAY}|{_SHORT_DAY})(?: \d\d?/\d\d?| morning| afternoon)?|{_SOON}"
    r"|\d\d?/\d\d?|the \d\d?(?:st|nd|rd|th)|(?:the |our )?next (?:meeting|call|sync)|noon"
)
WHEN = re.compile(_WHEN, re.IGNORECASE)
DUE = re.compile(
    rf"(?:\b(?:by|before|on|until|due(?: date| by| on)?:?|deadline:?) ({_WHEN})"
    rf"|\b({_SOON})|(?:[(,–—-] ?|📅 ?)({_WHEN})(?=[).]*$))\b(?!')",
    re.IGNORECASE,
)

HEDGE = _any_of(
    r"maybe|perhaps|probably|possibly|potentially|might|hopefully|ideally|not sure|i guess|i think",
    r"^consider|^think about|try (?:to|and)|at some point|some ?day|eventually|tbc|tentative\w*",
    r"if (?:i|we|there(?:'s| is)) (?:\w+ ){0,2}(?:time|chance)|if (?:needed|possible|necessary)",
    r"if (?:i|we) can|(?:if )?time permit\w+|nice to have|(?<!so )(?:we|i) could",
)
NOBODY = _any_of(r"^(?:some|any)(?:one|body)|^(?:tbd|tba|unassigned|nobody)|owner:? tbd|no owner")
SMALL_TALK = _any_of(
    r"(?:share|sharing) (?:my|the|your|our) (?:screen|window|tab|audio)",
    r"(?:un)?mute|(?:my|your) (?:camera|video|mic|microphone|headphones|headset|connection)",
    r"(?:start|stop|pause) (?:the )?(?:recording|transcri\w+|sharing)|in(?:to)? the chat",
    r"^(?:take|get|give|make|do|have) (?:\w+ )?(?:a|an|some|my|\w+ minutes?) (?:\w+ )?"
    r"(?:step back|break|coffee|tea|water|lunch|moment|minute|sec|second|back|overview|example"
    r"|update|recap|intro\w*|context|background|guess)",
    r"^take (?:the )?(?:notes|minutes|questions|over|it from here|that as|your word)",
    r"^(?:get (?:started|going|to (?:that|it|this))|move on|make \w+ (?:quick|brief|bigger))",
    r"^(?:talk|speak) (?:to|with) you(?: all| guys)?"
    r"(?: later| soon| then| next \w+| tomorrow|\W*$)",
    r"^(?:talk about|run (?:you )?through|take you through"
    r"|do my best|introduce myself)",
    r"^(?:pull|bring|put) (?:\w+ )?up|^open (?:it|the floor|things)|^add (?:that|one thing)\W*$",
    r"^(?:add|flag|confirm|report) that (?:we|i|it|they|there)|^tell you(?! (?:by|when|once))",
    r"real quick|right now|in a (?:sec|second|moment|minute)|next slide|^repeat|^speak up",
)
"""What is done within the meeting itself."""
_OF_THE_MEETING = r"(?:the |my |our |this )?(?:meeting|call|agenda|slides?|demo|intro\w*|screen)\b"
_A_THING = rf"(?!{_OF_THE_MEETING})(?:the|an?|our|my|his|her|their|those|these) \w"
_THROUGH = r"go (?:through|over)|show(?: \w+)?|walk \w+ through|hand(?: over| in)?|pass|wrap up"
WORK_AFTER_ALL = re.compile(
    rf"(?i)(?:start|begin|kick off)(?: work)?(?: on)? (?:{_A_THING}|(?!sharing|recording)\w+ing \w)"
    rf"|(?:{_THROUGH}) {_A_THING}.* (?:(?:to|with) (?!you|every|us\b)\w"
    rf"|(?:by|before|on) (?:{_WHEN})|tomorrow|next \w+)"
)
"""It begins as running a meeting does, but has an object, and a later time or someone else."""
RUNNING_IT = _any_of(
    r"^(?:start|begin|kick|hand|pass|turn|walk|show|go|let you go|join|drop|jump|hop|leave|wrap)"
)

_LIST_OF_WORK = (
    r"action[ -]?(?:items?|points?|list|plan)|actions?|next (?:steps?|actions)|to[ -]?do'?s?"
    r"(?: list)?|tasks|follow[ -]?ups?(?: tasks| actions| items)?|ais"
)
ACTIONS_HEADING = re.compile(
    r"(?:(?:suggested|key|new|agreed|open|my|our|immediate|summary of|\w+ (?:and|&)) )?"
    rf"(?:{_LIST_OF_WORK})(?: ?(?:and|&|/|by|for) ?[\w -]{{1,25}}| ?\(.{{1,30}}\))?",
    re.IGNORECASE,
)
DECISIONS_HEADING = re.compile(
    r"(?:key )?(?:decisions?(?: made| taken| log)?|decided|agreed|agreements|resolutions)",
    re.IGNORECASE,
)
PASSED_OVER_HEADING = re.compile(
    r"agenda(?: items)?|attendees|attendance|participants|present|apologies|done|completed.*",
    re.IGNORECASE,
)
EARLIER = _any_of(r"previous|last (?:week|time|meeting)|prior|carried over")
LABEL = re.compile(
    r"(?:meeting |quick |next |open |key )?"
    + _words(
        """notes? summary recap details discussion topics? agenda attendees participants present
        invited apologies date time location title subject meeting minutes transcript updates?
        status background context goals? risks? blockers? questions? issues? owners? due deadline
        priority links? resources attachments outline overview parking_lot aob other important
        reminder fyi urgent optional high medium low draft done tbc tbd"""
    ),
    re.IGNORECASE,
)
"""Words that stand where a name could."""

_MARK = r"(?:AI|AP|(?i:action(?: item| point)?s?|to[ -]?dos?|follow[ -]?ups?|next steps?))"
_MARKS = (
    rf"{_MARK}(?: #?\d+)?(?: ?[(\[]([^()\[\]]{{1,40}})[)\]])?(?: ?:| [–—-] )",
    rf"{_MARK} for ([\w ]{{1,30}}?)(?::|,| is to)",
    r"AI (@?\w+):",
    r"(?:\[(?:AI|(?i:action|todo))\]|TODO\b|ACTION\b(?! ITEM))(?: ?[:–—-])?",
)
ACTION_PREFIX = re.compile(rf"(?:{'|'.join(_MARKS)}) ?(?=\w|[@\[(\"'~])")
"""Its one group that matches, if any, is the owner."""
DECISION_PREFIX = re.compile(r"(?:decision|decided|agreed|resolved)(?::| [–—-]) (?=\S)", re.I)
DECIDED = _any_of(
    r"(?:we|the (?:team|group))(?:'ve| have| all)? (?:decided|agreed) (?:to|that|on|not|against)",
    r"it was (?:decided|agreed)|the decision is|(?:let's|we'll|we will) go with",
    r"^(?:decided|agreed) to",
)
FINISHED = re.compile(
    r"^~~.*~~|^(?:done|completed)(?::| -)"
    r"|(?:[(\[]|[:–—-] )(?:done|completed?|cancelled)[)\].]*$|[✅✔✓]",
    re.IGNORECASE,
)
NOTHING = re.compile(r"(?:none|n/?a|nothing|tbd|no (?:\w+ ){0,2}(?:action|step|task|decision)s?)\b")
