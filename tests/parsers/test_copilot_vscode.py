"""Copilot cannot be run in VS Code here, so its chats are written to the editor's own types."""

import json

import pytest

from lore_parsers.events import Refusal
from tests.parsers.reading import events_in, lay, only, said, survives_mutation
from tests.samples import authors, by, function
from tests.support import everything_stored, own_config, stored

TAX, DUTY, HUMAN = function("tax"), function("duty"), function("discount")
KEPT, UNDONE = 1, 2


class Chat:
    id = "7de89a80-6d93-43e7-be0a-0a9afe980198"

    def __init__(self, home, repo):
        self.repo, self.requests = repo, []
        self.storage = home / ".config/Code/User/workspaceStorage/0f3a"
        lay(self.storage / "workspace.json", {"folder": repo.path.as_uri()})

    def uri(self, name):
        return {"scheme": "file", "path": f"/{(self.repo.path / name).as_posix().lstrip('/')}"}

    def ask(self, text, **fields):
        now = self.repo.clock.tick()
        self.metadata = {"toolCallRounds": [], "toolCallResults": {}}
        request = {"requestId": f"request_{now}", "timestamp": now * 1000, "response": []}
        request |= {"message": {"text": text}, "modelId": "copilot/gpt-5.4"}
        request |= {"variableData": {"variables": [{"value": HUMAN}]}}
        self.requests.append(request | {"result": {"metadata": self.metadata}, **fields})
        return self

    def call(self, name, arguments, result):
        key = f"call_{self.repo.clock.tick(1)}"
        call = {"id": key, "name": name, "arguments": json.dumps(arguments)}
        step = {"id": key, "response": "", "toolCalls": [call], "thinking": {"text": "So be it."}}
        self.metadata["toolCallRounds"].append(step)
        self.metadata["toolCallResults"][key] = {"content": [{"value": result}]}
        return self

    def apply(self, name, text):
        start = {"startLineNumber": 1, "startColumn": 1, "endLineNumber": 1, "endColumn": 1}
        edits = [[{"text": text, "range": start}], []]
        group = {"kind": "textEditGroup", "uri": self.uri(name), "edits": edits, "done": True}
        self.requests[-1]["response"].append(group)
        return self

    def create(self, name, text, refusal=""):
        given = {"filePath": str(self.repo.path / name), "content": text}
        self.call("create_file", given, refusal or "The following files were successfully edited")
        return self if refusal else self.apply(name, text)

    def save(self):
        lay(self.storage / f"chatSessions/{self.id}.json", {"requests": self.requests})

    def save_as_changes(self):
        changes = [{"kind": 0, "v": {"requests": []}}]
        for number, request in enumerate(self.requests):
            place = ["requests", number]
            changes += [
                {"kind": 2, "k": ["requests"], "v": [request | {"result": None, "response": [1]}]},
                {"kind": 2, "k": [*place, "response"], "i": 0, "v": request["response"]},
                {"kind": 1, "k": [*place, "result"], "v": request["result"]},
            ]
        lay(self.storage / f"chatSessions/{self.id}.jsonl", *changes)


@pytest.fixture
def chat(home, repo):
    repo.commit("Start", {"cart.py": HUMAN})
    return Chat(home, repo).ask("Add tax")


@pytest.mark.parametrize("save", [Chat.save, Chat.save_as_changes])
def test_each_line_gets_its_request_as_the_chat_grows(chat, repo, home, save):
    save(chat.create("tax.py", TAX))
    repo.commit("Tax", {"tax.py": TAX})
    assert authors(repo, "tax.py") == by(chat, TAX)
    save(chat.ask("And duty").create("duty.py", DUTY))
    repo.commit("Duty", {"duty.py": DUTY})
    [found] = repo.json("why", f"{repo.path / 'duty.py'}:2")["attributions"]
    expected = "copilot-vscode", "gpt-5.4", "And duty"
    assert (found["agent"], found["model"], found["prompt"]) == expected
    assert ("thought", "So be it.") in said(events_in("copilot-vscode", home))
    assert repo.json("status")["sessions"] == {"copilot-vscode": 1}


