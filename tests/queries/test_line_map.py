"""The line map equals what is traced from nothing, whenever and in whatever order it is filled."""

import random
import subprocess

import pytest

from lore_why.queries.line_map import blames
from lore_why.queries.line_map.spans import map_lines, map_tree
from lore_why.queries.tracing import open_file, trace_lines
from lore_why.store.tables import transaction
from lore_why.store.workspace import Workspace
from tests.samples import function, notebook
from tests.support import Repo


class History:
    """Each method is something that happens to a repository."""

    def __init__(self, repo, chance):
        self.repo, self.chance, self.made = repo, chance, 0
        self.session, self.cell = repo.session("Begin"), self._blocks(1)
        files = {name: self._blocks(3) for name in ("a.py", "lib/b.py", "lock.txt")}
        repo.commit("Start", {**files, ".gitattributes": "lock.txt -diff\n"})
        repo.git("branch", "side")

    def _blocks(self, number):
        self.made += number
        names = (f"part{self.made - n}" for n in range(number))
        return "\n\n".join(function(name, self.chance.randrange(4)) for name in names)

    def _file(self):
        names = self.repo.git("ls-files", "-z", "*.py", "*.txt").strip("\0").split("\0")
        return self.chance.choice([x for x in names if not (self.repo.path / x).is_symlink()])

    def _changed(self, name):
        blocks = self.repo.read(name).split("\n\n")
        at = self.chance.randrange(len(blocks) + 1)
        blocks[at : at + self.chance.randrange(2)] = [self._blocks(1)]
        return "\n\n".join(blocks)

    def agent_edits(self):
        self.session.ask("More").write(name := self._file(), self._changed(name))
        self.repo.commit("By an agent")

    def person_edits(self):
        name = self._file()
        self.repo.commit("By hand", {name: self._changed(name).rstrip(self.chance.choice("\n "))})

    def move_a_block(self):
        source, target = self._file(), self._file()
        first, _, rest = self.repo.read(source).partition("\n\n")
        write = self.chance.choice([self.repo.write, self.session.write])
        write(source, rest or "pass\n")
        write(target, f"{self.repo.read(target)}\n\n{first}")
        self.repo.commit("Move")

    def reformat(self):
        name = self._file()
        self.repo.commit("Format", {name: self.repo.read(name).replace("    ", "\t")})

    def rename_or_split(self):
        old = self._file()
        text = self.chance.choice([self.repo.read, self._changed])(old)
        self.repo.git("rm", "-q", old)
        names = [f"new {self.made} {self.repo.clock.now}é{n}.py" for n in range(2)]
        self.repo.commit("Rename", dict.fromkeys(names[: self.chance.randint(1, 2)], text))

    def restore_a_version(self):
        name = self._file()
        old = self.chance.choice(
            self.repo.git("log", "--format=%H", "--diff-filter=AM", "--", name).split() or ["HEAD"]
        )
        self.repo.git("checkout", "-q", old, "--", name)
        self.repo.commit("Back")

    def revert(self):
        commits = self.repo.git("rev-list", "--min-parents=1", "-4", "HEAD").split()
        if commits:
            self.repo.clock.tick()
            sha = self.chance.choice(commits)
            command = ["git", "-C", self.repo.path, "revert", "--no-commit", "-m1", sha]
            subprocess.run(command, capture_output=True, check=False)  # conflicts are committed too
            self.repo.commit(f"Go back\n\nThis reverts commit {sha}.")

    def save_a_notebook(self):
        self.cell += self._blocks(self.chance.randrange(2))
        style = {"as_lists": self.chance.random() < 0.5, "indent": self.chance.randint(1, 2)}
        write = self.chance.choice([self.repo.write, self.session.write])
        write("sales.ipynb", notebook(self.cell, **style))
        self.repo.commit("Notebook")

    def change_mode(self):
        path = self.repo.path / self._file()
        path.chmod(path.stat().st_mode ^ 0o100)
        self.repo.commit("Mode")

    def link_becomes_file(self):
        """Made in git's index, since Windows grants few users a link."""
        self.repo.write(name := f"link{self.repo.clock.now}.py", "a.py")
        blob = self.repo.git("hash-object", "-w", name)
        self.repo.git("add", "-A")
        for mode, subject in (("120000", "Link"), ("100644", "File")):
            self.repo.clock.tick()
            self.repo.git("update-index", "--cacheinfo", f"{mode},{blob},{name}")
            self.repo.git("commit", "-qm", subject)

    def switch_branch(self):
        self.repo.git("checkout", "-q", self._other())

    def merge(self):
        self.repo.clock.tick()
        how = self.chance.choice(["--no-ff", "--no-ff", "--squash"])
        command = ["git", "-C", self.repo.path, "merge", "-q", "--no-commit", how, self._other()]
        subprocess.run(command, capture_output=True, check=False)  # conflicts are committed too
        self.repo.git("add", "-A")
        if self.chance.random() < 0.5:
            self.session.write(name := self._file(), self._changed(name))
        self.repo.commit("Merge")

    def reject_a_line(self):
        self.repo.lore("reject", f"{self._file()}:2")

    def _other(self):
        return "side" if self.repo.git("branch", "--show-current") == "main" else "main"


def pasts(traces):
    return [(x.line, x.spot, x.run, x.steps) for x in traces]


