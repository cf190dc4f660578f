import pytest

from lore_why.agents.evidence import tokens


def test_silent_with_nothing_to_say(agent):
    assert agent.brief() == ""


def test_constraints_decisions_freshness_and_how_to_ask(agent):
    agent.note("Prices are cents")
    agent.note("Ship by sea", kind="decision")
    assert "not indexed yet" in agent.brief()
    agent.repo.session("Hello").reply("Hi")
    agent.repo.lore("scan")

    answer = agent.answer("brief --format hook-json")
    assert answer["hookEventName"] == "SessionStart"
    for words in ("Prices are cents", "Ship by sea", "1 past session", "lore-why why"):
        assert words in answer["additionalContext"]
    assert "newer commits" not in answer["additionalContext"]
    agent.repo.commit()
    assert "newer commits" in agent.brief()


@pytest.mark.parametrize("words", ["a long rule ", "很长的规则"])
def test_never_a_dump(agent, words):
    agent.note("No telemetry", files="")
    for n in range(60):
        kind = "constraint" if n % 2 else "decision"
        text = f"---\nkind: {kind}\ntitle: {n} {words * 40}\nanchors: [cart.py]\n---\nBody"
        agent.repo.write(f".lore/notes/{n}.md", text)
    said = agent.brief()
    assert tokens(said) <= 500
    assert "No telemetry" in said
    assert "Decision" in said
    assert "more: " in said


def test_one_file(agent):
    agent.note("Prices are cents", body="Floats lost a cent")
    agent.note("Rates come from the table", files="tax.py")
    said = agent.repo.lore("brief", "--file", "cart.py").out
    assert "Floats lost a cent" in said
    assert "Rates" not in said
    assert agent.context("brief --format hook-json --file cart.py") == said.strip()
    (note,) = agent.repo.json("brief", "--file", "tax.py")["notes"]
    assert note["title"] == "Rates come from the table"


def test_constraints_in_play_cross_a_compaction(agent):
    agent.note("Prices are cents")
    for n in range(40):
        fields = f"kind: constraint\ntitle: Rule {n} of the tax office\nanchors: [tax.py]"
        agent.repo.write(f".lore/notes/{n}.md", f"---\n{fields}\nrecorded_at: 2099-01-01\n---\n")
    assert "Prices are cents" not in agent.brief()
    agent.read()

    kept = agent.send("hook compact", hook_event_name="PreCompact")
    assert kept.startswith("Keep these constraints")
    assert "Prices are cents" in kept
    assert "tax office" not in kept
    assert "Prices are cents" in agent.brief(source="compact")


def test_a_note_that_cannot_be_read_is_not_passed_over_in_silence(agent):
    agent.repo.write(".lore/notes/rule.md", "<<<<<<< HEAD\n")
    assert "1 note file cannot be read" in agent.brief()
