"""Damage costs only the frame that it hits, and nothing while a copy or the transcript exists."""

import os
import re
import shutil

import pytest
import zstandard

from lore_why.store.archive import Archive
from tests.samples import authors
from tests.support import everything_stored, own_config, without_copies


def the_file(repo):
    [file] = (repo.path / ".git/lore/archive").glob("*.zst")
    return file


def frames(file):
    return [x.start() for x in re.finditer(re.escape(zstandard.FRAME_HEADER), file.read_bytes())]


def rot(file, at):
    data, before = bytearray(file.read_bytes()), file.stat()
    data[at] ^= 1
    file.write_bytes(data)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def explained(repo, session):
    return [number for number in range(3) if session.id in authors(repo, f"p{number}.py")]


def test_no_flipped_bit_changes_a_record_or_the_header_unnoticed(repo, parts):
    file, archive = the_file(repo), Archive(repo.path / ".git/lore")
    data, header, records = (
        file.read_bytes(),
        archive.header(file.name),
        archive.remains(file.name)[1],
    )
    places = [(at, bit) for at in range(frames(file)[0]) for bit in range(8)]
    for at, bit in places + [(at, at % 8) for at in range(frames(file)[0], len(data))]:
        file.write_bytes(data[:at] + bytes([data[at] ^ 1 << bit]) + data[at + 1 :])
        if archive.is_sound(file.name):
            assert (archive.header(file.name), list(archive.records(file.name))) == (
                header,
                records,
            )
        left = archive.remains(file.name)[1]
        assert len(left) >= len(records) * 2 // 3
        assert all(record in records for record in left)


@pytest.mark.parametrize(
    ("harm", "left"), [("header", [0, 1, 2]), ("middle", [0, 2]), ("tail", [0, 1])]
)
def test_intact_frames_are_read_redacted_and_backed_up(repo, parts, tmp_path, harm, left):
    parts.file.unlink()
    without_copies()
    file = the_file(repo)
    data, starts = file.read_bytes(), frames(file)
    harmed = {
        "header": bytes(starts[0]) + data[starts[0] :],
        "middle": data[: starts[1] + 40] + b"!" + data[starts[1] + 41 :],
        "tail": data[:-20],
    }
    file.write_bytes(harmed[harm])
    assert "damaged" in repo.lore("scan").err
    assert "damaged" in repo.lore("doctor").out
    assert explained(repo, parts) == left

    own_config('[redact]\npatterns = ["Wonder[a-z]+"]\n')
    assert repo.json("backup", tmp_path / "b.zip")["sessions"] == 1
    assert b"Wonderland" not in everything_stored(repo)
    shutil.rmtree(repo.path / ".git/lore")
    without_copies()
    repo.json("restore", tmp_path / "b.zip")
    assert explained(repo, parts) == left


@pytest.mark.parametrize("source", ["copy", "transcript"])
def test_rot_that_doctor_finds_is_mended_in_order(repo, parts, source):
    before = repo.json("show", parts.id)
    own_config(f"[archive]\ncopy = {str(source == 'copy').lower()}\n")
    repo.lore("scan")
    if source == "copy":
        parts.file.unlink()
    rot(the_file(repo), frames(the_file(repo))[0] + 40)
    found = repo.lore("doctor")
    assert (found.code, "is damaged" in found.out) == (1, True)
    assert "whole again" in repo.lore("scan").err
    assert repo.json("show", parts.id) == before
    assert "damaged" not in repo.lore("scan").err + repo.lore("doctor").out


def test_a_conflicted_copy_is_merged_and_not_read_twice(repo, parts):
    file, before = the_file(repo), repo.json("show", parts.id)
    shutil.copy(file, file.with_name(file.name.replace(".jsonl", " (conflicted copy).jsonl")))
    assert repo.lore("scan").err == ""
    assert (the_file(repo), repo.json("show", parts.id)) == (file, before)


def test_damaged_corrections_are_mended_and_still_hold(repo, parts):
    repo.lore("forget", parts.id, "--yes")
    (repo.path / ".git/lore/corrections.json").write_text("{")
    assert "mended" in repo.lore("scan").err
    assert b"Wonderland" not in everything_stored(repo)


@pytest.mark.parametrize(
    "name", ["corrections", "checkouts", "share", "distilled", "rules", "format"]
)
def test_restore_works_on_a_damaged_store(repo, parts, tmp_path, name):
    repo.lore("backup", tmp_path / "b.zip")
    parts.file.unlink()
    without_copies()
    for file in (the_file(repo), repo.path / f".git/lore/{name}.json", repo.path / ".lore/lore.db"):
        file.write_bytes(b"nonsense" * 100)
    repo.json("restore", tmp_path / "b.zip")
    assert explained(repo, parts) == [0, 1, 2]
