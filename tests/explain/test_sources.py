"""Requests and reasons that do not arrive as an ordinary message."""

import json
import uuid

import pytest

from lore_parsers import evidence
from lore_parsers.claude_code import bulk
from lore_parsers.records import trim_output
from lore_why.scan import archiving
from tests.explain.conftest import RETRY
from tests.scan.attribution.agents import Codex, OpenCode
from tests.share.team import Team

ASKED = "The gateway times out and we lose orders."
OTHER = "Port the whole shop to Rust instead."
REASON = "The gateway bills twice after a timeout, so every retry must reuse the idempotency key."
FILLER = "".join(f"## Part {n}\n\nThe warehouse has shelf {n}.\n\n" for n in range(200))


def test_a_prompt_that_was_rewound_is_not_the_request(repo, pay, told):
    offer, session = str(uuid.uuid4()), repo.session(ASKED)
    session.row("assistant", [{"type": "text", "text": "Shall I add retries?"}], uuid=offer)
    session.row("user", OTHER, parentUuid=offer).reply("That would take weeks.")
    pay(session.row("user", "yes", parentUuid=offer))
    assert told()[0] == ASKED


def test_a_turn_that_codex_rolled_back_is_not_the_request(repo, told):
    thread = Codex(repo, ASKED)
    thread.reply("Shall I add retries?")
    thread.ask(OTHER)
    thread.row("event_msg", type="thread_rolled_back", num_turns=1)
    thread.ask("yes")
    thread.write("pay.py", RETRY)
    assert told()[0] == ASKED


def test_a_codex_goal_is_the_request(repo, told):
    thread = Codex(repo, "What licence does this project use?")
    thread.reply("It has none.")
    thread.row("event_msg", type="task_complete", turn_id=thread.turn)
    thread.row("event_msg", type="thread_goal_updated", goal={"objective": ASKED})
    thread.write("pay.py", RETRY)
    assert told()[0] == ASKED


def test_a_message_from_a_chat_channel_is_the_request(repo, pay, told):
    session = repo.session("What licence does this project use?").reply("It has none.")
    message = f'<channel source="telegram" chat_id="1">\n{ASKED}\n</channel>'
    pay(session.row("user", message, isMeta=True, origin={"kind": "channel"}))
    assert told()[0] == ASKED


def test_a_review_comment_in_a_wrapper_is_the_request(repo, pay, told):
    comment = f'\nFile: pay.py\nLine: 2\nUser comment: "{REASON}"\n\nComment metadata: none'
    pay(repo.session(f"<system_instruction>Address these.\n{comment}</system_instruction>"))
    assert told()[0] == REASON


def test_a_teammate_with_only_a_task_has_not_lost_its_request(repo, pay):
    task = '<teammate-message teammate_id="team-lead">Write the retry in pay.py</teammate-message>'
    pay(repo.session().row("user", task, teamName="shop", agentName="pay"))
    repo.commit()
    text = repo.lore("why", f"{repo.path}/pay.py:2").out
    assert "Write the retry in pay.py" in text
    assert "no longer holds" not in text


def read_a_plan(session):
    plan = f"{FILLER}## Payments\n\n{REASON}\n\n{FILLER}"
    return session.call("Read", {"file_path": f"{session.root}/docs/plan.md"}, lambda: plan)


def fetch_a_review(session):
    comments = [{"path": "pay.py", "diff_hunk": "x" * 9000, "body": REASON}, {"url": "y" * 9000}]
    return session.shell("gh api repos/shop/shop/pulls/4/comments", json.dumps(comments))


def see_a_failure(session):
    output = "ok\n" * 3000 + f"FAILED test_pay.py: {REASON}\n" + "ok\n" * 3000
    return session.call("Bash", {"command": "pytest"}, lambda: f"Exit code 1\n{output}", True)


@pytest.mark.parametrize(
    ("kind", "meet"),
    [("document", read_a_plan), ("review", fetch_a_review), ("failure", see_a_failure)],
)
def test_a_reason_in_the_middle_of_long_output_is_kept(repo, pay, told, kind, meet):
    pay(meet(repo.session("Carry out the sprint.")))
    assert REASON in told()[1][kind]


def test_the_agents_commit_message_can_be_the_reason(repo, pay, told):
    pay(repo.session("Carry out the sprint.")).shell(f'git commit -m "Retry" -m "{REASON}"')
    assert REASON in told()[1]["writeup"]


@pytest.mark.parametrize("agent", [Codex, OpenCode])
def test_the_other_agents_reasoning_is_read(repo, told, agent):
    repo.commit("Start", {"README": "shop\n"})
    thread = agent(repo, "Carry out the sprint.")
    if agent is Codex:
        thread.item("Reasoning", summary_text=[REASON])
    else:
        thread.message("assistant", {"type": "reasoning", "text": REASON})
    thread.write("pay.py", RETRY)
    assert told()[1]["thought"] == REASON


def test_what_an_older_lore_dropped_is_read_again(repo, pay, told, monkeypatch):
    session = pay(see_a_failure(repo.session("Carry out the sprint.")))
    with monkeypatch.context() as older:
        older.setattr(archiving, "READING_VERSION", 1)
        older.setattr(bulk, "keep_output", trim_output)
        assert "failure" not in told()[1]
    (repo.path / ".lore/lore.db").unlink()  # as a new version of the index does
    repo.lore("scan")
    assert REASON in str(repo.json("show", session.id))


def test_what_is_kept_has_a_bound():
    assert 20_000 < len(evidence.keep_output(FILLER * 20)) <= evidence.MAX_CHARS


def test_reasoning_leaves_only_as_the_excerpt(tmp_path, monkeypatch):
    team = Team(tmp_path, monkeypatch)
    ana = team.clone("ana")
    session = ana.session("Carry out the sprint.")
    thought = f"{'Their landlord seems rather impatient today. ' * 8}\n\n{REASON}"
    session.row("assistant", [{"type": "thinking", "thinking": thought}])
    session.write("pay.py", RETRY).commit("Retry")
    ana.git("push", "-q")
    assert ana.lore("share", "push", "--yes", "--whole", session.id).code == 0
    assert "landlord" not in team.published()
    ben = team.clone("ben")
    assert ben.lore("share", "pull").code == 0
    assert ben.json("why", "pay.py:2")["attributions"][0]["because"]["text"] == REASON
