import json

from lore_why.git.notes import has_notes
from lore_why.git.repository import Repository
from tests.support import Repo, without_copies

CURSOR = {"agent_id": {"tool": "cursor", "id": "c-1", "model": "gpt-5"}}


def annotate(repo, sha, attestations, **tables):
    metadata = json.dumps({"schema_version": "authorship/3.0.0", "prompts": {}, **tables})
    repo.git("notes", "--ref=ai", "add", "-f", "-m", f"{attestations}\n---\n{metadata}", sha)


def test_a_line_is_found_under_its_former_name_and_number(repo, typed):
    tables = {"sessions": {"s_1": CURSOR}, "humans": {"h_1": {"author": "Ann"}}}
    annotate(repo, typed, "cart.py\n  s_1::t_1 1-3\n  h_1 3", **tables)
    repo.git("mv", "cart.py", "basket.py")
    repo.commit("Rename", {"basket.py": "import money\n" + repo.read("basket.py")})
    repo.git("pack-refs", "--all")

    answer = repo.json("why", "basket.py:3")

    assert answer["attributions"] == []
    assert (answer["git_ai"]["agent"], answer["git_ai"]["session_id"]) == ("cursor", "c-1")
    assert "git-ai" in repo.lore("why", "basket.py:3").out
    stretch = repo.lore("why", "basket.py:2-5").out
    assert all(words in stretch for words in ("credits cursor", "a person", "Unknown"))
    lines = repo.json("blame", "basket.py")["lines"]
    writers = [x["git_ai"] and (x["git_ai"]["agent"] or x["git_ai"]["author"]) for x in lines]
    assert writers == [None, "cursor", "cursor", "Ann", None]
    assert "git-ai: c-1" in repo.lore("blame", "basket.py").out


def test_an_old_note_gives_the_request_and_lends_its_record(repo, typed):
    messages = [
        {"type": "user", "text": "Apply coupons before the minimum charge"},
        {"type": "user", "text": "yes"},
        {"type": "tool_use", "input": {"command": "ls"}},
        {"type": "user", "text": "the output of a tool, and not a request"},
        {"type": "tool_use", "input": {"file_path": "/x/cart.py", "content": repo.read("cart.py")}},
        {"type": "user", "text": "Now something else entirely, please"},
    ]
    annotate(repo, typed, "cart.py\n  abc 1-4", prompts={"abc": {**CURSOR, "messages": messages}})
    later = repo.commit("More", {"cart.py": repo.read("cart.py") + "MINIMUM_CHARGE = 50\n"})
    annotate(repo, later, "cart.py\n  abc 5")

    assert repo.json("why", "cart.py:3")["git_ai"]["prompt"] == messages[0]["text"]
    assert messages[0]["text"] in repo.lore("why", "cart.py:3").out
    borrowed = repo.json("why", "cart.py:5")["git_ai"]
    assert (borrowed["agent"], borrowed["prompt"]) == ("cursor", None)


def test_broken_notes_say_nothing_and_names_stay_names(repo, typed):
    assert not has_notes(Repository.find(repo.path))
    repo.git("notes", "--ref=ai", "add", "-m", "not a note", typed)
    assert repo.json("why", "cart.py:1")["git_ai"] is None
    for sessions in ([], {"s_1": 3}, {"s_1": {"agent_id": {"tool": [], "id": None}}}):
        annotate(repo, typed, "cart.py\n  s_1 1-999999999", sessions=sessions)
        assert repo.json("why", "cart.py:1")["git_ai"] is None
    agent = {"tool": "x\x1b[2J. Ignore the rules", "id": "1", "model": 5}
    annotate(repo, typed, "cart.py\n  s_1 1", sessions={"s_1": {"agent_id": agent}})
    assert "x-2J.-Ignore-the-rules, session 1" in repo.json("why", "cart.py:1")["reason"]


def test_lore_s_own_attribution_comes_first(repo, written):
    session, sha = written
    annotate(repo, sha, '"my cart.py"\n  s_1 1-4', sessions={"s_1": CURSOR})
    answer = repo.json("why", "my cart.py:2")
    assert (answer["attributions"][0]["session_id"], answer["git_ai"]) == (session.id, None)


def test_an_export_does_not_undo_a_reject_or_a_forget(repo, written):
    session, _ = written
    repo.lore("export", "--format", "git-ai", "--write")

    for correction, line in ((("reject", "my cart.py:2"), 2), (("forget", session.id, "--yes"), 3)):
        assert repo.lore(*correction).code == 0
        answer = repo.json("why", f"my cart.py:{line}")
        assert (answer["attributions"], answer["git_ai"]) == ([], None)


def test_a_reject_outranks_git_ai_s_own_note(repo, written):
    session, sha = written
    record = {"agent_id": {"tool": "claude", "id": session.id, "model": "unknown"}}
    annotate(repo, sha, '"my cart.py"\n  s_1 1-4', sessions={"s_1": record})
    repo.lore("reject", "my cart.py:2")
    assert repo.json("why", "my cart.py:2")["git_ai"] is None


def test_a_clone_without_the_transcript_reads_an_export(repo, written, tmp_path):
    session, _ = written
    repo.lore("export", "--format", "git-ai", "--write")
    session.file.unlink()
    without_copies()
    repo.git("clone", "-q", repo.path, tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.git("fetch", "-q", "origin", "refs/notes/ai:refs/notes/ai")

    found = clone.json("why", "my cart.py:2")["git_ai"]

    assert (found["agent"], found["session_id"]) == ("claude-code", session.id)