def assert_mapped_as_traced(repo, revision, chance):
    assert repo.lore("scan").code == 0
    with Workspace(repo.path) as workspace:
        names = repo.git("ls-tree", "-rz", "--name-only", revision).strip("\0").split("\0")
        tree = map_tree(workspace, revision) if chance.random() < 0.7 else {}
        for name in names if tree else chance.sample(names, 2):
            file = open_file(workspace, name, revision)
            lines = range(1, len(file.lines) + 1)
            traced = trace_lines(workspace, file, lines)
            assert pasts(map_lines(workspace, file, lines)) == pasts(traced), name
            if name in tree:
                runs = [span.run for span in tree[name].spans for _ in range(span.size)]
                assert runs == [trace.run for trace in traced], name


@pytest.mark.parametrize("seed", range(6))
def test_the_map_equals_tracing_from_nothing(repo, seed):
    chance = random.Random(seed)
    history = History(repo, chance)
    events = [getattr(history, name) for name in vars(History) if not name.startswith("_")]
    events += [history.agent_edits, history.switch_branch, history.merge] * 2
    events += [history.revert, history.save_a_notebook] * 3
    for number, event in enumerate(chance.choices(events, k=30), 1):
        event()
        if number % 10 == 0:
            earlier = chance.choice(repo.git("rev-list", "--all").split())
            for revision in chance.sample([earlier, repo.git("rev-parse", "HEAD")], 2):
                assert_mapped_as_traced(repo, revision, chance)


def writers(repo, name, *options):
    return [line["session_id"] for line in repo.json("blame", name, *options)["lines"]]


def test_content_that_comes_back_is_not_taken_for_its_earlier_self(repo):
    session = repo.session("Add tax").write("cart.py", function("tax", 1))
    first = session.commit("Add tax")
    assert set(writers(repo, "cart.py")) == {session.id}
    repo.commit("Drop it", {"cart.py": "pass\n"})
    again = repo.commit("Type it again", {"cart.py": function("tax", 1)})
    assert {line["commit"] for line in repo.json("blame", "cart.py")["lines"]} == {again}
    assert set(writers(repo, "cart.py", "--rev", first)) == {session.id}


def test_uncommitted_lines_go_between_those_of_the_map(repo):
    tax, fee = function("tax", 1), function("fee", 2)
    first = repo.session("Add tax").write("cart.py", tax)
    first.commit("Add tax")
    writers(repo, "cart.py")
    second = repo.session("Add a fee").write("cart.py", fee + tax)
    assert writers(repo, "cart.py") == [second.id] * fee.count("\n") + [first.id] * tax.count("\n")


def test_a_merges_lines_follow_a_transcript_that_arrives_late(repo):
    repo.commit("Start", {"cart.py": "pass\n"})
    repo.git("checkout", "-qb", "side")
    repo.commit("Side", {"side.py": "pass\n"})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "side")
    session = repo.session("Resolve it").write("cart.py", function("tax", 1))
    repo.commit("Merge")
    late = session.file.rename(session.file.with_suffix(".away"))
    assert set(writers(repo, "cart.py")) == {None}
    late.rename(session.file)
    repo.json("scan")
    assert set(writers(repo, "cart.py")) == {session.id}


def test_a_new_commit_and_another_worktree_ask_git_only_about_what_is_new(
    repo, tmp_path, monkeypatch
):
    repo.session("Add tax").write("cart.py", function("tax", 1)).commit("Add tax")
    repo.commit("Other", {"other.py": "one = 1\n"})
    explained = repo.json("report")["explained"]
    repo.git("worktree", "add", "-q", tmp_path / "other")
    other, asked, read = Repo(tmp_path / "other", repo.clock), [], blames.bare_patches
    new = other.commit("More", {"other.py": "one = 1\ntwo = 2\n"})
    monkeypatch.setattr(blames, "bare_patches", lambda *x: asked.extend(x[1]) or read(*x))
    assert other.json("report")["explained"] == explained > 0
    assert asked == [new]


def test_the_map_answers_while_another_process_writes(repo):
    session = repo.session("Add tax").write("cart.py", function("tax", 1))
    head = session.commit("Add tax")
    repo.json("scan")
    with Workspace(repo.path) as writer, Workspace(repo.path) as reader, transaction(writer.db):
        file = map_tree(reader, head)["cart.py"]
    assert file.explained == file.lines > 0


def test_a_clone_without_old_files_maps_what_it_can_and_the_rest_once_it_has_them(repo, tmp_path):
    repo.git("config", "uploadpack.allowFilter", "true")
    session = repo.session("Add both").write("cart.py", function("tax", 1))
    session.write("fee.py", function("fee", 2)).commit("Add both")
    repo.commit("More", {"cart.py": function("tax", 1) + "more = 1\n"})
    repo.git("clone", "-q", "--filter=blob:none", repo.path.as_uri(), tmp_path / "partial")
    partial, whole = Repo(tmp_path / "partial", repo.clock), repo.json("report")
    report = partial.json("report")
    assert report["explained"] == function("fee", 2).count("\n")
    assert [cause["name"] for cause in report["unexplained"]] == ["incomplete"]
    partial.git("blame", "cart.py")
    partial.json("scan")
    assert partial.json("report")["explained"] == whole["explained"]
