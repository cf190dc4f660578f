"""An index that was built step by step equals one rebuilt from the archive."""

import random
import shutil

import pytest

from lore_why.store.workspace import Workspace
from tests.samples import function

TABLES = ("steps", "edits", "usage", "commits_made", "commits", "changes", "makers", "attributions")


class History:
    def __init__(self, repo, chance):
        self.repo, self.chance = repo, chance
        self.sessions = [repo.session("Begin")]
        self.late = {}
        repo.commit("Start", {"a.py": "# A\n", "b.py": "# B\n"})

    def change(self):
        name = self.chance.choice(["a.py", "b.py"])
        blocks = self.repo.read(name).split("\n\n")
        # Few names, so that sessions and people often write the same lines.
        new = function(f"part{self.chance.randrange(6)}", self.chance.randrange(4))
        at = self.chance.randrange(len(blocks) + 1)
        blocks[at : at + self.chance.randrange(2)] = [new]
        return name, "\n\n".join(blocks)

    def new_session(self):
        self.sessions.append(self.repo.session("Go on"))

    def agent_edits(self):
        self.chance.choice(self.sessions).ask("More").write(*self.change())

    def agent_commits(self):
        name, content = self.change()
        session = self.chance.choice(self.sessions).write(name, f"{content}# {self.repo.clock.now}")
        session.commit(f"Step {self.repo.clock.now}", quiet=self.chance.random() < 0.5)

    def person_commits(self):
        self.repo.commit("By hand", dict([self.change()]))

    def commit_on_a_slow_clock(self):
        session = self.chance.choice(self.sessions).ask("More").write(*self.change())
        self.repo.clock.tick(-1500)
        self.repo.commit("Behind")
        self.repo.clock.tick(1500)
        session.reply("Done")

    def amend(self):
        self.repo.clock.tick()
        self.repo.git("commit", "-qa", "--amend", "--allow-empty", "--no-edit")

    def branch_off(self):
        base = self.chance.choice(self.repo.git("rev-list", "HEAD").split())
        self.repo.git("checkout", "-qfB", f"branch{self.chance.randrange(2)}", base)

    def transcript_arrives_late(self):
        session = self.repo.session("Elsewhere").write(*self.change())
        self.late[session.file] = session.file.read_bytes()
        session.file.unlink()

    def transcript_expires(self):
        self.scan()
        self.sessions.pop(0).file.unlink()
        self.new_session()

    def scan(self):
        assert self.repo.lore("scan").code == 0


def contents(repo):
    with Workspace(repo.path) as workspace:
        rows = {name: workspace.db.execute(f"SELECT * FROM {name}") for name in TABLES}
        # A commit's last column counts how often it was due, which a rebuild cannot know.
        ends = {"commits": -1}
        return {name: {row[: ends.get(name)] for row in found} for name, found in rows.items()}


@pytest.mark.parametrize("seed", range(8))
def test_incremental_equals_rebuilt(repo, home, seed):
    history = History(repo, random.Random(seed))
    steps = [history.agent_edits, history.agent_commits, history.person_commits, history.scan] * 3
    steps += [history.new_session, history.amend, history.branch_off]
    steps += [history.commit_on_a_slow_clock] * 2
    steps += [history.transcript_arrives_late, history.transcript_expires]
    for step in [*history.chance.choices(steps, k=30), history.agent_commits, history.scan]:
        step()
    for file, data in history.late.items():
        file.write_bytes(data)
    history.scan()
    incremental = contents(repo)
    shutil.rmtree(repo.path / ".lore")
    shutil.rmtree(home / ".claude")
    history.scan()
    assert incremental["attributions"]
    assert contents(repo) == incremental
