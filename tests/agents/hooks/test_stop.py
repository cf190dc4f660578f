import json
import time

import pytest

from lore_why.agents.hooks.unrecorded import unrecorded_decision
from lore_why.agents.supported import dialect_of
from lore_why.store.tables import get_meta
from lore_why.store.workspace import Workspace
from tests.scan.attribution.agents import Codex

DECIDED = "We decided to keep SQLite, since the shop runs on one machine."


def stop(agent, session, **fields):
    return agent.send("hook stop", transcript_path=str(session.file), **fields)


@pytest.mark.parametrize("hook", ["hook stop", "hook compact"])
def test_scans_in_the_background(agent, hook):
    session = agent.repo.session("Add shipping").write("ship.py", "cost = 5\n")
    assert agent.send(hook) == ""
    for _ in range(600):
        time.sleep(0.1)
        with Workspace(agent.repo.path) as workspace:
            if get_meta(workspace.db, "scanned"):
                assert workspace.db.execute("SELECT id FROM sessions").fetchone()[0] == session.id
                return
    pytest.fail(f"No scan ended: {agent.failures()}")


def test_one_nudge(agent):
    session = agent.repo.session(DECIDED).reply("Fine.")
    assert stop(agent, session, stop_hook_active=True) == ""
    assert stop(agent, session, hook_event_name="SessionEnd") == ""
    nudge = json.loads(stop(agent, session))
    assert nudge["decision"] == "block"
    assert DECIDED in nudge["reason"]
    agent.brief(source="compact")
    assert stop(agent, session) == ""


def test_a_transcript_is_read_only_by_its_own_agents_parser(agent, tmp_path):
    assert DECIDED in stop(agent, Codex(agent.repo, DECIDED))
    row = {"type": "message", "message": {"role": "user", "content": DECIDED}}
    (other := tmp_path / "other.jsonl").write_text(json.dumps(row))
    assert dialect_of({"session_id": "two", "transcript_path": str(other)}).parser == ""


def test_no_nudge_once_a_note_is_recorded_or_if_it_is_turned_off(agent):
    by_shell = agent.repo.session(DECIDED).shell("lore-why note --kind decision --title SQLite")
    by_mcp = agent.repo.session(DECIDED).call("mcp__lore__lore_note", {"title": "SQLite"})
    assert stop(agent, by_shell) == stop(agent, by_mcp) == ""
    agent.repo.write(".lore/config.toml", "[hooks]\nnudge = false\n")
    assert stop(agent, agent.repo.session(DECIDED)) == ""


@pytest.mark.parametrize(
    ("who", "text", "shows"),
    [
        ("user", "Let's go with polling instead of webhooks.", True),
        ("user", "Never log the card number, because of PCI.", True),
        ("user", "From now on prices are cents", True),
        ("assistant", "Done. I chose a heap over a sorted list because inserts dominate.", True),
        ("user", "Never store money as floats.", True),
        ("user", "We tried Redis last year and it served stale prices", True),
        ("user", "能修一下吗？我们决定用 SQLite。", True),
        ("user", "Мы решили оставить SQLite.", True),
        ("user", "Decidimos usar SQLite.", True),
        ("user", "Wir haben uns für SQLite entschieden.", True),
        ("assistant", "我选择了堆而不是有序列表。", True),
        ("assistant", "I avoided Redacted() on purpose, since it shows the user name.", True),
        ("user", "我们决定用哪个了吗", False),
        ("user", "Мы решили проблему с тестами.", False),
        ("user", "Never mind, go on", False),
        ("user", "Have we decided on a name?", False),
        ("user", "It never finishes because the lock is held", False),
        ("user", "Fix the typo\n```\n# we decided to\n```", False),
        ("assistant", "I fixed the typo and the tests pass.", False),
        ("tool", "echo we decided", False),
    ],
)
def test_signs_of_a_decision(who, text, shows):
    assert bool(unrecorded_decision([(who, text)])) == shows
