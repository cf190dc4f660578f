"""One scenario, recorded as each agent records it: with its own diffs, paths and commands."""

import difflib
import json
import sqlite3
import uuid
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from tests.support import Session


def hunks(old, new, context):
    """A unified diff without the files' names."""
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), n=context, lineterm="")
    return "".join(f"{line}\n" for line in list(lines)[2:])


class Agent:
    """`root` is the checkout as the transcript spells it."""

    def __init__(self, repo, prompt, root=None):
        self.repo, self.root = repo, str(root or repo.path)
        self.start()
        repo.clock.tick()
        self.ask(prompt)

    def spelled(self, name):
        path = f"{self.root}/{name}"
        return path.replace("/", "\\") if "\\" in self.root else path

    def write(self, name, content):
        old = self.repo.read(name) if (self.repo.path / name).exists() else None
        self.repo.write(name, content)
        self.record_change(self.spelled(name), old, content)
        return self

    def edit(self, name, old, new):
        assert old in self.repo.read(name)
        return self.write(name, self.repo.read(name).replace(old, new, 1))

    def shell(self, command, output=""):
        self.record_command(command, lambda: output)
        return self

    def commit(self, subject, *flags):
        self.repo.git("add", "-A")
        command = " ".join(["git commit", *flags, f'-m "{subject}"'])
        self.record_command(command, lambda: self.repo.git("commit", *flags, "-m", subject))
        return self.repo.git("rev-parse", "HEAD")


class ClaudeCode(Agent):
    def start(self):
        self.session = Session(self.repo, root=self.root)
        self.id = self.session.id

    def ask(self, text):
        self.session.row("user", text)

    def reply(self, text):
        self.session.reply(text)

    def record_change(self, path, old, new):
        parts = f"\n{hunks(old, new, 3)}".split("\n@@")[1:] if old is not None else []
        patch = [{"lines": part.splitlines()[1:]} for part in parts]
        details = {"type": "create" if old is None else "update", "structuredPatch": patch}
        self.session.call("Write", {"file_path": path, "content": new}, details=details)

    def record_command(self, command, run):
        self.session.call("Bash", {"command": command}, run)


class Codex(Agent):
    def start(self):
        self.id = str(uuid.uuid4())
        name = f"rollout-2026-01-01T10-00-00-{self.id}.jsonl"
        self.file = Path.home() / ".codex/sessions/2026/01/01" / name
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.ordinal = 0
        self.row("session_meta", id=self.id, cwd=self.root, history_mode="paginated")

    def row(self, kind, /, **payload):
        moment = datetime.fromtimestamp(self.repo.clock.tick(5), UTC).isoformat()
        row = {"timestamp": moment, "ordinal": self.ordinal, "type": kind, "payload": payload}
        self.ordinal += 1
        with self.file.open("a", encoding="utf-8") as file:
            file.write(json.dumps(row, ensure_ascii=False) + "\n")

    def item(self, kind, **fields):
        item = {"type": kind, "id": f"exec-{uuid.uuid4()}", **fields}
        self.row("event_msg", type="item_completed", turn_id=self.turn, item=item)

    def ask(self, text):
        self.turn = str(uuid.uuid4())
        self.row("event_msg", type="task_started", turn_id=self.turn)
        self.row("turn_context", turn_id=self.turn, cwd=self.root, model="gpt-5.5")
        self.item("UserMessage", content=[{"type": "text", "text": text}])

    def reply(self, text):
        self.item("AgentMessage", content=[{"type": "Text", "text": text}])

    def record_change(self, path, old, new):
        change = {"type": "add", "content": new}
        if old is not None:
            change = {"type": "update", "unified_diff": hunks(old, new, 1), "move_path": None}
        self.item("FileChange", status="completed", changes={path: change})

    def record_command(self, command, run):
        call = {"type": "custom_tool_call", "name": "exec", "call_id": f"call_{uuid.uuid4().hex}"}
        script = f"await tools.exec_command({json.dumps({'cmd': command})})"
        self.row("response_item", **call, input=script)
        folder = "/" + self.root.replace("\\", "/").lstrip("/")
        self.item(
            "CommandExecution",
            command=["/bin/bash", "-lc", command],
            cwd=f"file:/{folder}" if self.root.startswith("\\\\") else f"file://{folder}",
            aggregated_output=run(),
            exit_code=0,
            status="completed",
        )
        done = {"type": "custom_tool_call_output", "call_id": call["call_id"]}
        self.row("response_item", **done, output="Script completed")


class OpenCode(Agent):
    TABLES = """
        CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, project_id, parent_id, directory,
            title, version, revert, time_created, time_updated, time_archived);
        CREATE TABLE IF NOT EXISTS message (
            id PRIMARY KEY, session_id, time_created, time_updated, data);
        CREATE TABLE IF NOT EXISTS part (
            id PRIMARY KEY, message_id, session_id, time_created, time_updated, data);"""

    def start(self):
        self.id = f"ses_{uuid.uuid4().hex[:26]}"
        self.file = Path.home() / ".local/share/opencode/opencode.db"
        self.file.parent.mkdir(parents=True, exist_ok=True)
        project = self.repo.git("rev-list", "--max-parents=0", "HEAD").split()[0]
        now = self.now()
        self.insert("session", self.id, project, None, self.root, "Work", "1", None, now, now, None)

    def now(self):
        return 1000 * self.repo.clock.tick(2)

    def insert(self, table, *values):
        with closing(sqlite3.connect(self.file)) as db, db:
            db.executescript(f"PRAGMA synchronous = OFF; {self.TABLES}")
            db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values)

    def message(self, role, part):
        now = self.now()
        data = {"role": role, "time": {"created": now}, "path": {"cwd": self.root}}
        name = f"{now}{self.id}"
        self.insert("message", f"msg_{name}", self.id, now, now, json.dumps(data))
        self.insert("part", f"prt_{name}", f"msg_{name}", self.id, now, now, json.dumps(part))

    def ask(self, text):
        self.message("user", {"type": "text", "text": text})

    def reply(self, text):
        self.message("assistant", {"type": "text", "text": text})

    def tool(self, tool, given, metadata, run=lambda: ""):
        start, output = self.now(), run()
        state = {"status": "completed", "input": given, "output": output, "metadata": metadata}
        state["time"] = {"start": start, "end": self.now()}
        call = f"call_{uuid.uuid4().hex}"
        self.message("assistant", {"type": "tool", "tool": tool, "callID": call, "state": state})

    def record_change(self, path, old, new):
        if old is None:
            self.tool("write", {"filePath": path, "content": new}, {"exists": False})
        else:
            given = {"filePath": path, "oldString": old, "newString": new}
            self.tool("edit", given, {"diff": f"Index: {path}\n{hunks(old, new, 4)}"})

    def record_command(self, command, run):
        self.tool("bash", {"command": command}, {"exit": 0}, run)


AGENTS = [ClaudeCode, Codex, OpenCode]
