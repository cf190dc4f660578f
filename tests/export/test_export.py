import json
import uuid

import pytest

from lore_why.git.notes import add_notes
from lore_why.git.repository import GitError, Repository
from lore_why.queries.git_ai.authorship import parse, session_key


def test_the_preview_is_what_write_stores(repo, written):
    session, sha = written
    preview = repo.lore("export", "--format", "git-ai")
    assert repo.git("for-each-ref", "refs/notes") == ""

    assert repo.lore("export", "--format", "git-ai", "--write").out.startswith("Wrote 1 note")

    text = repo.git("notes", "--ref=ai", "show", sha)
    assert text in preview.out
    assert text.startswith(f'"my cart.py"\n  {session_key("claude", session.id)}::t_')
    note = parse(text.encode())
    assert note.metadata["base_commit_sha"] == sha
    assert note.record(note.key_at("my cart.py", 4))["agent_id"]["id"] == session.id
    assert "integer cents" not in text
    tip = repo.git("rev-parse", "refs/notes/ai")
    assert repo.json("export", "--format", "git-ai", "--write")["kept"] == [sha]
    assert repo.git("rev-parse", "refs/notes/ai") == tip


@pytest.mark.parametrize("ref", ["refs/notes/ai", "refs/notes/ai-remote/origin"])
def test_existing_notes_are_left_alone(repo, written, ref):
    _, sha = written
    repo.git("notes", f"--ref={ref}", "add", "-m", "theirs", sha)
    code = repo.read("my cart.py").replace("cart", "order").replace("coupon", "voucher")
    repo.session("Total an order too").write("order.py", code)
    later = repo.commit("Add orders")

    result = repo.json("export", "--format", "git-ai", "--write")

    assert ([x["commit"] for x in result["notes"]], result["kept"]) == ([later], [sha])
    assert repo.git("notes", f"--ref={ref}", "show", sha) == "theirs"
    assert repo.git("notes", "--ref=ai", "show", later).startswith("order.py\n")


def test_a_note_that_arrives_meanwhile_is_not_lost(repo, typed):
    repo.git("notes", "--ref=ai", "add", "-m", "theirs", typed)
    with pytest.raises(GitError):
        add_notes(Repository.find(repo.path), {typed: "ours"}, parent=None)
    assert repo.git("notes", "--ref=ai", "show", typed) == "theirs"


def test_agent_trace(repo, written):
    session, sha = written
    output = repo.lore("export", "--format", "agent-trace").out

    [record] = map(json.loads, output.splitlines())

    assert (record["version"], record["vcs"]) == ("0.1.0", {"type": "git", "revision": sha})
    assert uuid.UUID(record["id"]).version == 5
    [file] = record["files"]
    [conversation] = file["conversations"]
    assert (file["path"], conversation["contributor"]) == ("my cart.py", {"type": "ai"})
    assert conversation["ranges"] == [{"start_line": 1, "end_line": 4}]
    assert conversation["url"].endswith(session.id)
    assert repo.lore("export", "--format", "agent-trace").out == output
    assert repo.lore("export", "--format", "agent-trace", "--write").code == 2
