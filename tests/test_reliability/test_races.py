"""One question answered in every way at once."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from handoff_voice.daemon.bulletins import batch_bulletin
from handoff_voice.daemon.client import connect
from handoff_voice.domain.actions import LEAVE
from handoff_voice.domain.decisions import Decision
from handoff_voice.domain.entries import Entry
from handoff_voice.operations.registry import perform
from handoff_voice.runs.answering import apply_answer
from handoff_voice.runs.questions import pending_questions
from tests.support.inbox import Inbox

FOLDERS = ("Spoken", "Clicked", "Typed", "Archive")
ROUNDS = 6


def test_answers_at_once_act_once_and_none_falls_on_the_next_question(server, tmp_path):
    inbox = Inbox(server, tmp_path)
    for n in range(ROUNDS + 1):
        inbox.letter(f"Hello {n}", f"dana@partner{n}.example")
    with server.client(inbox.user) as client:
        for folder in FOLDERS[:3]:
            client.create_folder(folder)
    inbox.handoff.build()

    with inbox.handoff.daemon(), inbox.context() as context:
        start = threading.Barrier(4)

        def over_the_socket(name, args):
            with closing(connect(inbox.handoff.home)) as client:
                start.wait()
                return client.call(name, args)["applied"]

        def in_another_process(args):
            start.wait()
            return perform(context, "answer", args)["applied"]

        for answered in range(1, ROUNDS + 1):
            questions = pending_questions(context)
            id = questions[0][0].id
            perform(context, "prompt", {})
            with ThreadPoolExecutor(4) as pool:
                spoken = {"text": "move it to Spoken", "spoken": True}
                clicked = {"decisions": [id], "action": "move:Clicked"}
                answers = [
                    pool.submit(over_the_socket, "say", spoken),
                    pool.submit(over_the_socket, "decide", clicked),
                    pool.submit(batch_bulletin(questions, over_the_socket).buttons["Archive it"]),
                    pool.submit(in_another_process, {"text": "move it to Typed", "decision": id}),
                ]
            assert [each for answer in answers for each in answer.result()] == [id]
            assert context.store.count(Entry) == answered

    filed = [subject for folder in FOLDERS for subject in inbox.subjects(folder)]
    assert len(set(filed)) == len(filed) == ROUNDS
    assert inbox.subjects() == inbox.waiting() == sorted(set(inbox.delivered) - set(filed))


@pytest.mark.parametrize("finished", [True, False])
def test_words_begun_before_a_click_are_not_about_the_next_question(server, tmp_path, finished):
    inbox = Inbox(server, tmp_path)
    inbox.letter("First")
    inbox.letter("Second", "sam@other.example")
    inbox.handoff.build()
    with inbox.context() as context:
        words = {"text": "archive it", "spoken": True, "began": context.now().isoformat()}
        perform(context, "select", {"decision": (first := inbox.decision("First"))})
        if finished:
            perform(context, "decide", {"decisions": [first], "action": "leave"})
        else:
            apply_answer(context, [context.store.get(Decision, first)], LEAVE)
        said = perform(context, "say", words)
        assert said["applied"] == []
        assert "Second" in said["reply"]

        perform(context, "say", words | {"began": context.now().isoformat()})
    assert inbox.subjects("Archive") == ["Second"]
