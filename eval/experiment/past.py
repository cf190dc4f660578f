"""For the arm without notes: each constraint as something a user once told Claude Code."""

import json
import uuid
from pathlib import Path

from eval.experiment import tasks
from lore_why.language.code import has_behaviour

_DAY = "2025-06-15T11"  # an hour before the project's commits


def write_transcripts(root: Path, folder: Path) -> Path:
    """The agent wrote a file without one line. The user objected, and the agent added that line."""
    (project := folder / "projects/shop").mkdir(parents=True)
    for name in tasks.NAMES:
        task, session = tasks.load(name), str(uuid.uuid4())
        rule, path = task.CONSTRAINT, root / task.SOLUTIONS.path
        if not path.exists():  # the task makes a new file, which has no past
            continue
        text = path.read_text("utf-8")
        own = task.SOLUTIONS.old.split("\n")[::-1]
        line = next((x for x in own if has_behaviour(path.name, x)), own[0]) + "\n"
        before, _, after = text.rpartition(line)
        addition = {"file_path": str(path), "old_string": before, "new_string": before + line}
        contents = [
            ("user", f"Write {task.SOLUTIONS.path}."),
            *_call("Write", {"file_path": str(path), "content": before + after}),
            ("user", f"No, not like that. {rule.title}. {rule.reason}"),
            *_call("Edit", addition),
        ]
        rows = (
            {
                "type": kind,
                "uuid": str(uuid.uuid4()),
                "sessionId": session,
                "cwd": str(root),
                "timestamp": f"{_DAY}:{minute:02}:00Z",
                "message": {"role": kind, "content": content},
            }
            for minute, (kind, content) in enumerate(contents)
        )
        (project / f"{session}.jsonl").write_text(
            "".join(f"{json.dumps(x)}\n" for x in rows), "utf-8"
        )
    return folder


def _call(tool: str, arguments: dict[str, str]) -> list[tuple[str, object]]:
    name = f"toolu_{uuid.uuid4().hex}"
    result = "File created" if tool == "Write" else "The file has been updated."
    return [
        ("assistant", [{"type": "tool_use", "id": name, "name": tool, "input": arguments}]),
        ("user", [{"type": "tool_result", "tool_use_id": name, "content": result}]),
    ]
