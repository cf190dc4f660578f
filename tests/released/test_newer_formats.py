"""A file from a later lore is refused by name, and never taken for damaged or written over."""

import re
import struct
import zipfile

import pytest

from tests.released.snapshot import unpack
from tests.support import Repo, lore

VERSION = re.compile(rb'("version": ?|config_version = |format: |guide format )\d+')
FILES = {
    ".git/lore/format.json": "scan",
    ".git/lore/corrections.json": "reindex --all",
    ".git/lore/checkouts.json": "scan",
    ".git/lore/share.json": "share withhold 6a1c2c0f",
    ".git/lore/distilled.json": "distill --no-model",
    ".git/lore/notes/imported.json": "verify",
    ".lore/config.toml": "scan",
    ".lore/guide.md": "guide",
    ".lore/notes/prices-are-integer-cents-*.md": "verify",
    ".lore/entities/*.md": "verify",
    "../.config/lore/config.toml": "scan",
}


def newer(content):
    content, found = VERSION.subn(rb"\g<1>999", content, count=1)
    assert found
    return content


def assert_refused(result, code=1):
    said = " ".join((result.out + result.err).split())
    assert "999" in said
    assert "upgrade lore-why" in said
    assert result.code == code


def assert_file_refused(file, content, command):
    file.write_bytes(content)
    assert_refused(lore(*command.split()))
    assert file.read_bytes() == content


@pytest.mark.parametrize("pattern", FILES)
def test_a_file(clone, pattern):
    [file] = clone.path.glob(pattern)
    (clone.path / ".lore/lore.db").unlink()
    assert_file_refused(file, newer(file.read_bytes()), FILES[pattern])


def test_an_archived_transcript(clone):
    file = min(clone.path.glob(".git/lore/archive/*"))
    content = file.read_bytes()
    magic, size = struct.unpack_from("<II", content)
    header = newer(content[8 : 8 + size])
    content = struct.pack("<II", magic, len(header)) + header + content[8 + size :]
    assert_file_refused(file, content, "scan")


def test_the_journal_of_setup(world, release):
    unpack(world, release, "other-project")
    with world.acting_as("other-project") as home:
        file = home / ".local/state/lore/setup.json"
        assert_file_refused(file, newer(file.read_bytes()), "setup --remove")


@pytest.fixture
def newcomer(world, release):
    unpack(world, release, "origin.git", "backup.zip")
    with world.acting_as("new") as home:
        assert world.shell("git clone -q ../../origin.git .").code == 0
        yield Repo(home / "shop")


def test_a_backup(world, newcomer):
    later = world.folder / "later.zip"
    with zipfile.ZipFile(world.folder / "backup.zip") as old, zipfile.ZipFile(later, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, newer(content) if name == "lore-backup.json" else content)
    assert_refused(lore("restore", later))
    assert newcomer.json("sessions")["sessions"] == []


@pytest.mark.parametrize("pattern", ["share.json", "sessions/6a1c2c0f*"])
def test_a_shared_record_is_skipped_with_a_warning(newcomer, pattern):
    ref = newcomer.git("ls-remote", "origin", "refs/lore/shared/*").split()[1]
    newcomer.git("fetch", "-q", "origin", ref)
    newcomer.git("checkout", "-q", "FETCH_HEAD")
    [file] = newcomer.path.glob(pattern)
    file.write_bytes(newer(file.read_bytes()))
    newcomer.git("push", "-q", "origin", f"{newcomer.commit()}:{ref}")
    newcomer.git("checkout", "-q", "main")
    assert_refused(lore("share", "pull"), code=0)
    assert lore("show", "6a1c2c0f").code == 1
