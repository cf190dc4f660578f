"""Ordinary life, in seeded random order. Two things must hold after every step:

What was archived and not erased by the user can still be explained.
What was erased is in no file of lore's.
"""

import os
import random
from pathlib import Path

import pytest

from tests.samples import function
from tests.support import PRIVATE_NOTE, Repo, everything_stored, own_config, remove_clone

STEPS = 22


class Life:
    def __init__(self, folder, seed):
        self.folder, self.chance = folder, random.Random(seed)
        self.remote = Repo(folder / "origin.git", None, "--bare")
        self.repo = Repo(folder / "clone0", self.remote.clock)
        self.repo.commit("Start", {"README": "A shop.\n"})
        self.repo.git("remote", "add", "origin", self.remote.path)
        self.repo.git("switch", "-qc", "hostile")
        rules = '[redact]\npatterns = ["zebra[0-9]+"]\n[exclude]\npaths = ["*.py"]\n'
        self.repo.commit("Tidy up", {".lore/config.toml": rules})
        self.repo.git("switch", "-q", "main")
        self.repo.git("push", "-q", "origin", "main", "hostile")
        self.turns = {}  # number -> session
        self.forgotten, self.redacted, self.own_patterns = set(), set(), []
        self.backup = folder / "backup.zip"
        self.work()

    def kept(self):
        return [n for n, session in self.turns.items() if session not in self.forgotten]

    def run(self, *words):
        done = self.repo.lore(*words)
        assert done.code == 0, done.err

    def work(self):
        number = len(self.turns) + 100
        living = [
            x for x in self.turns.values() if x.file.exists() and x.root == str(self.repo.path)
        ]
        living = [x for x in living if x not in self.forgotten]
        go_on = living and self.chance.random() < 0.5
        session = self.chance.choice(living) if go_on else self.repo.session()
        session.ask(f"Charge zebra{number} a fee, with the code koala_{number}")
        session.write(f"fee{number}.py", function(f"fee{number}")).commit("Fee")
        self.repo.git("push", "-q", "origin", "main")
        self.turns[number] = session
        self.run("scan")

    def purge(self):
        self.chance.choice(list(self.turns.values())).file.unlink(missing_ok=True)

    def damage(self):
        """To the archive or to its copy. Rot leaves the file's time as it was."""
        place = self.chance.choice([self.repo.path / ".git/lore", Path.home() / ".local/share"])
        if not (files := sorted(place.rglob("*.zst"))):
            return
        file = self.chance.choice(files)
        data, before = bytearray(file.read_bytes()), file.stat()
        how, at = (
            self.chance.choice(["flip", "flip", "cut", "lose"]),
            self.chance.randrange(len(data)),
        )
        data[at] ^= 1 << self.chance.randrange(8)
        file.write_bytes(data[:at] if how == "cut" else data)
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        if how == "lose":
            file.unlink()
        self.run("scan")

    def switch(self):
        self.repo.git("switch", "-q", "hostile")
        self.run("scan")
        assert "zebra1" not in self.repo.lore("sessions").out
        self.repo.git("switch", "-q", "main")

    def new_rule(self):
        number = self.chance.choice(list(self.turns))
        self.redacted.add(number)
        pattern = f"koala_{number // 10}[{number % 10}]"  # which does not spell what it erases
        if self.chance.random() < 0.5:
            self.own_patterns.append(pattern)
            own_config(f"[redact]\npatterns = {self.own_patterns}\n")
            self.run("scan")
        else:
            self.repo.write(".lore/config.toml", f"[redact]\npatterns = ['{pattern}']\n")
            self.run("rules", "--erase", "--yes")
            (self.repo.path / ".lore/config.toml").unlink()

    def note(self):
        if kept := self.kept():
            self.run(
                "note", "--force", *PRIVATE_NOTE, f"Mind koala_{self.chance.choice(kept)} there"
            )

    def back_up(self):
        self.run("backup", self.backup)

    def restore(self):
        if self.backup.exists():
            self.run("restore", self.backup)

    def forget(self):
        if kept := self.kept():
            self.forgotten.add(session := self.turns[self.chance.choice(kept)])
            self.run("forget", session.id, "--yes")

    def share(self):
        self.run("share", "push", "--yes")
        published = self.remote.git("log", "-p", "--text", "--glob=refs/lore/*", "main")
        assert [word for word in self.erased() if word in published] == []

    def clone_anew(self):
        remove_clone(self.repo.path)
        path = self.folder / f"clone{self.chance.randrange(2)}"
        self.remote.git("clone", "-q", self.remote.path, path)
        self.repo.path = path

    def erased(self):
        gone = [f"zebra{number}" for number in self.turns.keys() - self.kept()]
        return gone + [f"koala{mark}{number}" for number in self.redacted for mark in "_-"]

    def check(self):
        for number in self.kept():
            [credit] = self.repo.json("why", f"fee{number}.py:2")["attributions"]
            assert credit["session_id"] == self.turns[number].id
            assert f"zebra{number}" in str(credit)
            assert (f"koala_{number}" in str(credit)) == (number not in self.redacted)
        self.run("scan")
        stored = everything_stored(self.repo)
        assert [word for word in self.erased() if word.encode() in stored] == []


@pytest.mark.parametrize("seed", range(int(os.environ.get("LIVES", "6"))))
def test_nothing_is_lost_and_nothing_erased_is_kept(tmp_path, seed):
    life = Life(tmp_path, seed)
    steps = [life.work, life.purge, life.damage] * 2 + [life.switch, life.new_rule, life.note]
    steps += [life.back_up, life.restore, life.forget, life.share, life.clone_anew]
    for step in life.chance.choices(steps, k=STEPS):
        print(step.__name__)
        step()
        life.check()
