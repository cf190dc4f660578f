"""With no note, guard tells an agent what history shows to be there on purpose."""

import json
import math
import sqlite3
from contextlib import closing

import pytest

from lore_why.queries.deliberate import at_head
from lore_why.store.workspace import Workspace
from tests.share.team import Team
from tests.support import everything_stored, own_config

PAY = """def charge(order, gateway):
    amount = order.total_in_cents()
    receipt = gateway.charge(order.card, amount)
    ledger.record_payment(order, receipt)
    return receipt
"""
FIRST = "    amount = order.total_in_cents()\n"
FENCE = "    gateway.wait_for_settlement(seconds=7)\n"
INSISTED = "No, always wait 7 seconds for settlement: the gateway bans us for a day otherwise."
FAILED = (
    "The test fails because the gateway rejects a charge before the settlement of the last one."
)
REVIEWED = "Bug: without a wait for settlement, the gateway books the charge twice."
PATCH = f"*** Begin Patch\n*** Update File: pay.py\n@@\n {FIRST}-{FENCE}*** End Patch"
CACHE = "    remembered_cards[order.customer] = order.card\n    card_cache.flush_to_disk()\n"


def insist(session):
    return session.ask(INSISTED).edit("pay.py", FIRST, FIRST + FENCE)


def fail(session):
    session.ask("Get the payment tests to pass").shell("pytest", "FAILED test_charge")
    return session.reply(FAILED).edit("pay.py", FIRST, FIRST + FENCE)


def review(session):
    return session.ask(f"A comment from the review. {REVIEWED}").edit(
        "pay.py", FIRST, FIRST + FENCE
    )


def build(repo, how=insist):
    session = repo.session("Add a function that charges an order").write("pay.py", PAY)
    session.commit("Charge orders")
    how(session).commit("Wait")
    repo.json("scan")
    return session


@pytest.fixture
def writer(agent):
    return build(agent.repo)


def told(agent, tool, session="one", **arguments):
    answer = agent.use(tool, session, **arguments)
    assert "permissionDecision" not in answer
    return answer.get("additionalContext", "")


def edit(agent, old=FIRST + FENCE, new=FIRST, session="one"):
    return told(agent, "Edit", session, file_path="pay.py", old_string=old, new_string=new)


@pytest.mark.parametrize(
    ("how", "reason", "ground"),
    [(insist, INSISTED, "insisted"), (fail, FAILED, "failure"), (review, REVIEWED, "review")],
)
def test_each_ground_is_quoted_with_its_source(agent, how, reason, ground):
    session = build(agent.repo, how)
    said = edit(agent)
    evidence = said.partition("<lore-evidence")[2].partition("</lore-evidence>")[0]
    assert reason in evidence
    assert "pay.py:3" in evidence
    assert f"`lore-why show {session.id[:8]}:2`" in said
    assert "undo it" in said
    assert agent.repo.json("why", "pay.py:3")["deliberate"]["ground"] == ground
    marks = [line["deliberate"] for line in agent.repo.json("blame", "pay.py")["lines"]]
    assert marks == [None, None, ground, None, None, None]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Edit", {"file_path": "pay.py", "old_string": "seconds=7", "new_string": "seconds=1"}),
        ("edit", {"filePath": "pay.py", "oldString": FENCE, "newString": ""}),
        ("MultiEdit", {"file_path": "pay.py", "edits": [{"old_string": FENCE, "new_string": ""}]}),
        ("Write", {"file_path": "pay.py", "content": PAY}),
        ("apply_patch", {"command": PATCH}),
        ("apply_patch", {"command": "*** Begin Patch\n*** Delete File: pay.py\n*** End Patch"}),
        ("Bash", {"command": "sed -i 's/seconds=7/seconds=1/' pay.py"}),
        ("Bash", {"command": "sed -i '3d' pay.py"}),
        ("Bash", {"command": "sed -i '/gateway\\.wait.*(/d' pay.py"}),
        ("Bash", {"command": f"cat > pay.py <<'EOF'\n{PAY}EOF"}),
        ("Bash", {"command": "git rm -q pay.py && pytest"}),
    ],
)  # fmt: skip
def test_every_way_of_changing_it(agent, writer, tool, arguments):
    assert "This call changes" in told(agent, tool, **arguments)


