"""What no list of words can match: numbers, a folder's name, a reason, the words of a reply."""

import re
from collections.abc import Iterator

from handoff_voice.assistant.notation import Utterance, word_set

DAYS = "monday tuesday wednesday thursday friday saturday sunday"
BINS = word_set("trash bin deleted rubbish garbage wastebasket")
_ENDS_A_FOLDER = word_set(
    """please thanks thank no not nope dont never wait actually sorry instead rather then but or if
    unless when whenever except because so now always from for to in into on at as with until it
    them this that these those i im me you we is are was oh hmm folder label too
    archive leave flag snooze reply delete forward send move put file the a an my ok okay yes yeah
    scratch cancel undo stop maybe perhaps hold hang next every each going ask draft keep which
    just later mate sir already also anyway right cheers"""
)
# "Move it to nine" is about a schedule, and "move it to the bin" is a deletion.
_NO_FOLDER = word_set(
    f"""{DAYS} today tomorrow tonight noon midnight morning afternoon evening weekdays weekends
    one two three four five six seven eight nine ten eleven twelve half quarter am pm oclock
    mondays tuesdays wednesdays thursdays fridays saturdays sundays daily hourly weekly earlier
    trash bin deleted rubbish garbage wastebasket inbox calendar playlist queue top bottom
    end front left right another other different same somewhere there here his her their your
    and ticket"""
)
_CLOCK = re.compile(r"\d{1,2}([:.]?\d\d)?([ap]m)?")
_LONGEST_FOLDER = 4
NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_LARGER = word_set("fifteen twenty thirty forty fifty sixty ninety")
# With one of these, a remark may take back, limit or replace the decision beside it.
_NO_ASIDE = word_set(
    """if unless when once until but or except only after before what wrong mistake joke joking
    kidding lie idea question option options answer said say meant mean want archive archived
    ticket reply leave keep flag snooze move delete forward send stop undo wait no one first second
    third last next other rest them all maybe sure to bad opposite"""
)
_OPENS_A_REPLY = word_set("i im ill ive id we weve yes no thanks thank sorry sure")
_LONGEST_ASIDE = 6


def folder(utterance: Utterance, at: int) -> Iterator[tuple[int, str]]:
    keys = utterance.keys
    if at >= len(keys) or _CLOCK.fullmatch(keys[at]):
        return
    for end in range(at + 1, min(at + _LONGEST_FOLDER, len(keys)) + 1):
        key = keys[end - 1]
        if key in _ENDS_A_FOLDER or (end > at + 1 and utterance.pause_before(end - 1)):
            return
        if key in ("and", "&") and end > at + 1:
            continue
        if key in _NO_FOLDER or not key[0].isalnum():
            return
        yield end, utterance.said(at, end)


def named_folder(utterance: Utterance, at: int) -> Iterator[tuple[int, str]]:
    """Folders such as "To Read", which only capitals, quotes or the word "folder" mark out."""
    words, text = utterance.words, utterance.text
    for end in range(at + 1, min(at + _LONGEST_FOLDER, len(words)) + 1):
        key = words[end - 1].key
        if key in word_set("trash bin deleted inbox archive the my a an folder no not and or"):
            return
        if end > at + 1 and utterance.pause_before(end - 1):
            return
        quoted = text[: words[at].start].endswith(('"', "“", "'", "‘")) and text[
            words[end - 1].end :
        ].lstrip(".,").startswith(('"', "”", "'", "’"))
        titled = words[at].key == "to" and text[words[at].start] == "T" and end == at + 2
        followed = utterance.keys[end : end + 1] == ["folder"] and words[
            at
        ].key not in _NO_FOLDER | word_set("that this some its")
        if quoted or titled or followed:
            yield end, utterance.said(at, end)


def dictation(utterance: Utterance, at: int) -> Iterator[tuple[int, str]]:
    """Everything to the end, with its closing punctuation."""
    if at < len(utterance.words):
        said = utterance.text[utterance.words[at].start :].strip()
        yield len(utterance.words), said.rstrip('"”') if said.count('"') != 2 else said


def clause(utterance: Utterance, at: int) -> Iterator[tuple[int, str]]:
    """Dictation after "that", which in "answer that email" introduces none."""
    rest = set(utterance.keys[at:])
    if not rest <= word_set("one email e mail message question thread please again now for me to"):
        yield from dictation(utterance, at)


def response(utterance: Utterance, at: int) -> Iterator[tuple[int, str]]:
    """Dictation that sounds like a reply. "Tell them ..." is also said to people in the room."""
    keys = utterance.keys[at:]
    if keys and (keys[0] in _OPENS_A_REPLY or keys[-1] in ("works", "fine")):
        yield from dictation(utterance, at)


def aside(utterance: Utterance, at: int) -> Iterator[tuple[int, str]]:
    for end in range(at + 1, min(at + _LONGEST_ASIDE, len(utterance.keys)) + 1):
        if utterance.keys[end - 1] in _NO_ASIDE or utterance.pause_before(end - 1):
            return
        yield end, ""


def end(utterance: Utterance, at: int) -> Iterator[tuple[int, str]]:
    if at == len(utterance.keys):
        yield at, ""


def number(utterance: Utterance, at: int) -> Iterator[tuple[int, str]]:
    return _counted(utterance, at, NUMBERS, "")


def ordinal(utterance: Utterance, at: int) -> Iterator[tuple[int, str]]:
    return _counted(utterance, at, _ORDINALS, "st|nd|rd|th")


def _counted(utterance: Utterance, at: int, words: str, ending: str) -> Iterator[tuple[int, str]]:
    key = "".join(utterance.keys[at : at + 1])
    if found := re.fullmatch(rf"([1-9][0-9]?)(?:{ending})", key):
        yield at + 1, found[1]
    elif key in words.split():
        yield at + 1, str(words.split().index(key) + 1)


def count(utterance: Utterance, at: int) -> Iterator[tuple[int, str]]:
    yield from number(utterance, at)
    if _LARGER.intersection(utterance.keys[at : at + 1]):
        yield at + 1, ""


def clock(utterance: Utterance, at: int) -> Iterator[tuple[int, str]]:
    if at < len(utterance.keys) and _CLOCK.fullmatch(utterance.keys[at]):
        yield at + 1, utterance.keys[at]


def colon(utterance: Utterance, at: int) -> Iterator[tuple[int, str]]:
    """A colon or an opening quote, which is how dictation is typed."""
    if at < len(utterance.words):
        word = utterance.words[at]
        if ":" in word.after or utterance.text[: word.start].endswith(('"', "“")):
            yield at, ""
