"""The Action's comment and annotations, and the GitLab example."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from tests.agents.hooks.test_deliberate import FENCE, INSISTED, build
from tests.review.github_mock import TOKEN, github_mock
from tests.share.team import TAX, TAX_REQUEST
from tests.share.test_ci import ROOT, Job, needs_bash
from tests.support import PRIVATE_NOTE

RULE = ("note", "--kind", "constraint", "--title")


@pytest.fixture
def github():
    with github_mock() as mock:
        yield mock


@pytest.fixture
def change(ana):
    """It adds tax.py, and takes a deliberate line from a function that has a constraint."""
    build(ana)
    ana.json(*RULE, "Charge once", "--files", f"{ana.path}/pay.py::charge")
    base = ana.commit("Note the rule")
    ana.write("pay.py", "import time\n" + "\n" * 9 + ana.read("pay.py").replace(FENCE, ""))
    head = ana.session(TAX_REQUEST).write("tax.py", TAX).commit("Add tax, and hurry")
    ana.git("push", "-q")
    return SimpleNamespace(base=base, head=head)


def comment(repo, github, monkeypatch, base, head):
    variables = github.variables(repo.path.parent, base, head) | {"GITHUB_TOKEN": TOKEN}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    result = repo.lore("pr-comment")
    assert result.code == 0, result.err
    return result.out


@needs_bash
def test_the_action_comments_and_annotates_only_when_asked(ana, team, change, github, monkeypatch):
    ana.push()

    def job(label, source="team/shop", **inputs):
        for name, value in github.variables(team.folder, change.base, change.head, source).items():
            monkeypatch.setenv(name, value)
        return Job(team, "review", label, (change.base, change.head), token=TOKEN, **inputs)

    assert "comment" not in job("unasked").results
    fork = job("fork", "other/shop", comment=True)
    assert github.calls == []
    assert INSISTED in fork.files["STEP_SUMMARY"].read_text()
    own = job("own", comment=True)
    for each in (fork, own):
        assert list(each.failures) == ["review"]  # the example's gate
        assert each.results["comment"].stdout.splitlines()[:2] == [
            "::warning file=pay.py,line=13,title=Deliberate line undone::It was there on purpose: "
            f"the user insisted. “{INSISTED}”",
            "::notice file=pay.py,line=13,title=Constraint touched::Charge once",
        ]
    [posted] = github.comments
    places = [posted["body"].index(x) for x in (INSISTED, "Charge once", "sales tax by region")]
    assert places == sorted(places)
    assert "no conversation explains" not in posted["body"]


def test_nothing_unshared_is_quoted_on_the_authors_own_machine(ana, change, github, monkeypatch):
    ana.json("note", *PRIVATE_NOTE, "A private zebra", "--files", ana.path / "pay.py")
    ana.json(*RULE, "An uncommitted okapi", "--files", ana.path / "pay.py")
    span = f"{change.base}..{change.head}"
    private = (INSISTED, "sales tax by region", "zebra", "okapi")
    assert all(x in ana.lore("review", span, "--json").out for x in private)
    log = comment(ana, github, monkeypatch, change.base, change.head)
    public = log + github.comments[0]["body"]
    public += ana.lore("review", span, "--json", "--shared-only").out
    assert "Charge once" in github.comments[0]["body"]
    assert [x for x in private if x in public] == []


def test_a_refusal_is_a_warning_that_points_to_the_summary(ana, change, github, monkeypatch):
    github.may_write = False
    last = comment(ana, github, monkeypatch, change.base, change.head).splitlines()[-1]
    assert last.startswith("::warning title=lore::No comment was written. GitHub answered 403")
    assert last.endswith("The review is in the job's summary.")
    monkeypatch.delenv("GITHUB_EVENT_PATH")
    assert "no pull request" in ana.lore("pr-comment").err


def test_hostile_and_countless_notes_stay_text_and_within_the_limits(repo, github, monkeypatch):
    repo.write("a,b.py", "one = 1\n")
    for number in range(40):
        body = "100%\n::error::forged\n" + "`" * 3000
        note = f"---\nkind: constraint\ntitle: Rule {number}\nanchors: ['*.py']\n---\n{body}\n"
        repo.write(f".lore/notes/{number}.md", note)
    base = repo.commit("Rules")
    repo.git("rm", "-q", "a,b.py")
    *notices, done = comment(repo, github, monkeypatch, base, repo.commit()).splitlines()
    assert (len(notices), done) == (10, "Commented.")
    assert all(x.startswith("::notice file=a%2Cb.py,title=") and "100%25 " in x for x in notices)


def test_a_trailer_is_annotated_at_its_own_lines(repo):
    lines = [f"line_{n} = {n}\n" for n in range(30)]
    repo.commit("Start", {"a.py": "".join(lines)})
    base = repo.commit("Cap\n\nConstraint: cap stays 5", {"a.py": "".join(lines) + "cap = 5\n"})
    repo.commit("Raise", {"a.py": "".join(lines[2:]) + "cap = 6\n"})
    [note] = repo.json("review", base)["notes"]
    assert note["at"] == [{"path": "a.py", "line": 29}]


@needs_bash
def test_the_gitlab_job(ana, team, change):
    ana.push()
    job, clone = (
        yaml.safe_load((ROOT / "examples/gitlab-ci.yml").read_text())["lore"],
        team.clone("j"),
    )
    clone.git("switch", "-q", "--detach", change.head)
    env = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": change.base, "CI_COMMIT_SHA": change.head}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["sh", "-ec", "\n".join(job["script"])]
    done = subprocess.run(command, cwd=clone.path, env=os.environ | env, capture_output=True)
    assert (done.returncode, b"touches 1 constraint" in done.stderr) == (1, True)
    assert INSISTED in clone.read(job["artifacts"]["paths"][0])


@pytest.mark.parametrize(
    "command",
    ["scan", "status", "sessions", "why cart.py:2", "blame cart.py", "report", "ask zebra"],
)
def test_a_fresh_clone_is_told_to_pull(ana, team, command):
    ana.work()
    ana.push()
    fresh = team.clone("fresh")
    fresh.json("scan")
    result = fresh.lore(*(fresh.path / x if "cart" in x else x for x in command.split()))
    assert "lore share pull" in " ".join((result.out + result.err).split())
