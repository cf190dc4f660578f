import json
import os
import shutil
import zipfile

import pytest
import zstandard

from lore_why.notes.edit import add_note
from lore_why.store.bookmarks import Bookmarks, Mark
from lore_why.store.vectors import VectorStore
from lore_why.store.workspace import Workspace
from tests.share.team import CART_REQUEST, TAX, TAX_REQUEST
from tests.support import PRIVATE_NOTE, lore, own_config


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.zip"


def private_note(member, title):
    with Workspace(member.path) as workspace:
        add_note(workspace, kind="decision", title=title, private=True)
    return next((member.path / ".git/lore/notes").glob("*.md"))


def stored(member):
    folder = member.path / ".git/lore"
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_everything_private_moves_to_a_new_machine(ana, team, file):
    session = ana.work().ask("An aside about lunch")
    forgotten = ana.session("Something to forget")
    ana.json("reject", "cart.py:3")
    ana.json("scan")
    ana.json("forget", forgotten.id, "--yes")
    ana.json("share", "withhold", session.id)
    note = private_note(ana, "Round only once")
    Bookmarks(ana.path / ".git/lore").put(session.id, Mark(distilled=2))
    assert ana.json("backup", file)["sessions"] == 1
    assert os.name == "nt" or file.stat().st_mode & 0o077 == 0

    new = team.clone("new", "ana")
    new.work(TAX_REQUEST, "tax.py", TAX)
    shutil.copy(forgotten.file, new.session().file.parent)
    report = new.json("restore", file)
    assert (report["added"], report["notes"], report["corrections"]) == (1, 1, 2)
    assert (new.credit(), new.credit("cart.py:3")) == (ana.credit(), None)
    assert "An aside about lunch" in new.lore("show", session.id).out
    assert not new.holds("Something to forget")
    assert (new.path / ".git/lore/notes" / note.name).read_bytes() == note.read_bytes()
    assert Bookmarks(new.path / ".git/lore").get(session.id).distilled == 2
    assert session.id not in json.dumps(new.push())
    assert new.credit("tax.py:2")["prompt"] == TAX_REQUEST
    assert new.json("restore", file)["unchanged"] == 1


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_two_stages_of_a_session_merge_in_either_order(order, ana, team, tmp_path):
    session = ana.work()
    ana.json("backup", tmp_path / "0")
    session.ask(TAX_REQUEST).write("tax.py", TAX).commit("Add tax")
    ana.git("push", "-q")
    ana.json("backup", tmp_path / "1")
    new = team.clone("new")
    for number in order:
        new.json("restore", tmp_path / str(number))
    assert new.json("show", session.id) == ana.json("show", session.id)


def test_what_was_forgotten_or_edited_since_is_not_undone(ana, file):
    session, note = ana.work(), private_note(ana, "Round only once")
    ana.json("backup", file)
    ana.json("forget", session.id, "--yes")
    note.write_text(note.read_text() + "Added later.\n")
    assert ".restored" in ana.json("restore", file)["warnings"][0]
    assert not ana.holds(CART_REQUEST)
    assert "Added later." in note.read_text()


def test_a_restore_erases_the_vectors_of_a_forgotten_session(ana, file):
    session = ana.work()
    ana.json("scan")
    shutil.copytree(ana.path, before := ana.home / "before")
    ana.json("forget", session.id, "--yes")
    ana.json("backup", file)
    with Workspace(before) as workspace:
        vectors = VectorStore(workspace)
    vectors.add([(1, "conversation", session.id, b"its vector"), (2, "commit", "abc", b"other")])
    assert lore("restore", file, "--repo", before).code == 0
    assert vectors.load({1, 2}) == {2: b"other"}
    assert b"its vector" not in vectors.path.read_bytes()


def test_a_restore_mends_a_damaged_archive(ana, file):
    session = ana.work()
    ana.json("backup", file)
    session.file.unlink()
    next(ana.path.glob(".git/lore/archive/*.zst")).write_bytes(b"damaged")
    assert ana.json("restore", file)["merged"] == 1
    assert ana.credit()["prompt"] == CART_REQUEST


def repack(change):
    def damage(file):
        with zipfile.ZipFile(file) as source:
            members = {name: source.read(name) for name in source.namelist()}
        manifest = json.loads(members.pop("lore-backup.json"))
        change(members, next(iter(members)), manifest)
        with zipfile.ZipFile(file, "w") as out:
            out.writestr("lore-backup.json", json.dumps({**manifest, "files": list(members)}))
            for name, data in members.items():
                out.writestr(name, data)

    return damage


