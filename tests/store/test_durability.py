"""Nothing archived is lost, and nothing ruled out is kept."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from lore_why.scan.run import scan_lock
from lore_why.store.tables import transaction
from lore_why.store.workspace import Workspace
from tests.samples import authors, by, function
from tests.support import everything_stored, own_config, remove_clone, without_copies

TAX, SHIPPING = function("tax"), function("shipping")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and modes")


@pytest.fixture
def session(repo):
    session = repo.session("Add tax for Wonderland").write("cart.py", TAX)
    session.commit("Add tax")
    return session


def archive_files(repo):
    return sorted((repo.path / ".git/lore/archive").glob("*.zst"))


def start_scan(repo, prelude=""):
    program = f"{prelude}\nfrom lore_why.__main__ import main\nmain()"
    command = [sys.executable, "-c", program, "scan", "--repo", repo.path]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_answers_outlive_the_transcript_and_git_clean(repo, session):
    before = repo.json("why", "cart.py:2")
    session.file.unlink()
    repo.git("clean", "-fdx")
    assert not (repo.path / ".lore").exists()
    assert repo.json("why", "cart.py:2") == before


@pytest.mark.parametrize("offset", [0, 4096, 20_000])
def test_damaged_index_is_rebuilt(repo, session, offset):
    repo.lore("scan")
    session.file.unlink()
    index = repo.path / ".lore/lore.db"
    data = index.read_bytes()
    index.write_bytes(data[:offset] + b"\xa5" * (len(data) - offset))
    assert authors(repo, "cart.py") == by(session, TAX)


def test_damaged_archive_file_is_reported_and_stops_nothing(repo, session):
    other = repo.session("Add shipping").write("post.py", SHIPPING)
    other.commit("Add shipping")
    repo.lore("scan")
    session.file.unlink()
    without_copies()
    damaged = next(path for path in archive_files(repo) if session.id in path.name)
    damaged.write_bytes(b"nonsense")
    for _ in range(2):
        assert damaged.name in repo.lore("scan").err
        assert damaged.name in str(repo.json("status")["unreadable"])
    assert authors(repo, "post.py") == by(other, SHIPPING)


def test_damaged_archive_file_is_made_anew_from_its_transcript(repo, session):
    repo.lore("scan")
    archive_files(repo)[0].write_bytes(b"nonsense")
    repo.git("clean", "-fdx")
    assert authors(repo, "cart.py") == by(session, TAX)


@pytest.mark.parametrize("lost", [20, 100_000])
def test_archive_file_cut_short_by_a_power_cut_is_made_anew(repo, session, lost):
    repo.lore("scan")
    (file,) = archive_files(repo)
    file.write_bytes(file.read_bytes()[:-lost])
    repo.lore("scan")
    session.file.unlink()
    repo.git("clean", "-fdx")
    assert authors(repo, "cart.py") == by(session, TAX)


_KILL_AT_WRITE = """
import os, sqlite3, sys
left = [{count}]
def tick(*_):
    left[0] -= 1
    if left[0] < 0:
        os.kill(os.getpid(), 9)
connect = sqlite3.connect
def traced(*args, **options):
    db = connect(*args, **options)
    db.set_trace_callback(lambda sql: sql == "COMMIT" and tick())
    return db
