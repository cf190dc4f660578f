import shutil
import subprocess
import sys

import pytest

from lore_parsers.events import CommitMade, Place
from tests.parsers.syntax.shell.reading import added, events_of

LINE = "[main 1a2b3c4] Fix it\n"


def commits(command, output="", failed=False):
    return [(x.directory, x.sha, x.subject) for x in events_of(CommitMade, command, output, failed)]


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("bash"), reason="needs bash")
def test_commits_agree_with_real_git(tmp_path):
    command = (
        "git init -q d && git -C d commit --allow-empty -m 'First [a]' -m Body && cd d\n"
        "git commit -q --allow-empty -F - <<EOF\nA wrapped\nsubject\n\nBody\nEOF\n"
        "git checkout -q --detach\n"
        "git commit --allow-empty -am \"$(cat <<'EOF'\nIt's (third\n\nBody\nEOF\n)\""
    )
    output = subprocess.check_output(["bash", "-c", command], cwd=tmp_path, text=True)
    log = subprocess.check_output(["git", "log", "--format=%h %s"], cwd=tmp_path / "d", text=True)
    third, second, first = (line.split(" ", 1) for line in log.splitlines())
    assert commits(command, output) == [
        ("/repo/d", *first),
        ("/repo/d", "", second[1]),
        ("/repo/d", *third),
    ]


def reported_by_jj(working_copy, parent):
    return (
        f"Working copy  (@) now at: zoowryks 3caa02b8 {working_copy}\n"
        f"Parent commit (@-)      : lytwntor 4b63cf3a {parent}\n"
    )


@pytest.mark.parametrize(
    ("command", "output", "made"),
    [
        ("jj commit -m 'VAT'", reported_by_jj("(empty)", "VAT"), [("/repo", "4b63cf3a", "VAT")]),
        ("jj -R d ci -m VAT", reported_by_jj("", "x | VAT"), [("/repo/d", "4b63cf3a", "VAT")]),
        ("jj describe -m VAT", reported_by_jj("VAT", "Start"), [("/repo", "3caa02b8", "VAT")]),
        ("jj commit --quiet -m VAT", "", [("/repo", "", "VAT")]),
        ("jj describe -m VAT", reported_by_jj("(empty) VAT", "Start"), []),
        ("jj describe -r @- -m VAT", reported_by_jj("(empty)", "VAT"), []),
        ("jj new -m commit", reported_by_jj("(empty) commit", "VAT"), []),
    ],
)
def test_commits_made_with_jujutsu(command, output, made):
    assert commits(command, output) == made


def test_a_jujutsu_commit_that_fails_is_none():
    assert commits("jj commit -m VAT", "Error: There is no jj repo", failed=True) == []


def test_an_amended_commit_takes_its_subject_from_the_output():
    assert events_of(CommitMade, "git -c a=b commit --amend --no-edit", LINE) == [
        CommitMade(directory="/repo", sha="1a2b3c4", subject="Fix it", started=5.0)
    ]


@pytest.mark.parametrize(
    ("command", "output", "failed"),
    [
        ("echo 'git commit'; cat log", LINE, False),
        ("git log --grep commit", "1a2b3c4 Fix it", False),
        ("git commit --dry-run -m x", "", False),
        ("git commit -qm x; ls", "nothing to commit, working tree clean", False),
        ("make && git commit -m x && git push", "make: failed", True),
        ("git commit -qm x", "lint failed", True),
    ],
)
def test_no_commit_is_claimed_without_one(command, output, failed):
    assert commits(command, output, failed) == []


@pytest.mark.parametrize(
    "command", ["git commit -qm Mine; cat log", "git cherry-pick x; git commit -m Mine | tail -1"]
)
def test_a_sha_from_another_step_is_not_taken(command):
    assert commits(command, LINE) == [("/repo", "", "Mine")]


def test_a_commit_stands_when_the_push_after_it_fails():
    assert commits("git commit -m 'Fix it' && git push", LINE, True) == [
        ("/repo", "1a2b3c4", "Fix it")
    ]


def test_committed_text_is_kept_though_the_file_is_replaced_later():
    assert added("echo one > f; git commit -qam x; echo two > f") == {"f": ["one", "two"]}


@pytest.mark.parametrize(
    ("command", "output", "facts"),
    [
        ("git log --oneline | head", "1a2b3c4 Undo 9f9f9f9\n", {"commits": ("1a2b3c4",)}),
        ("git show", "commit 1a2b3c4d\n\n    abcdef1 body\n", {"commits": ("1a2b3c4d",)}),
        ("git remote -v", "origin\tgit@host:a/b.git (fetch)\n", {"remote": "git@host:a/b.git"}),
        ("git push 2>&1", "To github.com:a/b.git\n", {"remote": "github.com:a/b.git"}),
        ("git status -sb", "## fix/a...origin/fix/a\n", {"branch": "fix/a"}),
    ],
)
def test_git_output_identifies_the_folder_it_ran_in(command, output, facts):
    assert events_of(Place, f"cd /else && {command}", output) == [Place(directory="/else", **facts)]


@pytest.mark.parametrize(
    "command",
    [
        "git log; git -C /else log",
        "git log; cat notes",
        "git log; git ls-remote other",
        "git show HEAD:notes",
        "git --git-dir=/else log",
        'cd "$SOMEWHERE" && git log',
        "ssh host git log",
    ],
)
def test_output_of_doubtful_origin_identifies_nothing(command):
    assert events_of(Place, command, "1a2b3c4 Fix it\n") == []


def test_a_new_worktree_belongs_to_the_folder_that_made_it():
    assert events_of(Place, "git worktree add -b fix ../wt main") == [
        Place(directory="/wt", worktree_of="/repo", branch="fix")
    ]
