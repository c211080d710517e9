"""Classes of English words that tell where a name ends and where a clause begins."""

from handoff_voice.assistant.answers.slots import DAYS, NUMBERS
from handoff_voice.assistant.notation import word_set

MAIL_VERBS = word_set(
    """archive flag star snooze move file put leave keep draft reply respond answer label tag mark
    delete trash remove bin purge erase discard forward send unsubscribe block triage sort
    summarise summarize ignore skip print"""
)
VERBS = MAIL_VERBS | word_set(
    """ask tell notify text call ping post make create open raise log turn add write give show set
    run switch start save download upload translate pay accept decline book schedule remind play
    water order buy check read clean clear handle copy share export sync update empty throw get let
    auto automatically do go look find bring take report message email dump toss"""
)
NEGATIONS = word_set("dont do not never no nothing none stop avoid")
JOINERS = word_set("and then also but plus please so just finally oh ok okay")
CONDITIONS = word_set(
    """if unless when whenever while whilst until till once after before during except excluding
    only provided providing assuming as where wherever in on at for from with without within
    that which who whose whom other apart besides save not older newer over under depending
    though although however because since every each"""
)
BACK_REFERENCES = word_set("ones one those these them they it its theyre some any")
PREDICATES = word_set(
    "get gets are is go goes become becomes should can must need needs stay stays"
)
MAIL_NOUNS = word_set(
    """mail email emails inbox mailbox messages newsletter newsletters notifications receipts
    invoices invitations invites asks spam junk promotions alerts attachments replies gmail"""
)
ROLES = word_set(
    """boss manager ceo cto cfo wife husband partner mum mom dad mother father family friends friend
    client clients customer customers vendor vendors supplier suppliers recruiter recruiters
    strangers vip vips contacts bank landlord accountant lawyer doctor school investors students
    executives leadership management humans bots robots senders sender shops stores companies
    users managers parents kids partners salespeople"""
)
NOT_NAMES = (
    VERBS - word_set("mark bin ping")
    | NEGATIONS | JOINERS | CONDITIONS | BACK_REFERENCES | PREDICATES | MAIL_NOUNS | ROLES
    | word_set(f"""{DAYS} {DAYS.replace("day", "days")}
    a an the my our your his her their me us you i im we he she him this there here or nor to into
    about of by be been being was were has have had would could all anything everything something
    anyone anybody everyone everybody someone somebody nobody people others outside inside unknown
    external internal teammates teammate team colleagues colleague coworkers work real actual
    genuine clear direct questions requests tickets ticket mailing lists security calendar meeting
    mentioning containing mentions contains saying says regarding alone always now today yesterday
    tomorrow tonight last next week month year weekend weekends daily weekly immediately later
    old new unread important urgent long short big large boring else too instead than more less
    archived flagged moved deleted forwarded sent received marked addressed asking thanks thank
    emails writes sends mails automated right straight away unanswered again first rest most
    many few recent other stuff things like e""")
)  # fmt: skip
TRACKERS = word_set("jira linear github gitlab asana trello notion zendesk todoist")
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
AMOUNTS = (
    {word: n for n, word in enumerate(NUMBERS.split(), 1)}
    | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
    | {"a": 1, "an": 1, "fifteen": 15}
)
SERVICES = word_set(
    """github gitlab jira confluence slack linkedin twitter facebook instagram amazon paypal stripe
    uber lyft google apple microsoft notion linear asana trello figma zoom dropbox substack medium
    sentry datadog pagerduty salesforce aws youtube reddit ebay airbnb"""
)
"""Recognised before a noun even with no capital to go by: "github notifications"."""

_MAKING = word_set("file create open raise log become becomes turn turned logged filed make")
_STEMS = tuple(verb.removesuffix("e") for verb in MAIL_VERBS | {"clean", "check"})


def is_about_mail(said: list[str]) -> bool:
    """Whether words that could not be read still tell Handoff to do something with mail."""
    keys = set(said)
    if keys & {"ticket", "tickets"} and keys & _MAKING:
        return True
    if any(key.startswith(("archiv", "triag")) for key in keys):
        return True
    things = keys & (MAIL_NOUNS | {"anything", "everything"})
    return bool(things) and any(key.startswith(_STEMS) for key in keys - things)
