"""`lore ci`, and the Action's own steps as a runner would run them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.share.team import CART_REQUEST, TAX, TAX_REQUEST

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
WORKFLOW = yaml.safe_load((ROOT / "examples/lore.yml").read_text())
# Installing needs a package index, so by default the lore under test stands in for it.
INSTALL = bool(os.environ.get("TEST_ACTION_INSTALL"))


class Job:
    """One job of the example workflow, in a new clone and a home without a git identity."""

    def __init__(self, team, name, label, pull_request=None, cache=None, **inputs):
        checkout, action = WORKFLOW["jobs"][name]["steps"]
        assert checkout["with"]["fetch-depth"] == 0
        self.clone = team.clone(label)
        (self.clone.home / ".gitconfig").unlink()
        inputs = (
            {k: v["default"] for k, v in ACTION["inputs"].items()} | action.get("with", {}) | inputs
        )
        self.values = {f"inputs.{name}": str(value).lower() for name, value in inputs.items()}
        self.values["runner.temp"] = str(self.clone.home)
        self.values["steps.python.outputs.python-path"] = sys.executable
        for side, sha in zip(("base", "head"), pull_request or ("", ""), strict=True):
            self.values[f"github.event.pull_request.{side}.sha"] = sha
        if pull_request:
            self.clone.git("switch", "-q", "--detach", pull_request[1])
        self.files = {x: self.clone.home / x for x in ("OUTPUT", "PATH", "STEP_SUMMARY")}
        self.files["PATH"].write_text("" if INSTALL else str(Path(sys.executable).parent))
        self.results = {}
        for step in ACTION["runs"]["steps"]:
            if step.get("uses", "").startswith("actions/cache") and cache:
                self.restore(cache.clone.path, step["with"]["path"].split())
            elif "run" in step and (INSTALL or step["id"] != "install"):
                needs_pull_request = "github.event.pull_request" in step.get("if", "")
                is_unasked = "inputs.comment" in step.get("if", "") and inputs["comment"] == "false"
                if (pull_request or not needs_pull_request) and not is_unasked:
                    self.results[step["id"]] = self.run(step)

    def restore(self, earlier, patterns):
        for path in (path for pattern in patterns for path in earlier.glob(pattern)):
            target = self.clone.path / path.relative_to(earlier)
            target.parent.mkdir(exist_ok=True)
            (shutil.copytree if path.is_dir() else shutil.copy2)(path, target)

    def expand(self, text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda found: self.values[found[1]], text)

    def run(self, step):
        assert "${{" not in step["run"], "values reach a script only through its environment"
        self.clone.sit_down()
        env = {**os.environ, "RUNNER_TEMP": str(self.clone.home), "RUNNER_OS": "Linux"}
        env |= {f"GITHUB_{name}": str(path) for name, path in self.files.items()}
        env |= {name: self.expand(value) for name, value in step["env"].items()}
        env["PATH"] = os.pathsep.join([*self.files["PATH"].read_text().splitlines(), env["PATH"]])
        env["GITHUB_ACTION_PATH"] = str(ROOT)
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        folder = self.expand(step.get("working-directory", "")) or self.clone.path
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)

    @property
    def failures(self):
        return {name: x.stdout + x.stderr for name, x in self.results.items() if x.returncode}


needs_bash = pytest.mark.skipif(os.name == "nt", reason="stands in for a Linux runner")


@needs_bash
def test_two_authors_a_squash_merge_and_why_on_the_merged_line(ana, ben, team):
    base = ana.git("rev-parse", "HEAD")
    first = ana.work(branch="checkout")
    ben.git("pull", "-q", "origin", "checkout")
    second = ben.session(TAX_REQUEST).write("tax.py", TAX)
    head = second.commit("Add tax")
    ben.git("push", "-q", "origin", "HEAD:checkout")
    ana.push()
    ben.push()

    review = Job(team, "review", "pull-request", (base, head), push=True)
    assert review.failures == {}
    summary = review.files["STEP_SUMMARY"].read_text()
    assert CART_REQUEST in summary
    assert "sales tax by region" in summary
    assert team.remote.git("for-each-ref", "refs/lore/attributions") == ""

    forge = team.clone("forge")
    forge.git("merge", "--squash", "origin/checkout")
    merged = forge.commit("Checkout (#1)")
    forge.git("push", "-q", "origin", "main", ":checkout")

    job = Job(team, "refresh", "merge", cache=review, push=True)
    assert job.failures == {}
    assert "(0 new, 0 updated" in job.results["ci"].stdout
    for place, name, request in (
        ("cart.py:2", "Ana", CART_REQUEST),
        ("tax.py:2", "Ben", TAX_REQUEST),
    ):
        answer = job.clone.json("why", place)
        credit = answer["attributions"][0]
        assert (answer["commit"]["sha"], credit["tier"]) == (merged, "strong")
        assert (credit["shared_by"], credit["prompt"]) == (name, request)
    result = team.remote.git("show", "refs/lore/attributions:attributions.jsonl").splitlines()
    rows = {(row["commit"], row["session_id"]) for row in map(json.loads, result)}
    assert rows == {(merged, first.id), (merged, second.id)}


@needs_bash
def test_a_touched_constraint_fails_the_job_but_leaves_its_summary(ana, team):
    ana.work()
    ana.json("note", "--kind", "constraint", "--title", "Round only once", "--files", "cart.py")
    base = ana.commit("Note the rounding")
    head = ana.commit("Round twice", {"cart.py": ana.read("cart.py").replace("sum(", "round(")})
    ana.git("push", "-q")
    job = Job(team, "review", "pull-request", (base, head))
    assert list(job.failures) == ["review"]
    assert "Round only once" in job.files["STEP_SUMMARY"].read_text()


def test_a_broken_anchor_fails_unless_allowed(ana):
    ana.work()
    ana.json("note", "--kind", "decision", "--title", "Round only once", "--files", "cart.py")
    assert ana.json("ci")["findings"] == []
    ana.git("rm", "-q", "cart.py")
    result = ana.lore("ci")
    assert (result.code, "cart.py" in result.out) == (1, True)
    assert ana.lore("ci", "--allow-broken-anchors").code == 0


def test_pushing_the_result_reveals_no_private_session(ana, team):
    session = ana.work()
    assert ana.json("ci", "--push")["sessions"] == 1
    assert session.id not in team.published()


def test_without_a_remote_the_job_still_matches_and_verifies(ana):
    ana.work()
    ana.git("remote", "remove", "origin")
    report = ana.json("ci")
    assert (report["pulled"], report["sessions"]) == (None, 1)
    assert "no remote" in ana.lore("ci", "--push").err


def test_a_shallow_clone_is_told_what_to_set(ana, team):
    ana.work()
    result = team.clone("job", None, "--depth=1").lore("ci")
    assert (result.code, "fetch-depth: 0" in result.err) == (1, True)
