"""lore's copy in the user's data folder, and what holds in every clone."""

import shutil
from pathlib import Path

import pytest

from tests.samples import authors
from tests.support import PRIVATE_NOTE, Repo, everything_stored, own_config, remove_clone


def clone(repo, name="second", *options):
    repo.git("clone", "-q", *options, repo.path.as_uri(), repo.path.parent / name)
    return Repo(repo.path.parent / name, repo.clock)


def copies():
    return sorted((Path.home() / ".local/share/lore/clones").iterdir())


def test_a_new_clone_recovers_all_that_the_deleted_one_had(repo, parts):
    repo.lore("note", *PRIVATE_NOTE, "Prices are cents")
    repo.lore("reject", "p1.py:1-6")
    parts.file.unlink()
    second = clone(repo)
    remove_clone(repo.path)
    assert "Recovered 1 session" in second.lore("scan").err
    assert (authors(second, "p0.py")[0], authors(second, "p1.py")[0]) == (parts.id, None)
    assert "Prices are cents" in second.lore("note", "list").out
    assert copies() == [Path(second.json("status")["copy"])]


def test_a_shallow_clone_is_known_by_its_origin(repo, parts):
    parts.file.unlink()
    assert parts.id[:8] in clone(repo, "shallow", "--depth", "1").lore("sessions").out


@pytest.mark.parametrize(("origin", "recovers"), [("ana/shop", True), ("team/payroll", False)])
def test_a_fork_recovers_and_another_project_from_the_same_start_does_not(
    repo, parts, origin, recovers
):
    repo.git("remote", "add", "origin", "https://example.com/team/shop.git")
    repo.lore("scan")
    parts.file.unlink()
    second = clone(repo)
    second.git("remote", "set-url", "origin", f"git@example.com:{origin}.git")
    remove_clone(repo.path)
    assert (parts.id[:8] in second.lore("sessions").out) == recovers


def test_a_scan_with_nothing_new_writes_nothing(repo, parts):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in copies()[0].rglob("*")}

    before = stamps()
    repo.lore("scan")
    assert stamps() == before


def test_an_archive_that_was_rolled_back_does_not_shorten_the_copy(repo, parts):
    [file] = (repo.path / ".git/lore/archive").iterdir()
    earlier = file.read_bytes()
    parts.ask("One more for Narnia")
    repo.lore("scan")
    parts.file.unlink()
    file.write_bytes(earlier)
    repo.lore("scan")
    assert "Narnia" in repo.lore("show", parts.id).out


def test_turning_it_off_removes_it(repo, parts):
    own_config("[archive]\ncopy = false\n")
    repo.lore("scan")
    assert (list(copies()[0].rglob("*.zst")), repo.json("status")["copy"]) == ([], None)


def test_a_copy_that_cannot_be_made_is_a_warning(repo, parts):
    shutil.rmtree(Path.home() / ".local/share")
    (Path.home() / ".local/share").touch()
    done = repo.lore("scan")
    assert (done.code, "Cannot use lore's copy" in done.err) == (0, True)


@pytest.mark.parametrize("how", ["forget", "pattern"])
def test_erasing_reaches_the_other_clone_at_once(repo, parts, how):
    second = clone(repo)
    second.lore("scan")
    own_config('[redact]\npatterns = ["Wonder[a-z]+"]\n' * (how == "pattern"))
    repo.lore(*(["forget", parts.id, "--yes"] if how == "forget" else ["scan"]))
    assert b"Wonderland" not in everything_stored(repo, second)
    assert "Wonderland" not in clone(repo, "third").lore("sessions").out


def test_a_pattern_reaches_the_copy_of_a_repository_that_is_gone(repo, parts, tmp_path):
    repo.lore("note", *PRIVATE_NOTE, "Wonderland pays late")
    repo.lore("scan")
    remove_clone(repo.path)
    own_config('[redact]\npatterns = ["Wonder[a-z]+"]\n')
    Repo(tmp_path / "other").lore("scan")
    assert b"onderland" not in everything_stored()
    assert b"Add part 2" in everything_stored()


def test_withholding_and_its_undoing_hold_in_every_clone(repo, parts):
    second = clone(repo)
    second.lore("scan")
    for undo, shared in (([], False), (["--undo"], True)):
        repo.lore("share", "withhold", parts.id, *undo)
        assert (parts.id in second.lore("share", "push", "--raw").out) == shared