def test_it_is_quiet_about_other_lines_moves_searches_and_its_own(agent, writer):
    assert edit(agent, FIRST + FENCE, FENCE) == ""
    assert edit(agent, FIRST + FENCE, f"    {FENCE}{FIRST}") == ""
    for command in ("sed -i '5d' pay.py", "grep -n charge pay.py", "pytest pay.py", "cat tax.py"):
        assert told(agent, "Bash", command=command) == ""
    assert edit(agent, session=writer.id) == ""
    assert agent.failures() == []


@pytest.mark.parametrize(
    "said",
    [
        "Added a wait for the gateway's settlement, with the states Active and Failed.",
        "The gateway now has a wait for settlement. All tests pass, with no regressions.",
        "The patch failed on the gateway's wait for settlement, so I will edit it by hand.",
    ],
)
def test_a_word_of_failure_is_not_yet_a_failure(agent, said):
    build(agent.repo, lambda x: x.ask("Go on").reply(said).edit("pay.py", FIRST, FIRST + FENCE))
    assert edit(agent) == ""


@pytest.mark.parametrize("alone", [True, False])
def test_the_only_answer_to_a_correction_needs_no_word_of_it(agent, alone):
    said = "No, not like that. They ban us for a day if we go any faster."

    def correct(session):
        session.ask(said).edit("pay.py", FIRST, FIRST + FENCE)
        return session if alone else session.write("limits.py", "REQUESTS_A_MINUTE = 8\n")

    build(agent.repo, correct)
    assert (said in edit(agent)) == alone


