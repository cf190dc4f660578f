"""Cursor cannot be run here, so its two stores are written to their documented formats."""

import json
import os
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from lore_parsers.events import Refusal
from tests.parsers.reading import events_in, lay, only, said, survives_mutation, written
from tests.samples import authors, by, function
from tests.support import everything_stored, own_config, stored

ID, CHILD = "7d1c5c1e-3f0a-4b7e-9d55-0c1f6f1c2a11", "1b7e4c52-90aa-4d0e-8a51-2f8f0f6d7b22"
LOGIN = "login-of-the-user"
TAX, DUTY, HUMAN = function("tax"), function("duty"), function("discount")


class Chat:
    """In the editor's database."""

    def __init__(self, home, repo, name=ID, **head):
        self.repo, self.id, self.bubbles = repo, name, []
        self.file = home / ".config/Cursor/User/globalStorage/state.vscdb"
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.head = {
            "createdAt": repo.clock.tick() * 1000,
            "modelConfig": {"modelName": "composer-2"},
            "workspaceIdentifier": {"id": "w", "uri": {"fsPath": str(repo.path)}},
            **head,
        }
        self.put("cursorAuth/accessToken", LOGIN, "ItemTable")

    def put(self, key, value, table="cursorDiskKV"):
        with closing(sqlite3.connect(self.file)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            for name in ("ItemTable", "cursorDiskKV"):
                columns = "key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB"
                db.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")
            text = value if isinstance(value, str) else json.dumps(value)
            db.execute(f"INSERT INTO {table} VALUES (?, ?)", (key, text))

    def bubble(self, kind, **fields):
        now = self.repo.clock.tick(5)
        moment = datetime.fromtimestamp(now, UTC).isoformat()
        self.put(f"bubbleId:{self.id}:b{now}", {"type": kind, "createdAt": moment, **fields})
        self.bubbles.append({"bubbleId": f"b{now}"})
        listed = {"fullConversationHeadersOnly": self.bubbles, "lastUpdatedAt": now * 1000}
        self.put(f"composerData:{self.id}", self.head | listed)
        return self

    def ask(self, text):
        return self.bubble(1, text=text, attachedCodeChunks=[{"lines": [HUMAN]}])

    def call(self, name, params, result, **fields):
        call = {"name": name, "status": "completed", "toolCallId": f"c{self.repo.clock.now}"}
        call |= {"params": json.dumps(params), "result": json.dumps(result), **fields}
        return self.bubble(2, toolFormerData=call)

    def edit(self, name, before, after, **fields):
        ids = {}
        for side, text in (("before", before), ("after", after)):
            ids[f"{side}ContentId"] = key = f"composer.content.{side}{self.repo.clock.now}"
            self.put(key, text)
        params = {"relativeWorkspacePath": str(self.repo.path / name)}
        return self.call("edit_file_v2", params, ids, **fields)


@pytest.fixture
def chat(home, repo):
    repo.commit("Start", {"cart.py": HUMAN})
    return Chat(home, repo).ask("Add tax")


def transcript(home, repo, *calls, prompt="Add tax", name=f"{ID}/{ID}.jsonl"):
    moment = datetime.fromtimestamp(repo.clock.tick(), UTC)
    stamp = f"<timestamp>{moment:%A, %b %d, %Y, %I:%M %p} (UTC)</timestamp>"
    asked = [{"type": "text", "text": f"{stamp}\n<user_query>\n{prompt}\n</user_query>"}]
    reply = [{"type": "text", "text": "On it.\n\n[REDACTED]"}]
    reply += [{"type": "tool_use", "name": tool, "input": given} for tool, given in calls]
    project = re.sub(r"[^A-Za-z0-9]+", "-", str(repo.path)).strip("-")
    file = lay(
        home / ".cursor/projects" / project / "agent-transcripts" / name,
        {"role": "user", "message": {"content": asked}},
        {"role": "assistant", "message": {"content": reply}},
        {"type": "turn_ended", "status": "success"},
    )
    os.utime(file, (repo.clock.tick(), repo.clock.now))


def writing(repo, name, text):
    return "Write", {"path": str(repo.path / name), "contents": text}


def test_an_edit_is_the_difference_of_two_stored_texts(chat, repo):
    chat.bubble(2, thinking={"text": "Tax comes last."}).edit("cart.py", HUMAN, HUMAN + TAX)
    repo.commit("Tax", {"cart.py": HUMAN + TAX})
    assert authors(repo, "cart.py") == by(None, HUMAN) + by(chat, TAX)
    [found] = repo.json("why", f"{repo.path / 'cart.py'}:8")["attributions"]
    assert (found["agent"], found["model"], found["prompt"]) == ("cursor", "composer-2", "Add tax")
    assert "Tax comes last." in stored(repo)
    assert repo.json("status")["unread_stores"] == []


@pytest.mark.parametrize("ending", [{"status": "error"}, {"userDecision": "rejected"}])
def test_a_person_who_types_what_failed_keeps_the_credit(chat, repo, home, ending):
    chat.edit("cart.py", HUMAN, HUMAN + TAX, **ending)
    repo.commit("Tax", {"cart.py": HUMAN + TAX})
    assert authors(repo, "cart.py") == by(None, HUMAN + TAX)
    assert len(only(Refusal, events_in("cursor", home))) == ("userDecision" in ending)


def test_an_older_edit_has_its_diff(chat, repo, home):
    diff = {"diff": {"chunks": [{"diffString": "- vat = 7\n+ vat = 19"}]}}
    chat.call("search_replace", {"relativeWorkspacePath": "a.py"}, diff)
    assert written(events_in("cursor", home)) == [((repo.path / "a.py").as_posix(), " vat = 19")]


def test_a_subagent_and_a_later_turn_join_the_session(chat, repo, home):
    child = Chat(home, repo, CHILD, subagentInfo={"parentComposerId": ID})
    child.ask("Write tax.py").edit("tax.py", "", TAX)
    repo.commit("Tax", {"tax.py": TAX})
    assert authors(repo, "tax.py") == by(chat, TAX)
    chat.ask("And duty").edit("duty.py", "", DUTY)
    repo.commit("Duty", {"duty.py": DUTY})
    assert authors(repo, "duty.py") == by(chat, DUTY)
    assert [x["turns"] for x in repo.json("sessions")["sessions"]] == [2]


def test_neither_the_login_nor_an_attachment_nor_an_excluded_file_is_stored(chat, repo):
    own_config('[exclude]\npaths = ["duty.py"]\n')
    chat.edit("tax.py", "", TAX).edit("duty.py", "", DUTY)
    chat.call("run_terminal_command_v2", {"command": "cat duty.py"}, {"output": DUTY})
    chat.call("read_file_v2", {"targetFile": "cart.py"}, {"contents": HUMAN})
    chat.ask("Use the key AKIA" + "Q7RW3KX5ZT2MB6VD")
    assert "tax_step1" in stored(repo)
    everything = everything_stored(repo).decode(errors="replace")
    assert [x for x in (LOGIN, "duty_step", "discount_step", "Q7RW3KX5") if x in everything] == []


def test_a_damaged_row_stops_nothing(chat, repo):
    chat.put(f"bubbleId:{ID}:broken", '{"type": 2, "text": "cut')
    chat.put("composerData:empty", "null")
    chat.edit("tax.py", "", TAX)
    repo.commit("Tax", {"tax.py": TAX})
    assert authors(repo, "tax.py") == by(chat, TAX)


def test_a_transcript_alone_explains_its_lines(repo, home):
    repo.commit("Start", {"cart.py": HUMAN})
    transcript(home, repo, writing(repo, "tax.py", TAX))
    child = f"{ID}/subagents/{CHILD}.jsonl"
    transcript(home, repo, writing(repo, "duty.py", DUTY), prompt="Write duty", name=child)
    repo.commit("Tax", {"tax.py": TAX, "duty.py": DUTY})
    assert {*authors(repo, "tax.py"), *authors(repo, "duty.py")} == {ID}
    assert said(events_in("cursor", home))[:2] == [("prompt", "Add tax"), ("reply", "On it.")]
    assert events_in("claude-code", home / ".cursor") == []


def test_the_database_outweighs_the_transcript_of_the_same_turn(repo, home):
    repo.commit("Start", {"cart.py": HUMAN})
    transcript(home, repo, writing(repo, "tax.py", TAX))
    Chat(home, repo).ask("Add tax").edit("tax.py", "", TAX, userDecision="rejected")
    repo.commit("Tax", {"tax.py": TAX})
    assert authors(repo, "tax.py") == by(None, TAX)
    assert [x["turns"] for x in repo.json("sessions")["sessions"]] == [1]


def test_mutated_records_never_raise(chat, repo, home):
    chat.edit("tax.py", "", TAX).call("run_terminal_cmd", {"command": "git commit -m x"}, {})
    transcript(home, repo, writing(repo, "tax.py", TAX), ("Shell", {"command": "git commit"}))
    assert survives_mutation("cursor", home) == 2
