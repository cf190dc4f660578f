import subprocess
import sys

from lore_why.queries.line_map import filling
from lore_why.search.tables.documents import ids_by_content
from lore_why.store.workspace import Workspace

OLD = (
    "def throttle_with_bucket(request):\n    return bucket.take(request.client_address)\n"
    "BUCKET_CAPACITY_PER_CLIENT = read_setting('capacity')\n"
)
NEW = (
    "def throttle_with_window(request):\n    return window.admit(request.account_number)\n"
    "WINDOW_LENGTH_IN_SECONDS = read_setting('window')\n"
)


def survival(repo, *arguments):
    return {x["id"]: x["survival"] for x in repo.json("ask", *arguments)["results"]}


def test_code_that_lives_outranks_code_that_is_gone(repo, found):
    kept = repo.session("Add rate limiting").write("kept.py", NEW)
    kept_sha = kept.commit("Limit the rate once")
    lost = repo.session("Add rate limiting").write("lost.py", OLD)
    lost_sha = lost.commit("Limit the rate twice")
    assert found("rate limiting", "--type", "conversation") == [lost.id, kept.id]

    repo.commit("Start over", {"lost.py": "pass\n"})

    assert found("rate limiting", "--type", "conversation") == [kept.id, lost.id]
    assert survival(repo, "rate limiting") == {kept.id: 1, kept_sha: 1, lost.id: 0, lost_sha: 0}
    assert repo.lore("ask", "rate limiting").out.count("[code gone from HEAD]") == 2


def test_moved_and_reformatted_code_lives(repo):
    session = repo.session("Add rate limiting").write("limit.py", OLD)
    session.commit("Add it")
    restyled = OLD.replace("'", '"').replace("    ", "\t").replace("\n", "\r\n")
    repo.commit("Move", {"limit.py": "pass\n", "web/guards.py": restyled})
    assert survival(repo, "rate limiting") == {session.id: 1}


def test_work_that_is_not_committed_yet_is_not_gone(repo):
    repo.commit("Start")
    session = repo.session("Add rate limiting").write("limit.py", OLD)
    assert survival(repo, "rate limiting") == {session.id: None}
    repo.commit("Add it")
    assert survival(repo, "rate limiting") == {session.id: 1}


def test_each_worktree_has_its_own_notes_and_survival(repo, note, tmp_path):
    session = repo.session("Add rate limiting").write("limit.py", OLD)
    session.commit("Add it")
    repo.git("worktree", "add", "-q", tmp_path / "other")
    other = type(repo)(tmp_path / "other", repo.clock)
    other.commit("Replace it", {"limit.py": NEW})
    noted = note("Rate limiting stays")

    assert survival(repo, "rate limiting") == {session.id: 1, noted: None}
    assert survival(other, "rate limiting") == {session.id: 0}
    assert survival(repo, "rate limiting") == {session.id: 1, noted: None}


def test_a_note_lives_as_long_as_its_anchors(repo, note, found):
    repo.commit("Start", {"limit.py": OLD, "old.py": "A = 1\n", "moved.py": NEW})
    moved = note("Throttle politely", "--files", "moved.py::throttle_with_window")
    symbol = note("Throttle early", "--files", "limit.py::throttle_with_bucket")
    file = note("Throttle late", "--files", "old.py")
    repo.git("rm", "-q", "old.py")
    repo.git("mv", "moved.py", "window.py")
    repo.commit("Clean up", {"limit.py": "pass\n"})

    assert survival(repo, "throttle") == {moved: 1, symbol: 0, file: 0}
    assert found("throttle")[0] == moved


def test_a_commit_that_was_pruned_since_the_scan_stops_nothing(repo):
    sha = repo.commit("Add rate limiting", {"limit.py": OLD})
    repo.commit("Try another way", {"limit.py": NEW})
    repo.json("scan")
    repo.git("reset", "-q", "--hard", sha)
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert survival(repo, "rate limiting") == {sha: 1}


def test_a_squashed_branch_lives_on_and_an_unmerged_one_does_not(repo):
    repo.commit("Start")
    repo.git("checkout", "-qb", "side")
    session = repo.session("Add rate limiting").write("limit.py", OLD)
    sha = session.commit("Add rate limiting")
    repo.git("checkout", "-q", "main")
    assert survival(repo, "rate limiting") == {session.id: 0, sha: 0}
    repo.git("merge", "-q", "--squash", "side")
    repo.commit("Squash")
    assert survival(repo, "rate limiting") == {session.id: 1, sha: 1}


def test_a_long_history_is_mapped_in_the_background(repo, monkeypatch):
    monkeypatch.setattr(filling, "_FEW_COMMITS", 1)
    started = []
    monkeypatch.setattr(filling, "start_unattended", lambda *words: started.append(words))
    sha = repo.commit("Add rate limiting", {"limit.py": OLD})
    first = repo.json("ask", "rate limiting")
    assert first["results"][0]["survival"] is None
    assert "being worked out" in first["warnings"][0]
    subprocess.run([sys.executable, "-m", *started[0]], check=True)
    assert survival(repo, "rate limiting") == {sha: 1}


def test_a_new_turn_leaves_the_earlier_ones_in_the_search_tables(repo, found):
    def documents():
        with Workspace(repo.path) as workspace:
            return set(ids_by_content(workspace.db, "conversation", session.id).values())

    session = repo.session("Add rate limiting").ask("Explain the buckets")
    assert found("buckets") == [session.id]
    before = documents()
    session.reply("They refill each second").ask("Now add quotas")
    repo.json("scan")
    assert found("refill") == found("quotas") == found("rate limiting") == [session.id]
    assert (len(documents() & before), len(documents())) == (1, 3)