def test_neither_a_busy_index_nor_a_lack_of_time_costs_the_wanted_line(agent, monkeypatch):
    more = FIRST + FENCE + "    metrics.count_waiting_orders()\n"
    build(agent.repo, lambda session: session.ask(INSISTED).edit("pay.py", FIRST, more))
    monkeypatch.setattr(at_head, "SPARE_SECONDS", -1)
    with Workspace(agent.repo.path) as workspace:
        workspace.db.execute("DELETE FROM purposes")
        with closing(sqlite3.connect(agent.repo.path / ".lore/lore.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            marks, _ = at_head.marks_for_hook(workspace, "pay.py", FENCE.startswith, math.inf)
    assert [mark["lines"] for mark in marks] == [[3]]


def test_a_read_gives_its_range_once_and_finds_a_line_that_has_shifted(agent, writer):
    agent.repo.write("pay.py", "import ledger\n\n" + agent.repo.read("pay.py"))
    assert told(agent, "Read", file_path="pay.py", offset=1, limit=4) == ""
    assert told(agent, "Bash", command="sed -n '6,9p' pay.py") == ""
    assert "pay.py:5: the user insisted" in told(agent, "Bash", command="nl pay.py | sed -n 4,6p")
    assert agent.read("pay.py") == edit(agent) == ""
    assert INSISTED in agent.read("pay.py", session_id="two")


def test_a_read_gives_the_three_weightiest(agent):
    session = build(agent.repo, fail)
    for name in ("alpha", "bravo", "delta"):
        line = f"    gateway.confirm_{name}(order)\n"
        session.ask(f"No, never skip the {name} confirmation").edit("pay.py", FIRST, FIRST + line)
    session.commit("Confirm")
    agent.repo.json("scan")
    said = agent.read("pay.py")
    assert (said.count("the user insisted"), FAILED in said) == (3, False)
    assert agent.read("pay.py") == ""
    assert FAILED in edit(agent, FENCE, "")


def test_block_stops_the_first_edit_even_after_a_read(agent, writer):
    own_config("[guard]\nblock = true\n")
    agent.read("pay.py")
    removal = {"file_path": "pay.py", "old_string": FENCE, "new_string": ""}
    answer = agent.use("Edit", **removal)
    assert answer["permissionDecision"] == "deny"
    assert INSISTED in answer["permissionDecisionReason"]
    assert agent.use("Edit", **removal) == {}


def test_a_note_comes_first(agent, writer):
    agent.note("Charges are in cents", files="pay.py")
    said = edit(agent)
    assert said.index("Charges are in cents") < said.index(INSISTED)


def test_muting_outlasts_the_index_and_a_backup(agent, writer, tmp_path):
    repo = agent.repo
    assert repo.json("deliberate", "pay.py:3", "--mute")["muted"]
    assert repo.lore("backup", tmp_path / "saved").code == 0
    (repo.path / ".git/lore/muted.json").unlink()
    assert repo.lore("restore", tmp_path / "saved").code == 0
    (repo.path / ".lore/lore.db").unlink()
    assert repo.json("why", "pay.py:3")["deliberate"] is None
    assert edit(agent) == ""
    assert "(muted)" in repo.lore("deliberate").out
    repo.json("deliberate", "pay.py:3", "--unmute")
    assert INSISTED in edit(agent)
    assert "is not a deliberate line" in repo.lore("deliberate", "pay.py:2", "--mute").err


def test_a_warning_becomes_a_note_and_gives_way_to_it(agent, writer):
    note = agent.repo.json("deliberate", "pay.py:3", "--note")
    assert (note["kind"], note["anchors"], note["private"]) == (
        "constraint",
        ["pay.py::charge"],
        True,
    )
    said = edit(agent)
    assert (said.count(INSISTED), "Constraint: Keep" in said) == (1, True)


def test_it_can_be_turned_off(agent, writer):
    own_config("[guard]\ndeliberate = false\n")
    assert edit(agent) == ""


def test_a_new_privacy_rule_and_forget_reach_what_was_kept_ready(agent, writer, monkeypatch):
    at_head.mark_unless_under_way(str(agent.repo.path))
    assert b"gateway bans us" in everything_stored(agent.repo)
    own_config("[redact]\npatterns = ['bans us']\n")
    assert "bans us" not in edit(agent)
    assert agent.repo.lore("forget", writer.id, "--yes").code == 0
    assert edit(agent, session="two") == ""
    assert b"seconds for settlement" not in everything_stored(agent.repo)


def test_a_commit_that_puts_a_line_back(agent):
    repo = agent.repo
    repo.commit("Charge", {"pay.py": PAY.replace(FIRST, FIRST + FENCE)})
    remover = repo.commit("Simplify", {"pay.py": PAY})
    repo.commit(
        "Restore the wait: cards were declined", {"pay.py": PAY.replace(FIRST, FIRST + FENCE)}
    )
    repo.session("Something else")
    repo.json("scan")
    said = edit(agent)
    assert f"commit {remover[:7]} removed it" in said
    assert "cards were declined" in said


def test_a_line_that_a_revert_put_back_keeps_its_writer_and_is_deliberate(agent, writer):
    repo = agent.repo
    remover = repo.commit("Simplify", {"pay.py": PAY})
    repo.git("revert", "--no-edit", remover)
    answer = repo.json("why", "pay.py:3")
    assert answer["attributions"][0]["session_id"] == writer.id
    assert answer["deliberate"]["commit"] == repo.git("rev-parse", "HEAD")
    assert f"commit {remover[:7]} removed it" in edit(agent)
    repo.json("deliberate", "pay.py:3", "--mute")
    assert edit(agent, session="two") == ""


@pytest.mark.parametrize(
    ("attribute", "on_disk", "line"),
    [
        ("working-tree-encoding=UTF-16", lambda text: text.encode("utf-16"), 3),
        ("filter=notes", lambda text: f"# mine\n# mine\n{text}", 5),
    ],
)
def test_a_mark_is_found_in_a_file_that_git_converts(agent, writer, attribute, on_disk, line):
    repo = agent.repo
    repo.git("config", "filter.notes.clean", "sed /mine/d")
    repo.write(".git/info/attributes", f"pay.py {attribute}\n")
    repo.write("pay.py", on_disk(repo.read("pay.py")))
    assert f"pay.py:{line}:" in edit(agent)
    assert f"pay.py:{line}" in repo.lore("deliberate", "pay.py").out


def test_an_edit_that_puts_a_line_back_before_any_commit(agent):
    agent.repo.commit("Charge", {"pay.py": PAY.replace(FIRST, FIRST + FENCE)})
    session = agent.repo.session("Simplify the charge").edit("pay.py", FENCE, "")
    session.ask("Cards are declined now").reply("I removed the wait for settlement, a regression.")
    session.edit("pay.py", FIRST, FIRST + FENCE)
    agent.repo.json("scan")
    assert "removed once and put back" in edit(agent)
    assert edit(agent, session=session.id) == ""


@pytest.mark.parametrize("at_once", [True, False])
def test_code_that_a_user_rejected(agent, writer, at_once):
    reason = "Never keep card numbers, that breaks our PCI terms"
    rejection = "The user doesn't want to proceed with this tool use. The tool use was rejected."
    rejection += f" To tell you how to proceed, the user said:\n{reason}" * at_once
    proposal = {
        "file_path": f"{writer.root}/pay.py",
        "old_string": FIRST,
        "new_string": FIRST + CACHE,
    }
    writer.ask("Speed it up").call("Edit", proposal, lambda: rejection, failed=True)
    writer.ask("Thanks" if at_once else reason)
    agent.repo.json("scan")
    said = edit(agent, FIRST, FIRST + CACHE)
    assert "the user rejected this code" in said
    assert reason in said
    assert edit(agent, FIRST, FIRST + CACHE, writer.id) == edit(agent, FIRST, FIRST + CACHE) == ""


@pytest.mark.parametrize(
    ("request_", "warns"),
    [("Remove the card cache, we may not store cards", True), ("Move to the new client", False)],
)
def test_code_that_a_user_had_taken_out(agent, writer, request_, warns):
    writer.ask("Speed it up").edit("pay.py", FIRST, FIRST + CACHE).commit("Cache")
    writer.ask(request_).edit("pay.py", CACHE, "").commit("No cache")
    agent.repo.json("scan")
    assert (request_ in edit(agent, FIRST, FIRST + CACHE)) is warns
    writer.ask("We may store them after all").edit("pay.py", FIRST, FIRST + CACHE)
    agent.repo.git("checkout", "pay.py")
    agent.repo.json("scan")
    assert edit(agent, FIRST, FIRST + CACHE, "two") == ""


def test_a_teammate_is_warned_from_what_was_shared(agent, tmp_path, monkeypatch):
    team = Team(tmp_path, monkeypatch)
    ana = team.clone("ana")
    build(ana, fail)
    ana.git("push", "-q")
    assert ana.lore("share", "push", "--yes").code == 0
    own = ana.json("deliberate")["deliberate"]
    agent.repo = team.clone("ben")
    assert agent.repo.lore("share", "pull").code == 0
    assert FAILED in edit(agent)
    assert agent.repo.json("deliberate")["deliberate"] == [{**own[0], "shared_by": "Ana"}]


def test_review_lists_what_a_change_undoes_first_and_can_fail_on_it(agent, writer):
    repo = agent.repo
    agent.note("Charges are in cents", files="pay.py")
    repo.commit("Note")
    repo.commit("Rename", {"pay.py": repo.read("pay.py").replace("receipt", "slip")})
    assert repo.lore("review", "HEAD^!", "--fail-on", "deliberate").code == 0
    repo.commit("Hurry", {"pay.py": repo.read("pay.py").replace("=7", "=0")})
    result = repo.lore("review", "HEAD^!", "--fail-on", "deliberate")
    assert (result.code, "undoes 1 deliberate line" in result.err) == (1, True)
    assert result.out.index("Deliberate lines undone") < result.out.index("Constraints touched")
    [mark] = json.loads(repo.lore("review", "HEAD^!", "--json").out)["deliberate"]
    assert (mark["lines"], mark["quotes"][0]["text"]) == ([3], INSISTED)


def test_setup_reads_the_history(agent):
    session = agent.repo.session("Add a function that charges an order").write("pay.py", PAY)
    insist(session).commit("Charge")
    assert "Read 1 past session" in agent.repo.lore("setup", "--agent", "claude-code").out
    assert INSISTED in edit(agent)