@pytest.mark.parametrize("result", ["The user chose to skip the tool call", "ERROR: it exists"])
def test_a_person_who_types_what_failed_keeps_the_credit(chat, repo, result):
    chat.create("tax.py", TAX, refusal=result).save()
    repo.commit("Tax", {"tax.py": TAX})
    assert authors(repo, "tax.py") == by(None, TAX)


@pytest.mark.parametrize("verdict", [KEPT, UNDONE])
def test_the_next_request_says_whether_an_edit_was_undone(chat, repo, home, verdict):
    review = [{"uri": chat.uri("tax.py"), "eventKind": verdict}]
    chat.create("tax.py", TAX).ask("Thanks", editedFileEvents=review).save()
    repo.commit("Tax", {"tax.py": TAX})
    assert authors(repo, "tax.py") == by(chat if verdict == KEPT else None, TAX)
    assert len(only(Refusal, events_in("copilot-vscode", home))) == (verdict == UNDONE)


def test_an_undo_after_the_last_request(chat, repo):
    chat.create("tax.py", TAX).save()
    entry = {"resource": (repo.path / "tax.py").as_uri(), "state": UNDONE}
    entry["telemetryInfo"] = {"requestId": chat.requests[0]["requestId"]}
    state = chat.storage / f"chatEditingSessions/{chat.id}/state.json"
    lay(state, {"recentSnapshot": {"entries": [entry]}})
    repo.commit("Tax", {"tax.py": TAX})
    assert authors(repo, "tax.py") == by(None, TAX)


def test_an_edit_without_a_call_after_a_read(chat, repo):
    chat.call("read_file", {"filePath": str(repo.path / "cart.py")}, HUMAN)
    chat.apply("cart.py", TAX).save()
    repo.commit("Tax", {"cart.py": TAX + HUMAN})
    assert authors(repo, "cart.py") == by(chat, TAX) + by(None, HUMAN)


def test_the_extension_s_log_repeats_no_turn(chat, repo, home):
    chat.create("tax.py", TAX).save()
    moment = {"timestamp": "2026-01-01T10:06:41Z"}
    lay(
        chat.storage / f"GitHub.copilot-chat/transcripts/{chat.id}.jsonl",
        {"type": "session.start", "id": "a", "data": {"sessionId": chat.id}, **moment},
        {"type": "user.message", "id": "b", "data": {"content": "Add tax"}, **moment},
    )
    assert [x["turns"] for x in repo.json("sessions")["sessions"]] == [1]
    assert events_in("copilot-cli", home) == events_in("claude-code", chat.storage) == []


def test_neither_an_attachment_nor_an_excluded_file_nor_a_secret_is_stored(chat, repo):
    own_config('[exclude]\npaths = ["duty.py"]\n')
    chat.create("tax.py", TAX).create("duty.py", DUTY)
    chat.call("run_in_terminal", {"command": "cat duty.py"}, DUTY)
    chat.call("grep_search", {"query": "step"}, DUTY)
    chat.ask("Use the key AKIA" + "Q7RW3KX5ZT2MB6VD").save()
    assert "tax_step1" in stored(repo)
    everything = everything_stored(repo).decode(errors="replace")
    assert [x for x in ("duty_step", "discount_step", "Q7RW3KX5") if x in everything] == []


def test_an_editor_without_chats_raises_no_alarm(repo, home):
    repo.commit("Start", {"cart.py": HUMAN})
    Chat(home, repo).save()
    repo.lore("scan")
    assert repo.json("status")["unread_stores"] == []


def test_mutated_records_never_raise(chat, home):
    chat.create("tax.py", TAX).call("run_in_terminal", {"command": "git commit"}, "Done").save()
    assert survives_mutation("copilot-vscode", home) == 1
