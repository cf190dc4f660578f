import json
import os
from pathlib import Path

import pytest

from lore_parsers import claude_code
from lore_parsers.agent import Origin, UnreadableError

RECORDINGS = Path(__file__).parents[2] / "recordings"
HOME = RECORDINGS / "claude-code" / "home"
OLD, NEW = (f"{n * 8}-0000-4000-8000-000000000000" for n in "ab")


def names(location):
    return sorted(source.name for source in claude_code.discover(location))


def origin_of(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return claude_code.origin(*claude_code.discover(path))


def user(session, text="hi", **fields):
    row = {"type": "user", "sessionId": session, "cwd": "C:\\shop", "message": {"content": text}}
    return row | fields


def test_transcripts_have_the_same_names_from_any_starting_folder():
    everything = names(HOME)
    assert len(set(everything)) == 10
    assert names(HOME / ".claude") == names(HOME / ".claude" / "projects") == everything
    (subagents,) = HOME.glob(".claude/projects/*/b3048e2b*/subagents")
    assert names(subagents) == [name for name in everything if "/agent-" in name]


@pytest.mark.parametrize("other", ["codex", "opencode", "missing"])
def test_folders_of_other_agents_hold_no_claude_transcripts(other):
    assert names(RECORDINGS / other) == []


def test_a_closed_folder_is_reported_after_the_rest_is_listed(tmp_path, monkeypatch):
    for folder in ("-a", "-b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / f"{NEW}.jsonl").touch()
    scandir = os.scandir

    def refuse(path):  # file modes would not stop root
        if path.endswith("-a"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        sources = claude_code.discover(tmp_path)
        assert Path(next(sources).path).parent.name == "-b"
        with pytest.raises(UnreadableError, match="-a: Permission denied"):
            next(sources)


def test_a_file_that_opens_with_copied_rows_belongs_to_the_new_session(tmp_path):
    assert origin_of(tmp_path / f"{NEW}.jsonl", user(OLD), user(NEW)) == Origin(NEW, "c:/shop")


def test_a_subagent_file_beside_the_sessions_belongs_to_its_parent(tmp_path):
    row = user(OLD, isSidechain=True, agentId="1")
    assert origin_of(tmp_path / "agent-1.jsonl", row).session_id == OLD


def test_warmups_and_bookkeeping_are_no_conversation(tmp_path):
    warmup = user(OLD, "Warmup", isSidechain=True, agentId="1")
    assert origin_of(tmp_path / "agent-1.jsonl", warmup) is None
    assert origin_of(tmp_path / f"{NEW}.jsonl", {"type": "summary", "summary": "x"}) is None