sqlite3.connect = traced
sys.addaudithook(lambda event, _: event == "os.rename" and tick())
"""


@posix_only
def test_kill_before_each_write(repo, session, tmp_path):
    repo.lore("scan")
    session.file.unlink()
    later = repo.session("Add shipping").write("cart.py", TAX + SHIPPING)
    later.commit("Add shipping")
    shutil.copytree(repo.path, tmp_path / "saved")
    for count in range(100):
        remove_clone(repo.path)
        shutil.copytree(tmp_path / "saved", repo.path)
        process = start_scan(repo, _KILL_AT_WRITE.format(count=count))
        process.communicate()
        assert repo.lore("scan").code == 0
        assert authors(repo, "cart.py") == by(session, TAX) + by(later, SHIPPING)
        if process.returncode != -signal.SIGKILL:
            break
    assert (process.returncode, count > 3) == (0, True)


@posix_only
@pytest.mark.parametrize("limit", [100, 40_000])
def test_full_disk(repo, session, limit):
    repo.lore("scan")
    session.ask("Add shipping").write("cart.py", TAX + SHIPPING).commit("Add shipping")
    prelude = f"import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))"
    process = start_scan(repo, prelude)
    _, complaint = process.communicate()
    assert (process.returncode, complaint.count("\n")) == (1, 1), complaint
    assert authors(repo, "cart.py") == by(session, TAX + SHIPPING)


def test_several_scans_at_once(repo, session):
    scans = [start_scan(repo) for _ in range(4)]
    assert [(scan.communicate()[1], scan.returncode) for scan in scans] == [("", 0)] * 4
    assert authors(repo, "cart.py") == by(session, TAX)


def test_query_during_a_scan(repo, session):
    repo.lore("scan")
    repo.json("why", "cart.py:2")
    with Workspace(repo.path) as workspace, scan_lock(workspace), transaction(workspace.db):
        workspace.db.execute("DELETE FROM attributions")
        assert repo.json("why", "cart.py:2")["attributions"][0]["session_id"] == session.id


@posix_only
def test_only_the_user_can_read_what_is_stored(repo, session):
    repo.lore("scan")
    private = repo.path / ".git/lore"
    for path in [private, *private.rglob("*"), repo.path / ".lore/lore.db"]:
        assert path.stat().st_mode & 0o077 == 0, path


def test_secrets_are_never_stored_and_their_lines_still_match(repo):
    token = "ghp_" + "a1B2" * 9
    code = f'{TAX}GITHUB_TOKEN = "{token}"\n'
    session = repo.session(f"Use {token}").write("cart.py", code)
    session.commit(f"Add {token}")
    assert authors(repo, "cart.py") == by(session, code)
    assert token.encode() not in everything_stored(repo)
    assert token not in repo.lore("why", "cart.py:7").out


def test_new_pattern_cleans_what_is_archived(repo, session):
    repo.lore("scan")
    session.file.unlink()
    assert b"Wonderland" in everything_stored(repo)
    own_config('[redact]\npatterns = ["Wonder[a-z]+"]\n')
    repo.lore("scan")
    assert b"Wonderland" not in everything_stored(repo)
    assert authors(repo, "cart.py") == by(session, TAX)


def test_excluded_paths_and_sessions(repo, session):
    other = repo.session("Add shipping").write("private/rates.py", function("hidden"))
    other.write("post.py", SHIPPING).commit("Add shipping")
    own_config(f'[exclude]\npaths = ["private/"]\nsessions = ["{session.id}"]')
    assert authors(repo, "post.py") == by(other, SHIPPING)
    stored = everything_stored(repo)
    assert (b"lookup_hidden" in stored, b"Wonderland" in stored) == (False, False)


def test_an_excluded_path_is_spelled_from_the_root(repo, session):
    own_config(f'[exclude]\npaths = ["{repo.path.name}/"]\n')
    assert authors(repo, "cart.py") == by(session, TAX)


def test_forget_erases_for_good(repo, session):
    repo.lore("scan")
    assert repo.lore("forget", session.id[:8], "--yes").code == 0
    session.ask("More for Wonderland")
    for _ in range(2):
        repo.lore("scan")
        assert b"Wonderland" not in everything_stored(repo)
        assert authors(repo, "cart.py") == by(None, TAX)
        repo.git("clean", "-fdx")


@pytest.mark.parametrize("name", ["format.json", "checkouts.json"])
def test_newer_format_is_refused(repo, session, name):
    repo.lore("scan")
    path = repo.path / ".git/lore" / name
    path.write_text(json.dumps({**json.loads(path.read_text()), "version": 99}))
    result = repo.lore("scan")
    assert (result.code, "newer" in result.err) == (1, True)