def flip(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)


DAMAGE = {
    "not Unicode": repack(lambda _, __, manifest: manifest.update(withheld=["\ud800"])),
    "empty": lambda file: file.write_bytes(b""),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:-60]),
    "one bit": flip,
    "newer": repack(lambda _, __, manifest: manifest.update(version=2)),
    "bad corrections": repack(lambda _, __, manifest: manifest.update(rejected=[[1]])),
    "climbing": repack(lambda members, *_: members.update({"notes/../../../x.md": b"x"})),
    "stray file": repack(lambda members, *_: members.update({"hooks/pre-commit": b"x"})),
    "cut transcript": repack(lambda members, name, _: members.update({name: members[name][:-9]})),
    "renamed": repack(lambda m, name, _: m.update({"archive/a.0a.jsonl.zst": m[name]})),
    "swelling": repack(
        lambda m, name, _: m.update({name: m[name] + zstandard.compress(b" " * 2**24) * 60})
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bad_file_is_refused_and_nothing_changes(damage, ana, ben, file):
    ana.work()
    ana.json("backup", file)
    DAMAGE[damage](file)
    ben.session("Keep this")
    ben.json("scan")
    before, result = stored(ben), ben.lore("restore", file)
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert ("upgrade" if damage == "newer" else "nothing was restored") in result.err
    assert stored(ben) == before


def test_another_repositorys_backup_needs_force(ana, repo, file):
    ana.work()
    ana.json("backup", file)
    repo.commit("Another project")
    assert "another history" in repo.lore("restore", file).err
    assert repo.json("restore", file, "--force")["added"] == 1


def test_a_backup_replaces_only_one_that_it_covers(ana, ben, file):
    ana.work()
    ana.json("backup", file)
    ana.json("backup", file)
    assert "restore it first" in ben.lore("backup", file).err
    assert "not a backup" in ana.lore("backup", ana.path / "cart.py").err
    assert ben.json("backup", file, "--force")["sessions"] == 0


def test_a_restored_session_replaces_its_pulled_copy(ana, team, file):
    ana.work()
    ana.push()
    ana.json("backup", file)
    new = team.clone("new", "ana")
    new.pull()
    new.json("restore", file)
    pulled = new.pull()
    assert (pulled["sessions"], pulled["withdrawn"]) == (0, 0)
    assert new.credit() == ana.credit()


@pytest.mark.parametrize("lack", ["records", "private note", "corrections"])
def test_a_backup_is_not_replaced_by_one_that_holds_less(ana, team, file, tmp_path, lack):
    session, other = ana.work(), ana.session("A passing thought")
    ana.lore("backup", tmp_path / "early.zip")
    if lack == "records":
        session.ask("One more thing")
    elif lack == "private note":
        private_note(ana, "Prices are cents")
    else:
        ana.lore("forget", other.id, "--yes")
    ana.lore("backup", file)
    before, laptop = file.read_bytes(), team.clone("laptop", "ana")
    laptop.lore("restore", tmp_path / "early.zip")
    refused = laptop.lore("backup", file)
    assert (refused.code, lack in refused.err, file.read_bytes()) == (1, True, before)
    laptop.lore("restore", file)
    assert laptop.lore("backup", file).code == 0


def test_what_the_user_has_erased_does_not_hold_up_the_next_backup(ana, file):
    ana.work()
    gone = ana.session("A passing thought")
    notes = [ana.json("note", *PRIVATE_NOTE, x)["id"] for x in ("Be kind", "Use cents")]
    ana.lore("note", *PRIVATE_NOTE, "The loyalty card is blue")
    ana.lore("backup", file)
    ana.lore("forget", gone.id, "--yes")
    ana.lore("note", "delete", notes[0], "--yes")
    ana.lore("note", "accept", notes[1])
    own_config('[redact]\npatterns = ["loyalty"]\n')
    saved = ana.json("backup", file)
    assert (saved["sessions"], saved["notes"]) == (1, 1)


@pytest.mark.skipif(os.name != "posix", reason="needs a colon in a file's name")
def test_a_note_with_any_name_can_be_restored(ana, ben, file):
    note = private_note(ana, "Prices are cents")
    note.rename(note.with_name("prices: cents.MD"))
    ana.lore("backup", file)
    assert ben.json("restore", file)["notes"] == 1
