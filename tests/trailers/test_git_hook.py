import os
import shutil
import sys

import pytest

from tests.support import Repo

GOOD, BAD = "Why\n\nConfidence: high", "Why\n\nConfidence: sure"
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs links and executable bits")


@pytest.fixture
def commits(run):
    return lambda text, **where: (
        run("git", "commit", "--allow-empty", "-m", text, **where).code == 0
    )


def script(repo, name, content, mode=0o755):
    repo.write(name, content)
    (repo.path / name).chmod(mode)
    return repo.path / name


def test_the_hook_refuses_a_bad_message_until_it_is_removed(repo, commits):
    before = set((repo.path / ".git").glob("hooks/*"))
    repo.lore("validate", "--install-hook")
    assert commits(GOOD)
    assert not commits(BAD)
    repo.lore("validate", "--uninstall-hook")
    assert commits(BAD)
    assert set((repo.path / ".git").glob("hooks/*")) == before
    assert "not installed" in repo.lore("validate", "--uninstall-hook").out


def test_installing_again_changes_the_strictness_and_merges_still_pass(repo, run, commits):
    repo.commit()
    repo.git("switch", "-qc", "side")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.lore("validate", "--install-hook")
    repo.lore("validate", "--install-hook", "--strict")
    assert repo.read(".git/hooks/commit-msg").count("--file") == 1
    assert not commits(GOOD)
    assert run("git", "merge", "--no-ff", "-m", "Bring it in", "side").code == 0


@posix_only
@pytest.mark.parametrize(
    ("content", "linked"),
    [
        ('#!/usr/bin/env bash\n! grep -q WIP "$1"\nexit', False),
        ('#!/bin/sh\n! grep -q WIP "$1"\n', True),
        (f"#!{sys.executable}\nimport sys\nsys.exit('WIP' in open(sys.argv[1]).read())\n", False),
    ],
    ids=["shell", "link", "python"],
)
def test_an_earlier_hook_keeps_working_and_comes_back_unchanged(repo, commits, content, linked):
    hook = repo.path / ".git/hooks/commit-msg"
    original = script(repo, "check.sh" if linked else ".git/hooks/commit-msg", content)
    if linked:
        hook.symlink_to("../../check.sh")
    repo.lore("validate", "--install-hook")
    assert [commits(text) for text in (GOOD, BAD, "WIP")] == [True, False, False]
    repo.lore("validate", "--uninstall-hook")
    assert original.read_text() == content
    assert hook.is_symlink() == linked
    assert [commits(text) for text in (BAD, "WIP")] == [True, False]


@posix_only
def test_a_disabled_hook_stays_disabled(repo, commits):
    script(repo, ".git/hooks/commit-msg", "#!/bin/sh\nexit 1\n", mode=0o644)
    repo.lore("validate", "--install-hook")
    assert [commits(GOOD), commits(BAD)] == [True, False]


def test_lines_added_to_lores_own_hook_survive_its_removal(repo):
    repo.lore("validate", "--install-hook")
    repo.write(".git/hooks/commit-msg", repo.read(".git/hooks/commit-msg") + "echo mine\n")
    repo.lore("validate", "--uninstall-hook")
    assert repo.read(".git/hooks/commit-msg").endswith("echo mine\n")
    assert "--file" not in repo.read(".git/hooks/commit-msg")


@posix_only
def test_a_committed_hook_lets_a_teammate_without_lore_commit(repo, commits, tmp_path, monkeypatch):
    repo.git("config", "core.hooksPath", ".githooks")
    repo.lore("validate", "--install-hook")
    assert str(tmp_path) not in repo.read(".githooks/commit-msg")
    assert not commits(BAD)
    for program in ("git", "dirname"):
        (tmp_path / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert commits(BAD)


def test_a_global_hooks_folder_checks_only_the_repositories_that_asked(repo, commits, home):
    other = Repo(home / "other")
    repo.git("config", "--global", "core.hooksPath", "~/hooks")
    repo.lore("validate", "--install-hook")
    assert [commits(BAD), commits(BAD, cwd=other.path)] == [False, True]
    other.lore("validate", "--install-hook")
    repo.lore("validate", "--uninstall-hook")
    assert [commits(BAD), commits(BAD, cwd=other.path)] == [True, False]


def test_with_husky_the_check_goes_into_the_users_own_script(repo):
    repo.write(".husky/_/h", "")
    repo.write(".husky/commit-msg", 'npx commitlint --edit "$1"\n')
    repo.git("config", "core.hooksPath", ".husky/_")
    repo.lore("validate", "--install-hook")
    assert "lore-why validate" in repo.read(".husky/commit-msg")
    repo.lore("validate", "--uninstall-hook")
    assert repo.read(".husky/commit-msg") == 'npx commitlint --edit "$1"\n'
